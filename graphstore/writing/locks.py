"""Per-city locks, held by open transactions so that they end with the process that took them."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from cypher import statement
from graphstore.connection import Connection, Transaction
from graphstore.progress import say

PATIENCE_S = 2


def take(transaction: Transaction, kind: str, names: Iterable[str]) -> None:
    """Wait for the named locks, which the transaction then holds to its end."""
    transaction.run(statement("store/lock"), names=[f"{kind} {name}" for name in sorted(names)]).consume()


class Locks:
    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._holder: Transaction | None = None
        self.held: set[str] = set()
        self._thread = threading.RLock()

    @contextmanager
    def holding(self, cities: Iterable[str]) -> Iterator[list[str]]:
        """Hold the cities' locks until the outermost such block ends, and yield those that were not held already.

        One transaction holds them all, so that the server sees it when two commands wait for each other.
        """
        with self._thread, ExitStack() as outermost:
            if wanted := sorted(set(cities) - self.held):
                if self._holder is None:
                    self._holder = outermost.enter_context(self._connection.transaction(locks=wanted))
                    outermost.callback(self._forget)
                self._wait_for(self._holder, wanted)
                self.held.update(wanted)
            yield wanted

    def _forget(self) -> None:
        self._holder, self.held = None, set()

    def _wait_for(self, holder: Transaction, cities: list[str]) -> None:
        notice = threading.Timer(PATIENCE_S, say, [f"Waiting for another command on {', '.join(cities)}…"])
        notice.start()
        try:
            take(holder, "city", cities)
            # A killed command loses its lock at once, while its last commit may still be under way.
            with self._connection.transaction() as transaction:
                take(transaction, "commit", cities)
        finally:
            notice.cancel()

    @contextmanager
    def fenced(self, cities: list[str]) -> Iterator[Transaction]:
        """A transaction that commits only if the cities' locks are still ours."""
        assert self._holder and self.held.issuperset(cities)
        with self._connection.transaction() as transaction:
            take(transaction, "commit", cities)
            take(self._holder, "city", [])
            yield transaction
