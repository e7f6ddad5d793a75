"""The order in which many links are written.

Neo4j locks and rewrites both ends of a new link. So the tails and the heads are each cut into stripes, and a step
takes the links between one stripe of each: it touches few nodes, and the steps next to it touch others.
"""

import math
from collections.abc import Iterator

import numpy as np

from graphstore.arrays import IntArray, bounds_of, even_ranges


def tiles(tail: IntArray, head: IntArray, weight: IntArray, limit: int) -> Iterator[IntArray]:
    """Every link's position once, in rising groups that weigh no more than `limit` and one link."""
    count = math.ceil(math.sqrt(weight.sum() / limit))
    row, column = (_stripes(end, weight, count) for end in (tail, head))
    # Diagonal by diagonal, the even rows first: two adjacent tiles both rewrite links of the diagonal before.
    turn = ((column - row) % count * 2 + row % 2) * count + row
    order = np.argsort(turn.astype(np.min_scalar_type(turn.max())), kind="stable")
    for tile in np.split(order, np.flatnonzero(np.diff(turn[order])) + 1):
        yield from (tile[part] for part in slices(weight[tile], limit))


def slices(weight: IntArray, limit: int) -> list[IntArray]:
    """As `tiles`, in the links' own order."""
    total = int(weight.sum())
    return [np.arange(some.start, some.stop) for some in even_ranges(weight, -(-total // -(-total // limit)))]


def _stripes(node: IntArray, weight: IntArray, count: int) -> IntArray:
    """For each link, which of `count` stripes of about equal weight its node is in."""
    reach = bounds_of(np.bincount(node, weight).astype(np.int64))
    return (reach * count // reach[-1]).astype(np.int32)[node]
