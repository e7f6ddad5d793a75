"""Commit a list of steps whole or not at all.

A small write is one transaction. A large one is first staged, as data, in `JournalStep` nodes; one small
transaction then seals it; each step is finally applied in a transaction that also strikes it off. Whoever finds an
unsealed journal discards it and whoever finds a sealed one finishes it, so no step needs to be undone or repeatable.
"""

import gc
import os
import uuid
import zlib
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from typing import Any, NamedTuple

import msgpack

from cypher import statement
from graphstore.collector import paused_collector
from graphstore.connection import Connection, Transaction, unlogged
from graphstore.errors import InputError
from graphstore.progress import progress, say
from graphstore.writing.locks import Locks, take

DEFAULT_TRANSACTION_ROWS = 300_000
"""An open transaction takes about 0.7 kB of heap a row, so this many fit the smallest server."""


class Step(NamedTuple):
    statement: str
    parameters: dict[str, Any]
    """Plain Python values."""
    rows: int = 1
    """About how many nodes and links it writes."""
    repeat: bool = False
    """Run it until it returns 0."""


def transaction_rows() -> int:
    given = os.environ.get("URBANGRAPH_TRANSACTION_ROWS", str(DEFAULT_TRANSACTION_ROWS))
    if not given.isdecimal() or int(given) < 1:
        raise InputError(f"URBANGRAPH_TRANSACTION_ROWS must be a positive whole number, not {given!r}.")
    return int(given)


def step_rows() -> int:
    """How many rows to put into one step."""
    return max(1, transaction_rows() // 3)


class Journal:
    def __init__(self, connection: Connection, locks: Locks) -> None:
        self._connection = connection
        self._locks = locks

    @paused_collector()
    def commit(self, steps: Iterable[Step], cities: list[str], of: str) -> None:
        """Write the steps of the Load, Run or drop named by `of`. The caller holds the cities' locks."""
        first: list[Step] = []
        rest, room = iter(steps), transaction_rows()
        for step in rest:
            first.append(step)
            room -= step.rows
            if room < 0:
                self._commit_in_parts(chain(first, rest), cities, of)
                return
        with progress("Writing"), self._locks.fenced(cities) as transaction:
            for step in first:
                while not _apply(transaction, step):
                    pass

    def recover(self, cities: list[str] | None, *, locked: bool) -> None:
        """Finish sealed writes. An unsealed one is known to be dead, and is discarded, only under a city's lock."""
        for journal in self._connection.rows(statement("journal/pending"), cities=cities):
            if journal["status"] == "applying":
                say(f"Finishing the {journal['of']}…")
                self._drain(journal["id"], journal["steps"], apply=True)
            elif locked:
                self._drain(journal["id"], None, apply=False)

    def _commit_in_parts(self, steps: Iterator[Step], cities: list[str], of: str) -> None:
        name, staged = uuid.uuid4().hex, 0
        try:
            self._write(cities, "journal/open", id=name, of=of, cities=cities)
            with progress("Preparing to write"):
                for staged, step in enumerate(steps, start=1):
                    packed = zlib.compress(msgpack.packb(step), level=1)
                    self._write(cities, "journal/stage", id=name, number=staged, step=packed)
                    gc.collect(0)
        except Exception:
            self._drain(name, None, apply=False)
            raise
        self._write(cities, "journal/seal", id=name, steps=staged)
        self._drain(name, staged, apply=True)

    def _write(self, cities: list[str], name: str, /, **parameters: Any) -> None:
        with self._locks.fenced(cities) as transaction:
            transaction.run(statement(name), parameters).consume()

    def _drain(self, name: str, steps: int | None, *, apply: bool) -> None:
        with progress("Writing" if apply else "Undoing", steps) as advance:
            while self._next_step(name, advance, apply=apply):
                # The driver leaves each statement's parameters in a reference cycle.
                gc.collect(0)

    def _next_step(self, name: str, advance: Callable[[float], None], *, apply: bool) -> bool:
        with self._connection.transaction() as transaction:
            take(transaction, "journal", [name])
            found = transaction.run(statement("journal/next"), id=name).single()
            if found is None:
                transaction.run(statement("journal/close"), id=name).consume()
            elif not apply or _apply(transaction, Step(*msgpack.unpackb(zlib.decompress(found["step"])))):
                transaction.run(statement("journal/strike"), id=name, number=found["number"]).consume()
                advance(1)
            return found is not None


def _apply(transaction: Transaction, step: Step) -> bool:
    """Run the step once, and say whether it is done."""
    returned = transaction.run(step.statement, unlogged(step.parameters)).value()
    return not step.repeat or returned == [0]
