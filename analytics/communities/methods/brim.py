"""BRIM (Barber 2007): each side in turn takes its best modules under bipartite modularity."""

import numpy as np

from analytics.communities.brim_kernel import climb, heights
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from graphstore.arrays import IntArray


def fit(network: Colocation, p: CommunityParameters) -> Model:
    return Model.of_nodes(network.people, lambda k: brim(network, k, p.restarts, p.seed)[0])


def brim(network: Colocation, k: int, restarts: int, seed: int) -> tuple[IntArray, float]:
    """The best of `restarts` climbs: modules in the order of `network.adjacency()`, and Barber's modularity."""
    graph, seeds = network.adjacency(), np.random.default_rng(seed).integers(2**63, size=restarts)
    arrays = graph.indptr, graph.indices, graph.data, graph.sum(axis=1), len(network.people), k
    return climb(*arrays, seeds[np.argmax(heights(*arrays, seeds))])
