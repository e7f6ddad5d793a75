"""Per-city locks, held by open transactions so that they end with the process that took them."""

import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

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
        self._held: dict[str, Transaction] = {}
        self._thread = threading.RLock()

    @contextmanager
    def holding(self, cities: Iterable[str]) -> Iterator[list[str]]:
        """Hold the cities' locks, and yield the cities whose locks were not held already."""
        with self._thread:
            wanted = sorted(set(cities) - set(self._held))
            if not wanted:
                yield []
                return
            with self._connection.transaction(locks=wanted) as holder:
                self._wait_for(holder, wanted)
                self._held |= dict.fromkeys(wanted, holder)
                try:
                    yield wanted
                finally:
                    for city in wanted:
                        del self._held[city]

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
        with self._connection.transaction() as transaction:
            take(transaction, "commit", cities)
            for city in cities:
                take(self._held[city], "city", [])
            yield transaction
