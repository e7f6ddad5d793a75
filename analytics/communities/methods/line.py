"""LINE (Tang et al. 2015): first- and second-order proximity."""

from analytics.communities.clustering import embedded
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from analytics.embedding.line import line


def fit(network: Colocation, p: CommunityParameters) -> Model:
    return embedded(network, line(network.adjacency(), p), p)
