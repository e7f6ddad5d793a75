"""A server's folder: what each file in it is for, and what they say about the server."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from graphstore.server import jvm

LOOPBACK = "127.0.0.1"
USERNAME = "neo4j"
DATABASE = "neo4j"


class Ports(NamedTuple):
    """Zero stands for any free port."""

    bolt: int = 0
    http: int = 0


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


class ServerFolder:
    """The paths inside a Neo4j home."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.configuration = path / "conf" / "neo4j.conf"
        self.extra_configuration = path / "conf" / "extra.conf"
        self.console_log = path / "console.log"
        self.debug_log = path / "logs" / "debug.log"
        self.password_file = path / "password"
        self.ports_file = path / "ports"
        self.pid_file = path / "pid"  # Written once the server answers, so no other command finds one half started.

    def database(self, name: str = DATABASE) -> tuple[Path, Path]:
        """The store and the transaction logs of a database."""
        return self.path / "data" / "databases" / name, self.path / "data" / "transactions" / name

    def ports(self) -> Ports:
        """The ports of the latest start."""
        with suppress(FileNotFoundError, ValueError):
            bolt, http = self.ports_file.read_text().split()
            return Ports(int(bolt), int(http))
        return Ports()

    def status(self) -> Status | None:
        with suppress(FileNotFoundError, NotADirectoryError, ValueError):
            pid = int(self.pid_file.read_text())
            if jvm.works_on(pid, self.path) and all(ports := self.ports()):
                return self.status_of(pid, ports)
        return None

    def status_of(self, pid: int, ports: Ports) -> Status:
        host = f"{LOOPBACK}:{ports.bolt}"
        browser_url = f"http://{LOOPBACK}:{ports.http}/browser/?dbms=bolt://{USERNAME}@{host}"
        address = Address(f"bolt://{host}", USERNAME, self.password_file.read_text().strip(), browser_url)
        return Status(pid, address, self.path, self.password_file)


def write_private(file: Path, text: str) -> None:
    """Write a file that only its owner can read."""
    file.parent.mkdir(0o700, exist_ok=True)
    file.touch(0o600)
    file.write_text(text)


def flush(path: Path) -> None:
    """Make a file's content, or a folder's list of files, survive a power cut."""
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
