"""Graclus (Dhillon et al. 2007): parts of any size, of people and locations together."""

from functools import cache

from analytics.communities.cuts import graclus
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model, Partition


def fit(network: Colocation, p: CommunityParameters) -> Model:
    @cache
    def split(k: int) -> Partition:
        parts = graclus(network.adjacency(), k, p.seed, normalized=p.graclus_objective == "normalized_cut")
        return Partition.hard(network.people, parts[: len(network.people)])

    return Model(network.people, split)
