"""A run under way, and the write that replaces its keys."""

import hashlib
import json
from collections.abc import Iterator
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
from graphstore.results.claims import Claim, read_claims, stale_steps
from graphstore.results.output import Output
from graphstore.results.records import RunRecord
from graphstore.writing.journal import Step
from graphstore.writing.steps import city_step, clear_steps, node_steps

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
        self.reads: set[tuple[str, str]] = set()
        self._outputs: dict[tuple[str, str], Output] = {}

    def output(self, city: "City", key: str) -> Output:
        """Where to put the results that replace all that this analysis wrote to the city under `key`."""
        return self._outputs.setdefault((city.name, key), Output(city, self.analysis, key, self.id))

    def commit(self) -> None:
        cities = sorted({*self.cities, *(city for city, _ in chain(self.reads, self._outputs))})
        with self._store.locked(cities):
            earlier = {city: read_claims(self._store.connection, city) for city in cities}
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
                stale=any(self._read_stale(claims[city], earlier[city]) for city in cities),
            )
            stored = {"run": record.to_node(), "claims": [{"city": city} | claims[city].stored() for city in cities]}
            steps = chain(
                *(self._city_steps(city, claims[city], earlier[city]) for city in cities),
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
            self.analysis,
            stale=False,
            keys=[output.key for output in outputs],
            properties=[topic for _, topic in written],
            owners=[key for key, _ in written],
            reads=sorted(topic for name, topic in self.reads if name == city),
        )

    def _read_stale(self, mine: Claim, earlier: list[Claim]) -> bool:
        inputs = {topic for topic in mine.reads if "." in topic} - set(mine.properties)
        return any(claim.stale and not inputs.isdisjoint(claim.properties) for claim in earlier)

    def _city_steps(self, city: str, mine: Claim, earlier: list[Claim]) -> Iterator[Step]:
        outputs, kept, replaced = self._outputs_in(city), [], []
        for claim in earlier:
            taken = claim.keys if claim.run == self.id else mine.keys if claim.analysis == self.analysis else []
            kept.append(claim.without(taken))
            replaced += [(key, topic) for key, topic in claim.written() if key in taken]
            if kept[-1].keys != claim.keys:
                yield Step(statement("runs/release"), {"run": claim.run, "city": city, "claim": kept[-1].stored()})
        _refuse_clashes(mine, kept)
        self._refuse_unknown_ids(city, outputs)
        yield city_step(city, {})
        yield from self._clearing_steps(city, replaced, outputs, kept)
        for output in outputs:
            yield from output.node_steps()
        for output in outputs:
            yield from output.value_steps()
        repeated = self.analysis != USERS_OWN and any(claim == mine for claim in earlier)
        if not repeated:
            yield from stale_steps(kept, [*mine.properties, *(topic for _, topic in replaced)])

    def _clearing_steps(
        self, city: str, replaced: list[tuple[str, str]], outputs: list[Output], kept: list[Claim]
    ) -> Iterator[Step]:
        shared = {topic for claim in kept for topic in claim.properties}
        for key, topic in replaced:
            label, _, name = topic.partition(".")
            if not name:
                yield from clear_steps(self._store.connection, city, label, self.analysis, key)
            elif topic not in shared:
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


def _refuse_clashes(mine: Claim, kept: list[Claim]) -> None:
    for claim in kept:
        shared = [topic for topic in claim.properties if "." in topic and topic in mine.properties]
        if shared and claim.analysis != mine.analysis:
            raise InputError(f"{shared[0]} holds the result of run {claim.run}. Use another name; nothing was written.")
