"""The search for stays among pings that are sorted by person and time."""

import math

import numpy as np
from numba import njit

from analytics.traces.kernels.geometry import (
    DEGREE_M,
    Points,
    area_and_centroid,
    box_centre,
    farthest_squared,
    keep_hull,
    squared,
    wrapped,
)
from graphstore.arrays import BoolArray, FloatArray, IntArray

Plane = tuple[float, float, float]
"""An origin's latitude and longitude, and the metres in a degree of longitude there."""

SPARE_POINTS = 64
"""Scanning this many points inside a hull costs less than removing them."""


@njit(cache=True, nogil=True)
def _plane(latitude: float, longitude: float) -> Plane:
    return latitude, longitude, DEGREE_M * math.cos(math.radians(latitude))


@njit(cache=True, nogil=True)
def _project(plane: Plane, latitude: float, longitude: float) -> complex:
    return complex(wrapped(longitude - plane[1]) * plane[2], (latitude - plane[0]) * DEGREE_M)


@njit(cache=True, nogil=True)
def _grow(
    time: FloatArray,
    latitude: FloatArray,
    longitude: FloatArray,
    plane: Plane,
    roaming_m: float,
    gap_s: float,
    area_m2: float,
    rim: Points,
) -> int:
    """How many pings from the first keep the rule.

    A circle around the pings so far clears most new ones at once. The rest are measured against `rim`, which is
    pruned to the convex hull whenever it has doubled, so a long stay costs O(n log n) and not O(n²).
    """
    size, corners = 0, 0
    centre, radius, clear = 0j, 0.0, roaming_m
    for k in range(len(time)):
        if k and time[k] - time[k - 1] > gap_s:
            return k
        point = rim[size] = _project(plane, latitude[k], longitude[k])
        size += 1
        offset = math.sqrt(squared(point - centre))
        radius = max(radius, offset)
        if offset > clear:
            if size > 2 * corners + SPARE_POINTS:
                size = corners = keep_hull(rim[:size])
            if farthest_squared(rim[:size], point) > roaming_m**2:
                return k
            centre = box_centre(rim[:size])
            radius = math.sqrt(farthest_squared(rim[:size], centre))
        clear = roaming_m - radius
        if math.pi * radius**2 > area_m2:
            size = corners = keep_hull(rim[:size])
            if area_and_centroid(rim[:size])[0] > area_m2:
                return k
    return len(time)


@njit(cache=True, nogil=True, fastmath={"nnan", "nsz"})  # So that min and max are one instruction each.
def _obvious_run(
    time: FloatArray,
    latitude: FloatArray,
    longitude: FloatArray,
    first: int,
    end: int,
    plane: Plane,
    roaming_m: float,
    gap_s: float,
    area_m2: float,
) -> tuple[int | np.int64, complex]:
    """Where the run from `first` stops and the sum of its points, if their bounding box alone can tell; else -1."""
    west, east, south, north, total = 0.0, 0.0, 0.0, 0.0, 0j
    for k in range(np.uint64(first + 1), np.uint64(end)):
        if time[k] - time[k - np.uint64(1)] > gap_s:
            return np.int64(k), total
        point = _project(plane, latitude[k], longitude[k])
        west, east = min(west, point.real), max(east, point.real)
        south, north = min(south, point.imag), max(north, point.imag)
        corner = complex(max(point.real - west, east - point.real), max(point.imag - south, north - point.imag))
        if squared(corner) > roaming_m**2 or (east - west) * (north - south) > area_m2:
            return np.int64(k) if max(corner.real, corner.imag) > roaming_m else -1, total
        total += point
    return end, total


@njit(cache=True, nogil=True)
def _last_beyond(latitude: FloatArray, longitude: FloatArray, plane: Plane, point: complex, limit_m: float) -> int:
    """The last ping farther than the limit from the point, or -1."""
    k = len(latitude) - 1
    while k >= 0 and squared(_project(plane, latitude[k], longitude[k]) - point) <= limit_m**2:
        k -= 1
    return k


@njit(cache=True, nogil=True)
def _centre(latitude: FloatArray, longitude: FloatArray, plane: Plane, by_hull: bool, points: Points) -> complex:
    total = 0j
    for k in range(len(latitude)):
        points[k] = _project(plane, latitude[k], longitude[k])
        total += points[k]
    return area_and_centroid(points[: keep_hull(points[: len(latitude)])])[1] if by_hull else total / len(latitude)


@njit(cache=True, nogil=True)
def find_runs(
    bounds: IntArray,
    time: FloatArray,
    latitude: FloatArray,
    longitude: FloatArray,
    roaming_m: float,
    dwell_s: float,
    gap_s: float,
    area_m2: float,
    runs: IntArray,
    centres: FloatArray,
    rim: Points,
) -> tuple[IntArray, FloatArray]:
    """Each stay's person, first ping and last ping, and its latitude and longitude.

    Person p has the pings from `bounds[p]` to `bounds[p + 1]`. An infinite area gives the diameter rule. The last
    three arguments are room to work in: three and two rows of half as many columns as pings, and a point a ping.
    """
    found, by_hull = 0, area_m2 < math.inf
    for person in range(len(bounds) - 1):
        first, due, end = bounds[person], bounds[person], bounds[person + 1]
        while first < end:
            while due < end and time[due] - time[first] < dwell_s:
                due += 1
            if due == end:
                break
            plane = _plane(latitude[first], longitude[first])
            if squared(_project(plane, latitude[due], longitude[due])) > roaming_m**2:
                first += 1
                continue
            stop, total = _obvious_run(time, latitude, longitude, first, end, plane, roaming_m, gap_s, area_m2)
            obvious = stop >= 0
            if not obvious:
                rest = slice(first, end)
                stop = first + _grow(time[rest], latitude[rest], longitude[rest], plane, roaming_m, gap_s, area_m2, rim)
            run = slice(first, stop)
            if stop > due:
                centre = total / (stop - first)
                if by_hull or not obvious:
                    centre = _centre(latitude[run], longitude[run], plane, by_hull, rim)
                runs[0, found], runs[1, found], runs[2, found] = person, first, stop - 1
                centres[0, found] = plane[0] + centre.imag / DEGREE_M
                centres[1, found] = wrapped(plane[1] + centre.real / plane[2])
                found += 1
                first = stop
            elif time[stop] - time[stop - 1] > gap_s:
                first = stop
            else:
                # Every run that holds a ping too far from the one that ended this run is shorter still.
                ender = _project(plane, latitude[stop], longitude[stop])
                first += max(_last_beyond(latitude[run], longitude[run], plane, ender, roaming_m), 0) + 1
    return runs[:, :found].copy(), centres[:, :found].copy()


@njit(cache=True, nogil=True)
def lingered(
    time: FloatArray,
    latitude: FloatArray,
    longitude: FloatArray,
    first: IntArray,
    last: IntArray,
    centres: FloatArray,
    roaming_m: float,
    gap_s: float,
) -> BoolArray:
    """Whether there is no gap from each `first` ping to its `last`, and all between them lie near the centre."""
    result = np.ones(len(first), np.bool_)
    for stay in range(len(first)):
        plane = _plane(centres[0, stay], centres[1, stay])
        for k in range(first[stay] + 1, last[stay] + 1):
            gone = k < last[stay] and squared(_project(plane, latitude[k], longitude[k])) > roaming_m**2
            if gone or time[k] - time[k - 1] > gap_s:
                result[stay] = False
                break
    return result
