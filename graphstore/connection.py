"""The one layer through which every statement passes, and where the driver's errors become ours."""

import ipaddress
import os
from asyncio import CancelledError
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import Any
from urllib.parse import urlsplit

import neo4j
import numpy as np
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError
from neo4j.graph import Path

from graphstore.errors import DeadlockError, InputError, ServerError, UrbanGraphError

Row = dict[str, Any]
Transaction = neo4j.Transaction


class _Unlogged(list[Any]):
    def __repr__(self) -> str:
        return f"[{len(self)} values]"


def unlogged(parameters: Row) -> Row:
    """The driver spells out all parameters for its debug log, even when that is off, which is slower than sending."""
    lists = {name: value.tolist() if isinstance(value, np.ndarray) else value for name, value in parameters.items()}
    return {name: _Unlogged(value) if type(value) is list else value for name, value in lists.items()}


class Connection:
    def __init__(self, uri: str, username: str, password: str | None, database: str | None) -> None:
        self.uri, self.address = _checked(uri, has_password=password is not None)
        self.auth = None if password is None else (username, password)
        self.database = database
        with self._translated():
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=self.auth,
                notifications_min_severity="OFF",
                telemetry_disabled=True,
                connection_timeout=10,
                liveness_check_timeout=30,
            )

    def close(self) -> None:
        self._driver.close()

    def rows(self, statement: str, /, **parameters: Any) -> list[Row]:
        """Run one of our statements in a transaction of its own."""
        with self._session() as session:
            return [dict(record) for record in session.run(statement, unlogged(parameters))]

    def patiently(self, statements: list[tuple[str, Row]]) -> None:
        """Run statements that are safe to repeat in one transaction, again if it collides with another."""
        with self._session() as session:
            session.execute_write(lambda work: [work.run(text, values).consume() for text, values in statements])

    def ask(self, text: str, parameters: Mapping[str, Any], *, write: bool) -> tuple[list[str], list[Row]]:
        """Run a user's statement. The server itself refuses writes unless `write` is set."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with self._session(mode, users_own=True) as session:
            try:
                result = session.run(text, dict(parameters))
            except (ValueError, TypeError, OverflowError) as error:
                raise InputError(f"The query or one of its parameters cannot be sent to Neo4j: {error}.") from None
            return list(result.keys()), [_plain(record) for record in result]

    @contextmanager
    def transaction(self, **metadata: Any) -> Iterator[Transaction]:
        """Commit if the block ends normally. Never retried, since a write is computed from what was read."""
        with self._session() as session:
            transaction = session.begin_transaction(metadata, timeout=0)
            yield transaction
            transaction.commit()

    @contextmanager
    def _session(self, mode: str = neo4j.WRITE_ACCESS, *, users_own: bool = False) -> Iterator[neo4j.Session]:
        """Closing it rolls back what was not committed."""
        with (
            self._translated(users_own=users_own),
            self._driver.session(database=self.database, default_access_mode=mode) as session,
        ):
            try:
                yield session
            except KeyboardInterrupt:
                # The interrupt may have cut a message in two, and a rollback would wait for the statement under way.
                # Told of a cancellation, the driver drops the socket instead, and the server rolls back.
                session.__exit__(CancelledError, None, None)
                raise

    @contextmanager
    def _translated(self, *, users_own: bool = False) -> Iterator[None]:
        try:
            yield
        except (Neo4jError, DriverError) as error:
            raise self._explained(error, users_own) from error

    def _explained(self, error: Neo4jError | DriverError, users_own: bool) -> UrbanGraphError:
        server = f"Neo4j at {self.address}"
        if isinstance(error, ConfigurationError):
            return ServerError(f"NEO4J_URI cannot be used: {error}")
        if isinstance(error, DriverError):
            return ServerError(
                f"{server} does not answer, or the connection broke. Check that it is running and that NEO4J_URI, "
                "if set, is right; then repeat the command. A write that was under way happens whole or not at all."
            )
        code = error.code or ""
        if isinstance(error, AuthError) or code.endswith("AuthenticationRateLimit"):
            return ServerError(f"{server} refused the password. Check NEO4J_USERNAME and NEO4J_PASSWORD.")
        if code.endswith("DatabaseNotFound"):
            return ServerError(f"{server} has no database {self.database!r}. Check NEO4J_DATABASE.")
        if "OutOfMemory" in code or "MemoryLimit" in code:
            return ServerError(f"{server} ran out of memory. Give it a larger heap, then repeat the command.")
        if code.endswith("DeadlockDetected"):
            return DeadlockError("This command and another were waiting for each other. Repeat it once that has ended.")
        if code.endswith("AccessMode"):
            return InputError("This statement writes, and a query is read-only unless given --write (write=True).")
        if users_own and code.startswith("Neo.ClientError"):
            return InputError(f"Neo4j refused the query: {error.message}")
        if code.startswith("Neo.DatabaseError") or code.endswith("DatabaseUnavailable"):
            return ServerError(
                f"{server} failed: {error.message} If its disk is full, free some space. "
                "Restart it, then repeat the command."
            )
        return ServerError(f"{server} refused a statement: {error.message}")


def _plain(value: Any) -> Any:
    """Nodes and relationships as their properties. The driver's own `data()` drops those of a relationship."""
    if isinstance(value, Mapping):
        return {name: _plain(entry) for name, entry in value.items()}
    if isinstance(value, Path):
        steps = zip(value.relationships, value.nodes[1:], strict=True)
        return _plain([value.start_node, *(part for link, node in steps for part in (link.type, node))])
    return [_plain(entry) for entry in value] if isinstance(value, list) else value


def _checked(uri: str, *, has_password: bool) -> tuple[str, str]:
    """The address to connect to and the one to show, unless a password would leave this machine in the clear."""
    try:
        parts = urlsplit(uri)
        host, port = parts.hostname, parts.port
    except ValueError:
        host = None
    if not host or parts.username is not None:
        raise ServerError("NEO4J_URI must look like neo4j+s://HOST:7687, with the password in NEO4J_PASSWORD.")
    if parts.scheme in ("bolt", "neo4j"):
        if _is_loopback(host):
            # A routing table could send the password on to any host that the server advertises.
            uri = parts._replace(scheme="bolt").geturl()
        elif has_password and os.environ.get("URBANGRAPH_ALLOW_UNENCRYPTED") != "1":
            raise ServerError(
                f"{parts.scheme}:// would send the password to {host} unencrypted. Use {parts.scheme}+s://, "
                "or set URBANGRAPH_ALLOW_UNENCRYPTED=1 on a network that you trust."
            )
    return uri, f"{host}:{port or 7687}"


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
