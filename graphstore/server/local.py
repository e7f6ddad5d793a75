"""The user's own Neo4j server, which starts on first need and stays up until it is stopped."""

import os
import secrets
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path

from graphstore.errors import ServerError
from graphstore.server import jvm, settings


@dataclass(frozen=True)
class Address:
    """How to reach a server."""

    uri: str
    username: str
    password: str = field(repr=False)
    browser_url: str


@dataclass(frozen=True)
class Status:
    """A running server."""

    pid: int
    address: Address
    folder: Path
    password_file: Path


class LocalServer:
    """The server whose files are in the folder `neo4j` of `home`."""

    def __init__(self, home: Path | None = None) -> None:
        self.home = Path(home or os.environ.get("URBANGRAPH_HOME") or user_data_path("urbangraph")).expanduser().resolve()
        self.folder = self.home / "neo4j"

    def status(self) -> Status | None:
        with suppress(FileNotFoundError, ValueError):
            pid = int((self.folder / "pid").read_text())
            if jvm.works_on(pid, self.folder):
                bolt, http = self._ports()
                uri = f"bolt://127.0.0.1:{bolt}"
                address = Address(uri, "neo4j", (self.folder / "password").read_text(), f"http://127.0.0.1:{http}/browser/")
                return Status(pid, address, self.folder, self.folder / "password")
        return None

    def _ports(self) -> settings.Ports:
        with suppress(FileNotFoundError):
            return settings.Ports(*map(int, (self.folder / "ports").read_text().split()))
        return settings.Ports()

    def start(self) -> Address:
        if status := self.status():
            return status.address
        self.home.mkdir(0o700, parents=True, exist_ok=True)
        self.folder.mkdir(0o700, exist_ok=True)
        with FileLock(self.folder / "lock"):
            if not self.status():
                self._start()
        return self.start()

    def _start(self) -> None:
        f = self.folder
        jvm.end_all(f)
        ports, memory = settings.choose_ports(self._ports()), settings.choose_memory(settings.machine_memory_mb())
        (f / "ports").write_text(f"{ports.bolt} {ports.http}")
        (f / "conf").mkdir(exist_ok=True)
        (f / "conf" / "neo4j.conf").write_text(settings.configuration(ports, memory))
        with (f / "console.log").open("wb") as log:
            if not (f / "password").exists():
                (f / "password").touch(0o600)
                (f / "password").write_text(secrets.token_hex(16))
                jvm.launch(f, [jvm.ADMIN, "dbms", "set-initial-password", "@password"], log).wait()
            arguments = [f"-Xmx{memory.heap_mb}m", jvm.SERVER, f"--home-dir={f}", f"--config-dir={f}/conf", "--console-mode"]
            process = jvm.launch(f, arguments, log)
        while " Started." not in (text := (f / "console.log").read_text()):
            if process.poll() is not None:
                raise ServerError(text)
            time.sleep(0.02)
        (f / "pid").write_text(str(process.pid))

    def stop(self) -> bool:
        return jvm.end_all(self.folder)
