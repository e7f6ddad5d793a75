"""All that the community study reads from a city."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from analytics.communities import groups
from analytics.communities.fitting import Method, built_in, own_embedding
from analytics.communities.network import Colocation, daily_trails, no_trails
from analytics.communities.parameters import METHODS, CommunityParameters
from analytics.embedding.walks import canonical
from graphstore.arrays import BoolArray
from graphstore.city import City
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.export.networks import Network
from graphstore.walks.steps import visit_step


@dataclass(frozen=True)
class Sample:
    network: Colocation
    """Its weights are visits."""
    homes: pd.DataFrame
    """By person, in the network's order: `block_group` and `tract`."""
    locations: pd.DataFrame
    """In the network's order, with the `tract` of each."""
    tracts: pd.DataFrame
    """The features that groups of tracts are made from."""

    @classmethod
    def read(cls, city: City) -> Self:
        visits = city.visits()
        if visits.empty:
            raise MissingDataError(f"{city.name} has no visits by individuals. Load visits or pings first.")
        counts = Network.of(visits[["user", "place", "count"]])
        locations = city.locations().loc[counts.columns]
        return cls(
            Colocation(canonical(counts.matrix), counts.rows, counts.columns, _trails(city, visits)),
            city.people().loc[counts.rows],
            locations.assign(tract=locations["block_group"].map(city.areas(columns=[])["tract"])),
            city.areas("tract", columns=groups.FEATURES),
        )

    def home_links(self) -> BoolArray:
        """Which links lead to a location that is no POI, in the person's own block group.

        The tract stands in for people whose home is known only by tract.
        """
        person, place = self.network.ends()
        area = self.homes["block_group"].fillna(self.homes["tract"])
        own, areas = pd.factorize(area)
        by_block_group = self.homes["block_group"].notna().to_numpy()[person]
        block_group, tract = (areas.get_indexer(self.locations[level])[place] for level in ("block_group", "tract"))
        here = (own[person] >= 0) & (own[person] == np.where(by_block_group, block_group, tract))
        return here & ~self.locations["poi"].to_numpy()[place]

    def walked(self, city: City, p: CommunityParameters) -> Colocation:
        """The network, with its steps taken where the `sampler` says."""
        hop = partial(visit_step, city, weighted=p.weighted)
        return replace(self.network, hop=hop) if p.sampler == "cypher" else self.network


def read_method(city: City, name: str) -> Method:
    """A built-in method, or one that clusters the vectors in `embedding_<name>`."""
    if name in METHODS:
        return built_in(name)
    vectors = city.read("User", f"embedding_{name}")
    if vectors.empty:
        raise InputError(
            f"There is no method {name!r}, and nobody in {city.name} has the property embedding_{name}. "
            + nearest_name(name, METHODS)
        )
    if not isinstance(vectors, pd.DataFrame):
        raise InputError(f"embedding_{name} must hold a vector for each person. Write it from a 2-D array.")
    return own_embedding(vectors)


def _trails(city: City, visits: pd.DataFrame) -> pd.DataFrame:
    timed = visits.dropna(subset="start")
    if timed.empty:
        return no_trails()
    person, place, start = timed["user"].cat.codes, timed["place"].cat.codes, timed["start"]
    return daily_trails(person.to_numpy(), place.to_numpy(), start.to_numpy(), city.local_time(start))
