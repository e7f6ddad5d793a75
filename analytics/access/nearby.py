"""Weights between areas that lie near each other. Each matrix holds a pair once, above its diagonal."""

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree

from analytics.earth import in_space
from graphstore.arrays import FloatArray
from graphstore.errors import InputError

MAX_PAIRS = 40_000_000


def bartlett_kernel(points: FloatArray, range_km: float) -> sparse.csr_array:
    """1 for two areas at the same point, falling in a straight line to 0 at `range_km`."""
    pairs = _distances_km(points, range_km)
    pairs.data = 1 - pairs.data / range_km
    return pairs


def gaussian_kernel(points: FloatArray, range_km: float) -> sparse.csr_array:
    """The paper's weights of the spatial penalty."""
    pairs = _distances_km(points, range_km)
    pairs.data = np.exp(-0.5 * (pairs.data / range_km) ** 2) / (2 * np.pi * range_km**2)
    return pairs


def _distances_km(points: FloatArray, range_km: float) -> sparse.csr_array:
    """Distances under `range_km` between (latitude, longitude) rows. An area without a point is near none."""
    placed = np.flatnonzero(np.isfinite(points).all(axis=1) & (range_km > 0)).astype(np.int32)
    axes = in_space(pd.DataFrame(points[placed], columns=["latitude", "longitude"])).T / 1000
    tree = KDTree(axes.T)
    if len(placed) ** 2 > 2 * MAX_PAIRS and tree.count_neighbors(tree, range_km) > 2 * MAX_PAIRS:
        raise InputError(
            f"More than {MAX_PAIRS:,} pairs of areas lie within {range_km:g} km of each other. "
            "Check their coordinates, or choose a shorter distance."
        )
    first, second = tree.query_pairs(range_km, output_type="ndarray").T
    distance = np.sqrt(sum((axis[first] - axis[second]) ** 2 for axis in axes))
    return sparse.csr_array((distance, (placed[first], placed[second])), shape=(len(points), len(points)))
