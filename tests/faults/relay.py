"""A loopback relay in front of the tests' server, which can cut or alter what passes."""

import socket
import threading
from contextlib import suppress
from urllib.parse import urlsplit


class Relay:
    def __init__(self, uri, alter=lambda answer: answer):
        self._server = urlsplit(uri).hostname, urlsplit(uri).port
        self._alter, self._open = alter, []
        self._listener = socket.create_server(("127.0.0.1", 0))
        self.uri = f"bolt://127.0.0.1:{self._listener.getsockname()[1]}"
        threading.Thread(target=self._accept, daemon=True).start()

    def cut(self):
        while self._open:
            _hang_up(self._open.pop())

    def close(self):
        _hang_up(self._listener)
        self.cut()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, server = self._listener.accept()[0], socket.create_connection(self._server)
                self._open += [client, server]
                for ends in ((client, server, bytes), (server, client, self._alter)):
                    ends[1].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    threading.Thread(target=_pass_on, args=ends, daemon=True).start()


def _pass_on(source, target, alter):
    with suppress(OSError):
        while data := source.recv(65_536):
            target.sendall(alter(data))
    _hang_up(target)


def _hang_up(end):
    with end, suppress(OSError):
        end.shutdown(socket.SHUT_RDWR)
