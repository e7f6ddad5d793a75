"""Leiden (Traag et al. 2019) under Barber's modularity. It finds the number of communities itself."""

import ctypes

from scipy import sparse
from sknetwork.clustering import Leiden

from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model, Partition


def fit(network: Colocation, p: CommunityParameters) -> Model:
    # scikit-network's refinement draws from the C library's generator, which random_state does not reach.
    ctypes.CDLL(None).srand(p.seed)
    leiden = Leiden(shuffle_nodes=True, return_probs=False, return_aggregate=False, random_state=p.seed)
    found = Partition.hard(network.people, leiden.fit(sparse.csr_matrix(network.links), True).labels_row_)
    return Model(network.people, lambda _: found, finds_k=True)
