"""Metis (Karypis et al. 1997): parts of equal size, of people and locations together."""

from functools import partial

from analytics.communities.cuts import metis
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model


def fit(network: Colocation, p: CommunityParameters) -> Model:
    cut = partial(metis, network.adjacency(), seed=p.seed, volume=p.metis_objective == "volume")
    return Model.of_nodes(network.people, cut)
