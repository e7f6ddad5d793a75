"""Graclus (Dhillon et al. 2007): parts of any size, of people and locations together."""

from analytics.communities.cuts import graclus
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model


def fit(network: Colocation, p: CommunityParameters) -> Model:
    normalized = p.graclus_objective == "normalized_cut"
    return Model.of_nodes(network.people, lambda k: graclus(network.adjacency(), k, p.seed, normalized=normalized))
