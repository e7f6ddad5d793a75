"""What each run has written to a city and read from it, and so which runs a change makes stale."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any, Self

from cypher import statement
from graphstore.connection import Connection
from graphstore.writing.journal import Step


@dataclass(frozen=True)
class Claim:
    """An `ON` relationship. A topic is `Label` for a set of nodes, `Label.property`, or a relationship type."""

    run: str
    analysis: str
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


def read_claims(connection: Connection, city: str) -> list[Claim]:
    return [Claim(**row) for row in connection.rows(statement("runs/claims"), city=city)]


def stale_steps(claims: list[Claim], changed: Iterable[str]) -> Iterator[Step]:
    """Mark the runs that read a changed topic, and those that read their results in turn."""
    topics, stale = set(changed), set[str]()
    while hit := [claim for claim in claims if claim.run not in stale and not topics.isdisjoint(claim.reads)]:
        stale.update(claim.run for claim in hit)
        topics.update(topic for claim in hit for topic in claim.properties)
    if stale:
        yield Step(statement("runs/mark_stale"), {"runs": sorted(stale)})
