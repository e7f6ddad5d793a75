import socket
from contextlib import closing

import pytest

import graphstore
from graphstore import ServerError
from graphstore.connection import Connection
from graphstore.server.local import LocalServer
from tests.faults.relay import Relay


@pytest.fixture
def address(store):
    return LocalServer().start()


def test_neo4j_uri_selects_the_server(address, monkeypatch, tmp_path):
    monkeypatch.setenv("URBANGRAPH_HOME", str(tmp_path))
    monkeypatch.setenv("NEO4J_URI", address.uri.replace("bolt", "neo4j"))
    monkeypatch.setenv("NEO4J_PASSWORD", address.password)
    with graphstore.connect() as store:
        assert store.query("RETURN 1 AS one")["one"].tolist() == [1]
    assert not list(tmp_path.iterdir())


def test_a_wrong_password_is_named_and_not_shown(address):
    with pytest.raises(ServerError, match="Check NEO4J_USERNAME and NEO4J_PASSWORD") as refusal:
        graphstore.connect(address.uri, password="not-the-password")
    assert "not-the-password" not in str(refusal.value)


def test_a_wrong_database_is_named(address):
    with pytest.raises(ServerError, match="no database 'other'"):
        graphstore.connect(address.uri, password=address.password, database="other")


def test_an_unreachable_server_is_named():
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match=r"127.0.0.1:\d+ does not answer"):
            graphstore.connect(f"bolt://127.0.0.1:{deaf.getsockname()[1]}", password="any")


def test_a_server_that_reports_an_old_version_is_refused(address):
    older = Relay(address.uri, lambda answer: answer.replace(b"5.26.", b"5.12."))
    with closing(older), pytest.raises(ServerError, match=r"5\.12\..*needs 5\.26"):
        graphstore.connect(older.uri, password=address.password)


@pytest.mark.parametrize("scheme", ["bolt", "neo4j"])
def test_a_password_does_not_leave_the_machine_unencrypted(scheme):
    # Making a Connection opens no socket.
    with pytest.raises(ServerError, match=rf"Use {scheme}\+s://"):
        Connection(f"{scheme}://graph.invalid", "neo4j", "secret", None)


def test_the_user_can_choose_to_send_it_unencrypted(monkeypatch):
    monkeypatch.setenv("URBANGRAPH_ALLOW_UNENCRYPTED", "1")
    with closing(Connection("bolt://graph.invalid", "neo4j", "secret", None)) as connection:
        assert connection.address == "graph.invalid:7687"


@pytest.mark.parametrize("uri", ["localhost", "bolt://neo4j:secret@127.0.0.1", "bolt://127.0.0.1:x", "ftp://127.0.0.1"])
def test_a_malformed_address_gets_a_message_without_its_password(uri):
    with pytest.raises(ServerError, match="NEO4J_URI") as refusal:
        Connection(uri, "neo4j", None, None)
    assert "secret" not in str(refusal.value)
