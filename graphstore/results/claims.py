"""What each run has written to a city and read from it, and so which runs a change makes stale."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from cypher import statement
from graphstore.connection import Connection
from graphstore.writing.journal import Step


def keyed(label: str, key: str) -> str:
    """The topic of the result nodes under one key, or with the label `Run`, of one run's tables."""
    return f"{label} {key}"


@dataclass(frozen=True)
class Claim:
    """An `ON` relationship.

    A topic is `Label` for a set of nodes, `Label.property`, a relationship type, or one made by `keyed`.
    """

    run: str
    city: str
    analysis: str
    version: str
    stale: bool
    keys: list[str]
    properties: list[str]
    """The topics written."""
    owners: list[str]
    """The key under which each was written."""
    reads: list[str]

    def written(self) -> list[tuple[str, str]]:
        return list(zip(self.owners, self.properties, strict=True))

    def without(self, keys: Collection[str]) -> Self:
        kept = [(key, topic) for key, topic in self.written() if key not in keys]
        return replace(
            self,
            keys=[key for key in self.keys if key not in keys],
            owners=[key for key, _ in kept],
            properties=[topic for _, topic in kept],
        )

    def stored(self) -> dict[str, Any]:
        return {"keys": self.keys, "properties": self.properties, "owners": self.owners, "reads": self.reads}


def read_claims(connection: Connection, city: str | None = None) -> list[Claim]:
    """The claims on one city, or on all."""
    return [Claim(**row) for row in connection.rows(statement("runs/claims"), city=city)]


def result_topics(city: str, written: Iterable[tuple[str, str]]) -> set[tuple[str, str]]:
    """Each (city, topic) by which a run may have read these (key, topic) pairs."""
    return {(city, name) for key, topic in written for name in (topic, keyed(topic, key))}


def stale_steps(claims: list[Claim], changed: Iterable[tuple[str, str]], runs: Iterable[str] = ()) -> Iterator[Step]:
    """Mark `runs`, those that read a changed (city, topic), and those in any city that read their results in turn."""
    topics, stale, hit = set(changed), set[str](), set(runs)
    while True:
        stale |= hit
        for claim in claims:
            if claim.run in hit:
                topics |= result_topics(claim.city, claim.written())
            topics.update((claim.city, keyed("Run", run)) for run in hit)
        hit = {claim.run for claim in claims if any((claim.city, topic) in topics for topic in claim.reads)} - stale
        if not hit:
            break
    if stale:
        yield Step(statement("runs/mark_stale"), {"runs": sorted(stale)})
