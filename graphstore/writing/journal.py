"""Commit a list of steps whole or not at all.

A small write is one transaction. A large one is first staged, as data, in `JournalStep` nodes; one small
transaction then seals it; each step is finally applied in a transaction that also strikes it off. Whoever finds an
unsealed journal discards it and whoever finds a sealed one finishes it, so no step needs to be undone or repeatable.
The command that staged the steps applies several at a time, where their order does not matter.
"""

import gc
import os
import threading
import uuid
import zlib
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from io import BytesIO
from itertools import chain
from typing import Any, NamedTuple

import msgpack
import numpy as np

from cypher import statement
from graphstore.collector import paused_collector
from graphstore.connection import Connection, Transaction, unlogged
from graphstore.errors import DeadlockError, InputError, ServerError
from graphstore.progress import progress, say
from graphstore.writing.locks import Locks, take

DEFAULT_TRANSACTION_ROWS = 100_000
"""Beyond this, several writers gain more than the journal costs."""
VALUES_PER_ROW = 128
"""This many entries of a list weigh about as much in a transaction as one node or link."""
MAX_WRITERS = 4
HEAP_PER_WRITER_BYTES = 256 * 2**20


class Step(NamedTuple):
    statement: str
    parameters: dict[str, Any]
    """Plain Python values, or arrays of numbers."""
    rows: int = 1
    """About how many nodes and links it writes."""
    repeat: bool = False
    """Run it until it returns 0. A journal of format 1 that is still pending may hold such steps."""
    alongside: bool = False
    """It may be applied before, or together with, the step before it and those alongside that one."""


def transaction_rows() -> int:
    given = os.environ.get("URBANGRAPH_TRANSACTION_ROWS", str(DEFAULT_TRANSACTION_ROWS))
    if not given.isdecimal() or int(given) < 1:
        raise InputError(f"URBANGRAPH_TRANSACTION_ROWS must be a positive whole number, not {given!r}.")
    return int(given)


def step_rows() -> int:
    """How many rows to put into one step, so that all writers together hold no more than one transaction may."""
    return max(1, transaction_rows() // MAX_WRITERS)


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
                self._drain(journal["id"], apply=True)
            elif locked:
                self._drain(journal["id"], apply=False)

    def _commit_in_parts(self, steps: Iterator[Step], cities: list[str], of: str) -> None:
        name, waves = uuid.uuid4().hex, list[list[int]]()
        try:
            self._write(cities, "journal/open", id=name, of=of, cities=cities)
            with progress("Preparing to write"):
                for number, (*step, alongside) in enumerate(steps, start=1):
                    packed = zlib.compress(msgpack.packb(step, default=_packed_array), level=1)
                    self._write(cities, "journal/stage", id=name, number=number, step=packed)
                    if not alongside:
                        waves.append([])
                    waves[-1].append(number)
                    gc.collect(0)
        except Exception:
            self._drain(name, apply=False)
            raise
        self._write(cities, "journal/seal", id=name)
        self._drain(name, waves, apply=True)

    def _write(self, cities: list[str], name: str, /, **parameters: Any) -> None:
        with self._locks.fenced(cities) as transaction:
            transaction.run(statement(name), parameters).consume()

    def _writers(self) -> int:
        """As many as the server has cores and heap for; one, if it will not tell."""
        with suppress(ServerError):
            for server in self._connection.rows(statement("store/capacity")):
                return max(1, min(MAX_WRITERS, server["cores"], round(server["heap"] / HEAP_PER_WRITER_BYTES)))
        return 1

    def _drain(self, name: str, waves: list[list[int]] | None = None, *, apply: bool) -> None:
        """Settle the steps by number, those of a wave side by side. Without `waves`, all that are left, one by one."""
        writers, ended = self._writers() if waves else 1, threading.Event()
        with self._connection.transaction() as holder, ThreadPoolExecutor(writers) as pool:
            take(holder, "journal", [name])
            waves = waves or [[row["number"]] for row in self._connection.rows(statement("journal/left"), id=name)]
            try:
                with progress("Writing" if apply else "Undoing", sum(map(len, waves))) as advance:
                    for wave in waves:
                        for _ in pool.map(partial(self._settle, name, ended, apply=apply), wave):
                            advance(1)
            finally:
                ended.set()
            holder.run(statement("journal/close"), id=name).consume()

    def _settle(self, name: str, ended: threading.Event, number: int, *, apply: bool) -> None:
        settled = False
        while not settled and not ended.is_set():
            # Links between different nodes can still be neighbours in Neo4j's chains, and then one writer gives way.
            with suppress(DeadlockError):
                settled = self._attempt(name, number, apply=apply)
            # The driver leaves each statement's parameters in a reference cycle.
            gc.collect(0)

    def _attempt(self, name: str, number: int, *, apply: bool) -> bool:
        """Say whether the step is now struck off."""
        with self._connection.transaction() as transaction:
            # A killed command loses the journal's lock at once, while the commit of this step may still be under way.
            take(transaction, "journal", [f"{name} {number}"])
            found = apply and transaction.run(statement("journal/step"), id=name, number=number).single()
            if done := not found or _apply(transaction, _unpacked(found["step"])):
                transaction.run(statement("journal/strike"), id=name, number=number).consume()
            return done


def _packed_array(array: np.ndarray) -> msgpack.ExtType:
    np.save(file := BytesIO(), array, allow_pickle=False)
    return msgpack.ExtType(0, file.getvalue())


def _unpacked(packed: bytes) -> Step:
    return Step(*msgpack.unpackb(zlib.decompress(packed), ext_hook=lambda _, array: np.load(BytesIO(array))))


def _apply(transaction: Transaction, step: Step) -> bool:
    """Run the step once, and say whether it is done."""
    returned = transaction.run(step.statement, unlogged(step.parameters)).value()
    return not step.repeat or returned == [0]
