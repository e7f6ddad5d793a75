"""The co-location network: who visits where, and in which order."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from analytics.embedding.walks import Step, bipartite, canonical
from graphstore.arrays import BoolArray, FloatArray, IntArray

Hop = Callable[[str, NDArray[np.object_], FloatArray], NDArray[np.object_]]
"""A walk's step by ids: from the walkers' label, their ids and their draws to their next ids."""


def no_trails() -> pd.DataFrame:
    return pd.DataFrame({"trail": [], "person": [], "place": []}, dtype=np.int64)


def daily_trails(person: IntArray, place: IntArray, start: FloatArray, local: pd.DatetimeIndex) -> pd.DataFrame:
    """Timed visits in order, numbered by trail: one person's visits on one local day."""
    visits = pd.DataFrame({"person": person, "place": place, "start": start, "day": local.normalize()})
    visits = visits.sort_values(["person", "day", "start", "place"], ignore_index=True)
    return visits.assign(trail=visits.groupby(["person", "day"]).ngroup())[no_trails().columns].astype(np.int64)


@dataclass(frozen=True)
class Colocation:
    links: sparse.csr_array
    """People × locations. The values are the links' weights."""
    people: pd.Index
    locations: pd.Index
    trails: pd.DataFrame = field(default_factory=no_trails)
    """From `daily_trails`; `person` and `place` are positions in `people` and `locations`."""
    hop: Hop | None = None
    """Takes the steps of walks in the database."""

    @classmethod
    def of(cls, visits: sparse.sparray) -> Self:
        """A network whose people and locations are known by their positions."""
        return cls(canonical(visits), pd.RangeIndex(visits.shape[0]), pd.RangeIndex(visits.shape[1]))

    def adjacency(self) -> sparse.csr_array:
        """The symmetric graph: people first, then locations."""
        return canonical(bipartite(self.links))

    def ends(self) -> tuple[IntArray, IntArray]:
        """The person and the location of each link."""
        return self.links.tocoo().coords

    def unweighted(self) -> Self:
        return replace(self, links=self.links.sign())

    def without(self, dropped: BoolArray) -> Self:
        """The network less some of its links, in the order of `ends`, and less their visits."""
        links = self.links.copy()
        links.data[dropped] = 0
        links.eliminate_zeros()
        person, place = self.trails["person"].to_numpy(), self.trails["place"].to_numpy()
        trails = self.trails[links[person, place] > 0] if len(person) else self.trails
        return replace(self, links=links, trails=trails, hop=None)

    @cached_property
    def core(self) -> Self:
        """The people who share a location with somebody, and the locations they visit."""
        shared = self.links.count_nonzero(axis=0) > 1
        people = self.links @ shared > 0
        locations = people @ self.links > 0
        trails = self.trails[people[self.trails["person"]]]
        return replace(
            self,
            links=self.links[people][:, locations],
            people=self.people[people],
            locations=self.locations[locations],
            trails=trails.assign(
                person=(np.cumsum(people) - 1)[trails["person"]], place=(np.cumsum(locations) - 1)[trails["place"]]
            ),
        )

    @cached_property
    def pieces(self) -> int:
        """How many connected parts hold people."""
        return len(np.unique(connected_components(self.adjacency(), directed=False)[1][: len(self.people)]))

    def step(self) -> Step | None:
        """`hop` by positions in `adjacency`."""
        if (hop := self.hop) is None:
            return None
        ids, people = self.people.append(self.locations).to_numpy(dtype=object), len(self.people)

        def step(nodes: IntArray, draws: FloatArray) -> IntArray:
            targets, person = np.empty_like(nodes), nodes < people
            targets[person] = people + self.locations.get_indexer(hop("User", ids[nodes[person]], draws[person]))
            targets[~person] = self.people.get_indexer(hop("Location", ids[nodes[~person]], draws[~person]))
            return targets

        return step
