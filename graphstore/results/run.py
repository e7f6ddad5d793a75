"""A run under way, and the write that replaces its keys."""

import hashlib
import json
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import chain
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from cypher import statement
from graphstore.errors import InputError
from graphstore.export.nodes import read_nodes
from graphstore.parameters import Parameters
from graphstore.results.claims import Claim, keyed, read_claims, result_topics, stale_steps
from graphstore.results.output import Output
from graphstore.results.records import RunRecord
from graphstore.writing.clearing import clear_steps
from graphstore.writing.journal import Step
from graphstore.writing.steps import city_step, node_steps

if TYPE_CHECKING:
    from graphstore.city import City
    from graphstore.store import Store

USERS_OWN = "write"
"""The analysis under which `City.write` records a user's own result."""


def run_id(analysis: str, cities: list[str], parameters: Parameters) -> str:
    """The same question has the same id, on any database."""
    question = json.dumps([cities, parameters.model_dump(mode="json")], sort_keys=True)
    return f"{analysis}-{hashlib.sha256(question.encode()).hexdigest()[:10]}"


class Run:
    record: RunRecord
    """There once the run is committed."""

    def __init__(self, store: "Store", analysis: str, cities: list[str], parameters: Parameters) -> None:
        if not cities or len(set(cities)) < len(cities):
            raise InputError("Name at least one city, and each city once.")
        self._store, self._parameters = store, parameters
        self.id, self.analysis, self.cities = run_id(analysis, cities, parameters), analysis, cities
        self.tables: dict[str, pd.DataFrame] = {}
        self.notes: list[str] = []
        self._reads: set[tuple[str, str]] = set()
        self._outputs: dict[tuple[str, str], Output] = {}

    def output(self, city: "City", key: str) -> Output:
        """Where to put the results that replace all that this analysis wrote to the city under `key`."""
        return self._outputs.setdefault((city.name, key), Output(city, self.analysis, key, self.id))

    def note_read(self, city: str, topics: Iterable[str]) -> None:
        self._store.keep_locked(city)
        self._reads.update((city, topic) for topic in topics)

    def commit(self) -> None:
        cities = sorted({*self.cities, *(city for city, _ in chain(self._reads, self._outputs))})
        with self._store.locked(cities):
            earlier = read_claims(self._store.connection)
            claims = {city: self._claim(city) for city in cities}
            record = RunRecord(
                id=self.id,
                analysis=self.analysis,
                cities=self.cities,
                keys=list(dict.fromkeys(key for _, key in self._outputs)),
                parameters=self._parameters.model_dump(mode="json"),
                version=version("urbangraph"),
                at=datetime.now(UTC).isoformat(),
                tables=self.tables,
                notes=list(dict.fromkeys(self.notes)),
                stale=any(_read_stale(mine, earlier) for mine in claims.values()),
            )
            stored = {"run": record.to_node(), "claims": [{"city": city} | claims[city].stored() for city in cities]}
            steps = chain(
                *(self._city_steps(mine, earlier) for mine in claims.values()),
                self._outdating_steps(list(claims.values()), earlier),
                [Step(statement("runs/record"), stored)],
            )
            self._store.journal.commit(steps, cities, f"write-back of {self.id}")
        self.record = record

    def _outputs_in(self, city: str) -> list[Output]:
        return [output for (name, _), output in self._outputs.items() if name == city]

    def _claim(self, city: str) -> Claim:
        outputs = self._outputs_in(city)
        written = [(output.key, topic) for output in outputs for topic in output.topics()]
        return Claim(
            self.id,
            city,
            self.analysis,
            version("urbangraph"),
            stale=False,
            keys=[output.key for output in outputs],
            properties=[topic for _, topic in written],
            owners=[key for key, _ in written],
            reads=sorted(topic for name, topic in self._reads if name == city),
        )

    def _city_steps(self, mine: Claim, earlier: list[Claim]) -> Iterator[Step]:
        city, outputs = mine.city, self._outputs_in(mine.city)
        earlier = [claim for claim in earlier if claim.city == city]
        kept = [claim.without(_taken(mine, claim)) for claim in earlier]
        _refuse_clashes(mine, kept)
        self._refuse_unknown_ids(city, outputs)
        yield city_step(city, {})
        for claim, left in zip(earlier, kept, strict=True):
            if left.keys != claim.keys:
                yield Step(statement("runs/release"), {"run": claim.run, "city": city, "claim": left.stored()})
        yield from self._clearing_steps(city, _replaced(mine, earlier), outputs)
        for output in outputs:
            yield from output.node_steps()
        for output in outputs:
            yield from output.value_steps()

    def _outdating_steps(self, claims: list[Claim], earlier: list[Claim]) -> Iterator[Step]:
        """Mark the readers of what this run changes. Repeating an analysis on the same data changes nothing."""
        if self.analysis == USERS_OWN or not all(mine in earlier for mine in claims):
            changed = {(claim.city, keyed("Run", self.id)) for claim in earlier}
            for mine in claims:
                changed |= result_topics(mine.city, [*mine.written(), *_replaced(mine, earlier)])
            yield from stale_steps([claim for claim in earlier if claim.run != self.id], changed)

    def _clearing_steps(self, city: str, replaced: list[tuple[str, str]], outputs: list[Output]) -> Iterator[Step]:
        for key, topic in replaced:
            label, _, name = topic.partition(".")
            if not name:
                yield from clear_steps(self._store.connection, city, [label], self.analysis, key)
                continue
            ids = read_nodes(self._store.city(city), label).index
            for output in outputs:
                ids = ids.difference(output.values.get((label, name), (ids[:0],))[0])
            yield from node_steps(city, label, "value", ids, np.full(len(ids), None), name)

    def _refuse_unknown_ids(self, city: str, outputs: list[Output]) -> None:
        known: dict[str, pd.Index] = {}
        for label, ids in chain.from_iterable(output.named_ids() for output in outputs):
            if label not in known:
                new = [output.new_nodes[label].index for output in outputs if label in output.new_nodes]
                known[label] = read_nodes(self._store.city(city), label).index.append(new).unique()
            if len(unknown := ids[known[label].get_indexer(ids) < 0]):
                raise InputError(
                    f"{city} has no {label} with the id {unknown[0]!r} ({len(unknown):,} of {len(ids):,} ids are "
                    "unknown). Use the ids that the exports give; nothing was written."
                )


def _taken(mine: Claim, other: Claim) -> list[str]:
    """The keys that an earlier claim gives up."""
    if other.city != mine.city or other.analysis != mine.analysis:
        return []
    return other.keys if other.run == mine.run else mine.keys


def _replaced(mine: Claim, earlier: list[Claim]) -> list[tuple[str, str]]:
    return [(key, topic) for claim in earlier for key, topic in claim.written() if key in _taken(mine, claim)]


def _read_stale(mine: Claim, earlier: list[Claim]) -> bool:
    inputs = {topic for topic in mine.reads if "." in topic} - set(mine.properties)
    return any(claim.stale and claim.city == mine.city and not inputs.isdisjoint(claim.properties) for claim in earlier)


def _refuse_clashes(mine: Claim, kept: list[Claim]) -> None:
    for claim in kept:
        if shared := [topic for topic in claim.properties if "." in topic and topic in mine.properties]:
            raise InputError(f"{shared[0]} holds the result of run {claim.run}. Use another name; nothing was written.")
