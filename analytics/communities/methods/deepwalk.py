"""DeepWalk (Perozzi et al. 2014): skip-gram over random walks."""

from analytics.communities.clustering import embedded
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from analytics.embedding.node2vec import deepwalk


def fit(network: Colocation, p: CommunityParameters) -> Model:
    return embedded(network, deepwalk(network.adjacency(), p, network.step()), p)
