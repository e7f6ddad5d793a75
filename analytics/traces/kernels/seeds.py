"""Choosing the centres of locations."""

import numpy as np
from numba import njit

from analytics.earth import EARTH_RADIUS_M
from graphstore.arrays import FloatArray, IntArray

AXIS_BITS = 21
"""Three axes share 63 bits, which is enough for cubes of 6.1 m or more."""


@njit(cache=True, nogil=True)
def _cube(point: FloatArray, side_m: float) -> int:
    key = 0
    for axis in range(3):
        key = (key << AXIS_BITS) + int((point[axis] + EARTH_RADIUS_M) / side_m) + 1
    return key


@njit(cache=True, nogil=True)
def cubes(points: FloatArray, side_m: float) -> IntArray:
    """A number for the cube that holds each point, in metres from the centre of the Earth."""
    return np.array([_cube(point, side_m) for point in points])


@njit(cache=True, nogil=True)
def spaced_seeds(points: FloatArray, radius_m: float) -> IntArray:
    """The points, taken in order, that are farther than the radius from every point taken before."""
    steps = [(x << 2 * AXIS_BITS) + (y << AXIS_BITS) + z for x in (0, -1, 1) for y in (0, -1, 1) for z in (0, -1, 1)]
    newest = {-1: -1}
    older = np.empty(len(points), np.int64)
    seeds = []
    for k, point in enumerate(points):
        cube, seed = _cube(point, radius_m), -1
        for step in steps:
            # numba types `dict.get` as optional, which cannot index an array.
            seed = newest[cube + step] if cube + step in newest else -1  # noqa: SIM401
            while seed >= 0 and np.sum((points[seed] - point) ** 2) > radius_m**2:
                seed = older[seed]
            if seed >= 0:
                break
        if seed < 0:
            older[k] = newest.get(cube, -1)
            newest[cube] = k
            seeds.append(k)
    return np.array(seeds)
