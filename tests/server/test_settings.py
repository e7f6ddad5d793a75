import re
import socket
from pathlib import Path

import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from graphstore.errors import ServerError
from graphstore.server import jars, settings
from graphstore.server.folder import Ports

COMPOSE = yaml.safe_load((Path(__file__).parents[2] / "docker-compose.yml").read_text())["services"]["neo4j"]


@pytest.fixture(autouse=True, scope="module")
def small_server_settings():
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("URBANGRAPH_HEAP_MB", raising=False)
        patch.delenv("URBANGRAPH_PAGE_CACHE_MB", raising=False)
        yield


@given(st.integers(1024, 4_000_000))
def test_by_default_the_server_leaves_most_of_the_machine_to_the_analyses(machine_mb):
    memory = settings.choose_memory(machine_mb)
    assert memory.heap_mb >= settings.MIN_HEAP_MB
    assert sum(memory) < machine_mb / 2


def test_a_containers_limit_counts_as_the_machines_memory(tmp_path, monkeypatch):
    monkeypatch.setattr(settings, "CONTAINER_LIMIT", tmp_path / "memory.max")
    (tmp_path / "memory.max").write_text("max\n")
    assert settings.machine_memory_mb() > 700
    (tmp_path / "memory.max").write_text(f"{700 * 2**20}\n")
    with pytest.raises(ServerError, match=r"has 700 MB.*NEO4J_URI"):
        settings.choose_memory(settings.machine_memory_mb())


@pytest.mark.parametrize("heap", ["4g", "-1", "100", "9000", "7900"])
def test_a_heap_that_cannot_work_is_refused_by_name(heap, monkeypatch):
    monkeypatch.setenv("URBANGRAPH_HEAP_MB", heap)
    with pytest.raises(ServerError, match="URBANGRAPH_HEAP_MB"):
        settings.choose_memory(8000)


def test_a_previous_port_is_kept_unless_it_is_taken():
    previous = settings.free_ports()
    with socket.create_server(("127.0.0.1", previous.bolt)):
        ports = settings.choose_ports(previous)
    assert ports.bolt not in (0, previous.bolt)
    assert ports.http == previous.http


def test_docker_gives_the_same_version_on_loopback_with_no_default_password():
    assert COMPOSE["image"] == f"neo4j:{jars.pinned()[0].version}-community"
    assert [port.split(":")[0] for port in COMPOSE["ports"]] == ["127.0.0.1"] * 2
    assert re.fullmatch(r"neo4j/\$\{NEO4J_PASSWORD:\?[^}]+\}", COMPOSE["environment"]["NEO4J_AUTH"])


def test_dockers_settings_are_those_of_the_local_server():
    local = settings.configuration(Ports(1, 2), settings.Memory(2048, 1024)).splitlines()
    for variable, value in COMPOSE["environment"].items():
        name = variable.removeprefix("NEO4J_").replace("_", ".").replace("..", "_")
        default = re.sub(r"\$\{\w+:-(\d+)\}", r"\1", value)
        assert name == "AUTH" or f"{name}={default}" in local
