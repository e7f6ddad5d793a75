import hashlib
import re
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread
from types import SimpleNamespace

import pytest
from jgo.maven import _core

from graphstore.errors import ServerError
from graphstore.server import jars

CONTENT = bytes(range(256)) * 200
JAR = jars.Jar(hashlib.sha256(CONTENT).hexdigest(), "org.example", "thing", "1.0", "linux")


@pytest.fixture
def repository(monkeypatch):
    """A Maven repository on loopback, which announces all of the jar and sends `body`."""
    state = SimpleNamespace(body=CONTENT, downloads=0)

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path != "/org/example/thing/1.0/thing-1.0-linux.jar" or state.body is None:
                return self.send_error(404)
            state.downloads += 1
            self.send_response(200)
            self.send_header("Content-Length", str(len(CONTENT)))
            self.end_headers()
            return self.wfile.write(state.body)

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(_core, "DEFAULT_REMOTE_REPOS", {"test": f"http://127.0.0.1:{server.server_port}"})
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        yield state
        server.shutdown()


def test_every_jar_is_pinned_once_by_sha256():
    pinned = jars.pinned()
    assert len({jar.name for jar in pinned}) == len(pinned) > 200
    assert all(re.fullmatch("[0-9a-f]{64}", jar.sha256) for jar in pinned)
    assert (pinned[0].artifact, pinned[-1].artifact) == ("neo4j", "neo4j-browser")


def test_the_cache_does_not_depend_on_the_home(tmp_path, monkeypatch):
    before = jars.cache()
    monkeypatch.setenv("URBANGRAPH_HOME", str(tmp_path))
    assert jars.cache() == before


def test_a_jar_is_downloaded_once_and_again_when_it_is_damaged(repository, tmp_path):
    [file] = jars.fetch([JAR], tmp_path)
    jars.fetch([JAR], tmp_path)
    assert repository.downloads == 1
    file.write_bytes(CONTENT[::-1])
    jars.fetch([JAR], tmp_path)
    assert (repository.downloads, file.read_bytes()) == (2, CONTENT)


@pytest.mark.parametrize(
    ("body", "message"),
    [(CONTENT[:20_000], "Could not download"), (None, "Could not download"), (CONTENT[::-1], "pinned checksum")],
    ids=["interrupted", "absent", "corrupt"],
)
def test_a_failed_download_is_never_used_and_repeating_it_succeeds(repository, tmp_path, body, message):
    repository.body = body
    with pytest.raises(ServerError, match=message):
        jars.fetch([JAR], tmp_path)
    assert not (tmp_path / JAR.name).exists()
    repository.body = CONTENT
    assert jars.fetch([JAR], tmp_path)[0].read_bytes() == CONTENT
