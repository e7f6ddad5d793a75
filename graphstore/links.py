"""The kinds of relationship that loads write."""

from typing import NamedTuple


class Link(NamedTuple):
    """`(:tail)-[:type]->(:head)`, or only those with this `source`."""

    tail: str
    type: str
    head: str
    source: str | None = None

    @property
    def topic(self) -> str:
        """Its name among the things that a run reads and a load changes."""
        return f"{self.type}.{self.source}" if self.source else self.type


IN_TRACT = Link("CBG", "IN_TRACT", "Tract")
HAS_FEATURE = Link("CBG", "HAS_FEATURE", "Feature")
IN_CBG = Link("Location", "IN_CBG", "CBG")
IN_CATEGORY = Link("Location", "IN_CATEGORY", "Category")
PART_OF = Link("Category", "PART_OF", "Category")
LIVES_IN_CBG = Link("User", "LIVES_IN", "CBG")
LIVES_IN_TRACT = Link("User", "LIVES_IN", "Tract")
VISITED = Link("User", "VISITED", "Location")
FLOWS = {source: Link("CBG", "FLOWS_TO", "Location", source) for source in ("visits", "patterns")}
