"""Shared locations for the stays that lie at no known place."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from analytics.earth import in_space
from analytics.traces.kernels.seeds import cubes, spaced_seeds
from graphstore.arrays import FloatArray, IntArray


def cluster_stays(stays: pd.DataFrame, radius_m: float) -> tuple[IntArray, IntArray]:
    """Each stay's location, and for each location the stay that is its centre.

    Centres are chosen where stays are densest, more than the radius apart, and every stay goes to the nearest, which
    is within the radius. So a location cannot grow along a street as a DBSCAN cluster does, and memory is linear.
    """
    if stays.empty:
        return np.empty(0, np.int64), np.empty(0, np.int64)
    points = in_space(stays)
    order = _densest_first(points, radius_m)
    seeds = order[spaced_seeds(points[order], float(radius_m))]
    return KDTree(points[seeds]).query(points, workers=-1)[1], seeds


def _densest_first(points: FloatArray, side_m: float) -> IntArray:
    """Points by the number in their cube, and in a cube from the middle outwards."""
    _, cube, counts = np.unique(cubes(points, float(side_m)), return_inverse=True, return_counts=True)
    middles = np.column_stack([np.bincount(cube, axis) / counts for axis in points.T])
    return np.lexsort((np.linalg.norm(points - middles[cube], axis=1), cube, -counts[cube]))
