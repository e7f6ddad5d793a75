"""BRIM's climb, on a bipartite graph in compressed sparse rows with the people first."""

import numpy as np
from numba import njit, prange

from analytics.embedding.draws import draw
from graphstore.arrays import FloatArray, IntArray

LEAST_GAIN = 1e-9


@njit(cache=True)
def _respond(
    indptr: IntArray,
    indices: IntArray,
    data: FloatArray,
    strength: FloatArray,
    modules: IntArray,
    side: tuple[int, int],
    k: int,
) -> float:
    """Give each node of one side its best module, given the other side's, and return the modularity."""
    share, links, modularity = np.zeros(k), np.zeros(k), 0.0
    for node in range(len(modules)):
        if not side[0] <= node < side[1]:
            share[modules[node]] += strength[node]
    total = share.sum()
    for node in range(side[0], side[1]):
        for module in range(k):
            links[module] = -strength[node] / total * share[module]
        for edge in range(indptr[node], indptr[node + 1]):
            links[modules[indices[edge]]] += data[edge]
        modules[node] = links.argmax()
        modularity += links[modules[node]]
    return modularity / total


@njit(cache=True)
def climb(
    indptr: IntArray, indices: IntArray, data: FloatArray, strength: FloatArray, people: int, k: int, seed: int
) -> tuple[IntArray, float]:
    """Modules at a local maximum of modularity, reached from random ones, and that maximum."""
    modules = np.empty(len(strength), dtype=np.int32)
    for node in range(len(modules)):
        modules[node] = draw(seed, node, k)
    before, after = -2.0, -1.0
    while after > before + LEAST_GAIN:
        _respond(indptr, indices, data, strength, modules, (people, len(modules)), k)
        before, after = after, _respond(indptr, indices, data, strength, modules, (np.int64(0), people), k)
    return modules, after


@njit(cache=True, parallel=True)
def heights(
    indptr: IntArray, indices: IntArray, data: FloatArray, strength: FloatArray, people: int, k: int, seeds: IntArray
) -> FloatArray:
    """The modularity that `climb` reaches from each seed."""
    reached = np.empty(len(seeds))
    for start in prange(len(seeds)):
        reached[start] = climb(indptr, indices, data, strength, people, k, seeds[start])[1]
    return reached
