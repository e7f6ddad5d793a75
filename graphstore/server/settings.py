"""The ports, the memory and the neo4j.conf of a local server."""

import os
import socket
from contextlib import suppress
from pathlib import Path
from string import Template
from typing import NamedTuple

import psutil

from cypher import statement
from graphstore.errors import ServerError
from graphstore.server.folder import LOOPBACK, Ports

CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
MIN_HEAP_MB = 256
MAX_DEFAULT_HEAP_MB = 16_384
MIN_PAGE_CACHE_MB = 16


class Memory(NamedTuple):
    heap_mb: int
    page_cache_mb: int


def choose_ports(previous: Ports) -> Ports:
    """The ports that the user asks for, else the previous ones, so that open sessions reconnect, else free ones."""
    with _claim("URBANGRAPH_BOLT_PORT", previous.bolt) as bolt, _claim("URBANGRAPH_HTTP_PORT", previous.http) as http:
        return Ports(bolt.getsockname()[1], http.getsockname()[1])


def free_ports() -> Ports:
    with socket.create_server((LOOPBACK, 0)) as bolt, socket.create_server((LOOPBACK, 0)) as http:
        return Ports(bolt.getsockname()[1], http.getsockname()[1])


def _claim(variable: str, previous: int) -> socket.socket:
    asked = _number(variable, 1, 65_535)
    try:
        return socket.create_server((LOOPBACK, asked or previous))
    except OSError as error:
        if asked:
            raise ServerError(
                f"Port {asked} is taken or reserved. Set {variable} to another port, or unset it to get a free one."
            ) from error
    return socket.create_server((LOOPBACK, 0))


def machine_memory_mb() -> int:
    total = psutil.virtual_memory().total
    with suppress(OSError, ValueError):
        total = min(total, int(CONTAINER_LIMIT.read_text()))
    return total // 2**20


def choose_memory(machine_mb: int) -> Memory:
    """A quarter of the machine for the heap and an eighth for the page cache: the analyses need the rest."""
    heap = _number("URBANGRAPH_HEAP_MB", MIN_HEAP_MB, machine_mb) or min(machine_mb // 4, MAX_DEFAULT_HEAP_MB)
    page_cache = _number("URBANGRAPH_PAGE_CACHE_MB", MIN_PAGE_CACHE_MB, machine_mb) or machine_mb // 8
    if heap < MIN_HEAP_MB:
        raise ServerError(
            f"This machine has {machine_mb} MB of memory, and Neo4j needs one with {4 * MIN_HEAP_MB} MB. "
            "Give it more, or set NEO4J_URI to use a server elsewhere."
        )
    if heap + page_cache > machine_mb:
        raise ServerError(
            f"A heap of {heap} MB and a page cache of {page_cache} MB do not fit in {machine_mb} MB of memory. "
            "Lower URBANGRAPH_HEAP_MB or URBANGRAPH_PAGE_CACHE_MB."
        )
    return Memory(heap, page_cache)


def _number(variable: str, low: int, high: int) -> int | None:
    if not (text := os.environ.get(variable, "").strip()):
        return None
    with suppress(ValueError):
        if low <= int(text) <= high:
            return int(text)
    raise ServerError(f"{variable} is {text!r}. Set it to a whole number from {low} to {high}, or unset it.")


def configuration(ports: Ports, memory: Memory) -> str:
    """The text of neo4j.conf."""
    template = Template(Path(__file__).with_name("neo4j.conf").read_text())
    city = " ".join(statement("browser/city").split())
    return template.substitute(ports._asdict() | memory._asdict(), host=LOOPBACK, city=city)
