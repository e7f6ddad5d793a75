"""Metis (Karypis et al. 1997): parts of equal size, of people and locations together."""

from functools import cache

from analytics.communities.cuts import metis
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model, Partition


def fit(network: Colocation, p: CommunityParameters) -> Model:
    @cache
    def split(k: int) -> Partition:
        parts = metis(network.adjacency(), k, p.seed, volume=p.metis_objective == "volume")
        return Partition.hard(network.people, parts[: len(network.people)])

    return Model(network.people, split)
