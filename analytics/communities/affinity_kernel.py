"""Average affinity under shuffled labels."""

import numpy as np
from numba import njit, prange

from analytics.embedding.draws import draw
from graphstore.arrays import FloatArray, IntArray


@njit(cache=True, parallel=True)
def shuffled_affinities(labels: IntArray, residents: IntArray, shuffles: int, seed: int) -> FloatArray:
    """For each shuffle, deal the labels out to tracts of so many `residents`, and count the pairs as they form."""
    averages, communities = np.empty(shuffles), labels.max() + 1
    for shuffle in prange(shuffles):
        deck, members = labels.copy(), np.zeros(communities, dtype=np.int32)
        left, total = len(deck), 0.0
        for size in residents:
            members[:] = 0
            pairs = 0
            for _ in range(size):
                card = np.uint64(draw(seed, shuffle * len(deck) + left, left))
                left -= 1
                label = deck[card]
                deck[card] = deck[np.uint64(left)]
                pairs += members[label]
                members[label] += 1
            total += 2 * pairs / (size * (size - 1))
        averages[shuffle] = total / len(residents)
    return averages
