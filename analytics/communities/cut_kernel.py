"""The coarsening and the refinement of Graclus, on a symmetric graph in compressed sparse rows."""

import numpy as np
from numba import njit

from graphstore.arrays import FloatArray, IntArray

LEAST_GAIN = 1e-12


@njit(cache=True)
def heavy_matching(
    indptr: IntArray, indices: IntArray, data: FloatArray, weights: FloatArray, order: IntArray
) -> IntArray:
    """Pair each node, in `order`, with the free neighbour of greatest e·(1/wₓ + 1/w_y); give each node's pair."""
    merged, pairs = np.full(len(order), -1), 0
    for node in order:
        if merged[node] >= 0:
            continue
        merged[node], mate, best = pairs, node, 0.0
        for edge in range(indptr[node], indptr[node + 1]):
            score = data[edge] * (1 / weights[node] + 1 / weights[indices[edge]])
            if merged[indices[edge]] < 0 and score > best:
                mate, best = indices[edge], score
        merged[mate] = pairs
        pairs += 1
    return merged


@njit(cache=True)
def refine(
    indptr: IntArray,
    indices: IntArray,
    data: FloatArray,
    weights: FloatArray,
    parts: IntArray,
    inside: FloatArray,
    total: FloatArray,
) -> IntArray:
    """Move single nodes while Σ inside/total rises, and never empty a part. Changes its last three arguments."""
    links, moved = np.zeros(len(total)), True
    while moved:
        moved = False
        for node in range(len(parts)):
            old, weight, loop = parts[node], weights[node], 0.0
            if total[old] <= weight:
                continue
            links[:] = 0
            for edge in range(indptr[node], indptr[node + 1]):
                if indices[edge] == node:
                    loop = data[edge]
                else:
                    links[parts[indices[edge]]] += data[edge]
            left = inside[old] - 2 * links[old] - loop
            new, best = old, inside[old] / total[old] - left / (total[old] - weight) + LEAST_GAIN
            for part in range(len(total)):
                if part != old and links[part] > 0:
                    gain = (inside[part] + 2 * links[part] + loop) / (total[part] + weight) - inside[part] / total[part]
                    if gain > best:
                        new, best = part, gain
            if new != old:
                inside[old], total[old] = left, total[old] - weight
                inside[new], total[new] = inside[new] + 2 * links[new] + loop, total[new] + weight
                parts[node], moved = new, True
    return parts
