"""Many weighted draws at once."""

import numpy as np
from numpy.random import Generator

from graphstore.arrays import FloatArray, IntArray, bounds_of


def draw_from_pools(rng: Generator, pool: IntArray, weight: FloatArray, wanted: IntArray) -> IntArray:
    """For each wanted pool, one of the items in that pool, in proportion to its weight. No wanted pool is empty."""
    order = np.argsort(pool, kind="stable")
    edges = np.concatenate([[0.0], np.cumsum(weight[order])])
    bounds = bounds_of(np.bincount(pool))
    first, last = bounds[wanted], bounds[wanted + 1]
    drawn = np.searchsorted(edges, rng.uniform(edges[first], edges[last]), side="right") - 1
    return order[np.clip(drawn, first, last - 1)]


def draw_columns(rng: Generator, weights: FloatArray, rows: IntArray) -> IntArray:
    """For each of `rows`, a column in proportion to that row's weights."""
    count, width = weights.shape
    return draw_from_pools(rng, np.repeat(np.arange(count), width), weights.ravel(), rows) % width
