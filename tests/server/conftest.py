"""These tests stop, kill and restore servers, so they have one of their own."""

import os
import subprocess
import sys

import neo4j
import psutil
import pytest

from graphstore.server import jvm
from graphstore.server.local import LocalServer

SMALL = {"URBANGRAPH_HEAP_MB": "384", "URBANGRAPH_PAGE_CACHE_MB": "32"}


@pytest.fixture(autouse=True)
def small_server_settings(monkeypatch):
    for name, value in SMALL.items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="session")
def spawn():
    """Run Python code in another process, in which `server` is the LocalServer of `home`."""

    def spawn(home, code, **options):
        setup = (
            f"import os, sys; os.environ.update({SMALL}); from graphstore.server.local import LocalServer\n"
            "server = LocalServer(sys.argv[1])\n"
        )
        command = [sys.executable, "-c", setup + code, home]
        return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True, umask=0, **options)

    return spawn


@pytest.fixture(scope="session")
def first_starts(tmp_path_factory, spawn):
    """A new home, what two commands printed that started its server at once, and the processes that they left."""
    home = tmp_path_factory.mktemp("own") / "São Paulo's data"
    commands = [spawn(home, "server.start(); print(server.status().pid)") for _ in range(2)]
    printed = [command.communicate() for command in commands]
    yield home, printed, [pid for pid in psutil.pids() if jvm.works_on(pid, home.resolve() / "neo4j")]
    LocalServer(home).stop()


@pytest.fixture
def own_server(first_starts):
    return LocalServer(first_starts[0])


@pytest.fixture(scope="session")
def db(first_starts, cli):
    """`urbangraph db …` on that server."""
    return lambda *words, **more: cli(
        "db", *words, env=os.environ | SMALL | {"URBANGRAPH_HOME": first_starts[0]} | more
    )


@pytest.fixture(scope="session")
def ask():
    """Send a statement with the bare driver."""

    def ask(address, statement, **parameters):
        driver = neo4j.GraphDatabase.driver(address.uri, auth=(address.username, address.password))
        with driver, driver.session(notifications_min_severity="OFF") as session:
            return session.run(statement, parameters).values()

    return ask
