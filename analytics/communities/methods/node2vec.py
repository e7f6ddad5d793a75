"""node2vec (Grover and Leskovec 2016): skip-gram over biased random walks."""

from analytics.communities.clustering import embedded
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from analytics.embedding.node2vec import node2vec


def fit(network: Colocation, p: CommunityParameters) -> Model:
    return embedded(network, node2vec(network.adjacency(), p, network.step()), p)
