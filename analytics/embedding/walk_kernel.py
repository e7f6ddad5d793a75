"""Steps of many walkers on a graph in compressed sparse rows with sorted indices."""

import numpy as np
from numba import njit, prange

from graphstore.arrays import BoolArray, FloatArray, IntArray


@njit(cache=True, parallel=True)
def next_nodes(
    indptr: IntArray, indices: IntArray, cumulative: FloatArray, nodes: IntArray, draws: FloatArray
) -> IntArray:
    """For each walker, the first neighbour whose cumulative weight exceeds the drawn share of the node's total.

    `cumulative` runs over all edges from zero, and is empty if they weigh the same.
    """
    targets = np.empty(len(nodes), dtype=np.int32)
    for walker in prange(len(nodes)):
        low, high = np.int64(indptr[nodes[walker]]), np.int64(indptr[nodes[walker] + 1])
        if len(cumulative):
            origin = cumulative[low]
            threshold = draws[walker] * (cumulative[high] - origin)
            while high - low > 1:
                middle = (low + high) // 2
                low, high = (low, middle) if cumulative[middle] - origin > threshold else (middle, high)
        else:
            low += int(draws[walker] * (high - low))
        targets[walker] = indices[low]
    return targets


@njit(cache=True, parallel=True)
def are_linked(indptr: IntArray, indices: IntArray, sources: IntArray, targets: IntArray) -> BoolArray:
    """Whether an edge leads from each source to its target."""
    linked = np.empty(len(sources), dtype=np.bool_)
    for pair in prange(len(sources)):
        low, high = np.int64(indptr[sources[pair]]), np.int64(indptr[sources[pair] + 1])
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if indices[middle] > targets[pair] else (middle, high)
        linked[pair] = indices[low] == targets[pair]
    return linked
