"""Distances on the Earth, and convex hulls on a local plane whose points are complex numbers of metres."""

import math

import numpy as np
from numba import njit
from numpy.typing import NDArray

from analytics.earth import EARTH_RADIUS_M

DEGREE_M = math.radians(EARTH_RADIUS_M)
FLAT_M2 = 1e-3
"""A hull with less area is a line, whatever rounding has made of it."""

Points = NDArray[np.complex128]


@njit(cache=True, nogil=True)
def wrapped(degrees: float) -> float:
    """A longitude, or a difference of two, from -180 to 180."""
    return degrees - math.copysign(360.0, degrees) if abs(degrees) > 180 else degrees


@njit(cache=True, nogil=True)
def distance_m(latitude_a: float, longitude_a: float, latitude_b: float, longitude_b: float) -> float:
    north, east = math.radians(latitude_b - latitude_a), math.radians(longitude_b - longitude_a)
    narrowing = math.cos(math.radians(latitude_a)) * math.cos(math.radians(latitude_b))
    haversine = math.sin(north / 2) ** 2 + narrowing * math.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_M * math.asin(math.sqrt(min(haversine, 1.0)))


@njit(cache=True, nogil=True)
def squared(point: complex) -> float:
    return point.real * point.real + point.imag * point.imag


@njit(cache=True, nogil=True)
def _cross(a: complex, b: complex) -> float:
    return a.real * b.imag - a.imag * b.real


@njit(cache=True, nogil=True)
def box_centre(points: Points) -> complex:
    west, east, south, north = math.inf, -math.inf, math.inf, -math.inf
    for point in points:
        west, east = min(west, point.real), max(east, point.real)
        south, north = min(south, point.imag), max(north, point.imag)
    return complex((west + east) / 2, (south + north) / 2)


@njit(cache=True, nogil=True)
def farthest_squared(points: Points, origin: complex) -> float:
    farthest = 0.0
    for point in points:
        farthest = max(farthest, squared(point - origin))
    return farthest


@njit(cache=True, nogil=True)
def keep_hull(points: Points) -> int:
    """Move the hull's corners to the front, anticlockwise, and return their number (Andrew's monotone chain)."""
    count = len(points)
    if count < 3:
        return count
    points.sort()
    chain = np.empty(2 * count, np.complex128)
    size, floor = 0, 2
    for step in range(2 * count - 1):
        if step == count:
            floor = size + 1
        point = points[step if step < count else 2 * count - 2 - step]
        while size >= floor and _cross(chain[size - 1] - chain[size - 2], point - chain[size - 2]) <= 0:
            size -= 1
        chain[size] = point
        size += 1
    # Rounding can put a point of a straight line on both sides of the chain.
    if size - 1 > count:
        points[1] = points[-1]
        return 2
    points[: size - 1] = chain[: size - 1]
    return size - 1


@njit(cache=True, nogil=True)
def area_and_centroid(corners: Points) -> tuple[float, complex]:
    """Of a convex polygon. The centroid of a line is its middle."""
    area, moment = 0.0, 0j
    for k in range(len(corners)):
        triangle = _cross(corners[k - 1], corners[k]) / 2
        area += triangle
        moment += triangle * (corners[k - 1] + corners[k]) / 3
    return area, moment / area if area > FLAT_M2 else box_centre(corners)
