"""Putting each person's pings in order, without repeats and impossible jumps."""

import numpy as np
from numba import njit

from analytics.traces.kernels.geometry import DEGREE_M, distance_m
from analytics.traces.kernels.ordering import sort_track, unfold
from graphstore.arrays import FloatArray, IntArray

Ping = tuple[float, float, float]
"""Time, latitude and longitude."""

MIN_JUMP_M = 100.0
"""Noise moves a ping this far in no time at all."""

MAX_JUMP_PINGS = 3
"""A longer excursion is believed."""


@njit(cache=True, nogil=True)
def _apart_m(a: Ping, b: Ping) -> float:
    return distance_m(a[1], a[2], b[1], b[2])


@njit(cache=True, nogil=True)
def _reach_m(a: Ping, b: Ping, speed_m_s: float) -> float:
    return max(speed_m_s * (b[0] - a[0]), MIN_JUMP_M)


@njit(cache=True, nogil=True)
def _suspect(a: Ping, b: Ping, speed_m_s: float) -> bool:
    """True of every impossible step and of few others, without trigonometry."""
    return (abs(b[1] - a[1]) + abs(b[2] - a[2])) * DEGREE_M > _reach_m(a, b, speed_m_s)


@njit(cache=True, nogil=True)
def _impossible(a: Ping, b: Ping, speed_m_s: float) -> bool:
    return _suspect(a, b, speed_m_s) and _apart_m(a, b) > _reach_m(a, b, speed_m_s)


@njit(cache=True, nogil=True)
def _ping(pings: FloatArray, k: int) -> Ping:
    return pings[0, k], pings[1, k], pings[2, k]


@njit(cache=True, nogil=True)
def _put(pings: FloatArray, k: int, ping: Ping) -> None:
    pings[0, k], pings[1, k], pings[2, k] = ping


@njit(cache=True, nogil=True)
def _drop_repeats(pings: FloatArray, first: int, stop: int) -> int:
    kept = first + 1
    for k in range(first + 1, stop):
        if _ping(pings, k) != _ping(pings, kept - 1):
            _put(pings, kept, _ping(pings, k))
            kept += 1
    return kept


@njit(cache=True, nogil=True)
def _is_jump(pings: FloatArray, before: int, k: int, stop: int, speed_m_s: float) -> bool:
    """Whether the track soon comes back to the ping `before`, and ping `k` is impossible to reach or to leave.

    Speed alone would drop the end of every flight, and everything after one bad ping.
    """
    origin, ping = _ping(pings, before), _ping(pings, k)
    unreachable = _impossible(origin, ping, speed_m_s)
    for later in range(k + 1, min(k + 1 + MAX_JUMP_PINGS, stop)):
        back = _ping(pings, later)
        if (unreachable or _impossible(ping, back, speed_m_s)) and (
            2 * _apart_m(origin, back) < min(_apart_m(origin, ping), _apart_m(ping, back))
        ):
            return True
    return unreachable and k + 1 == stop


@njit(cache=True, nogil=True)
def _drop_jumps(pings: FloatArray, first: int, stop: int, speed_m_s: float) -> int:
    start = first
    while start + 2 < stop and (
        _impossible(_ping(pings, start), _ping(pings, start + 1), speed_m_s)
        and _impossible(_ping(pings, start), _ping(pings, start + 2), speed_m_s)
    ):
        start += 1
        if start - first == MAX_JUMP_PINGS:
            break
    _put(pings, first, _ping(pings, start))
    kept = first + 1
    for k in range(start + 1, stop):
        if not _is_jump(pings, kept - 1, k, stop, speed_m_s):
            _put(pings, kept, _ping(pings, k))
            kept += 1
    return kept


@njit(cache=True, nogil=True)
def _is_orderly(time: FloatArray, latitude: FloatArray, longitude: FloatArray, speed_m_s: float) -> bool:
    """Whether time rises at every step and no step is suspect: one vectorised pass that clears most tracks."""
    faults = 0
    for k in range(len(time) - 1):
        a, b = (time[k], latitude[k], longitude[k]), (time[k + 1], latitude[k + 1], longitude[k + 1])
        faults += (b[0] <= a[0]) | _suspect(a, b, speed_m_s)
    return faults == 0


@njit(cache=True, nogil=True)
def _gather(values: FloatArray | IntArray, first: IntArray, stop: IntArray, out: FloatArray) -> int:
    size = 0
    for run in range(len(first)):
        source, target = values[first[run] : stop[run]], out[size:]
        for k in range(len(source)):
            target[k] = source[k]
        size += len(source)
    return size


@njit(cache=True, nogil=True)
def clean_runs(
    time: IntArray,
    latitude: FloatArray,
    longitude: FloatArray,
    first: IntArray,
    stop: IntArray,
    run_bounds: IntArray,
    folds: FloatArray,
    speed_m_s: float,
    min_pings: int,
    pings: FloatArray,
) -> tuple[IntArray, int, int, int]:
    """Fill the three rows of `pings` with clean tracks. Person p has the runs from `run_bounds[p]` to the next.

    Returns the tracks' bounds, and the pings dropped as repeats, as jumps, and with a person who has too few.
    """
    bounds = np.zeros(len(run_bounds), np.int64)
    repeats, jumps, sparse = 0, 0, 0
    for person in range(len(run_bounds) - 1):
        runs, start = slice(run_bounds[person], run_bounds[person + 1]), bounds[person]
        _gather(latitude, first[runs], stop[runs], pings[1, start:])
        _gather(longitude, first[runs], stop[runs], pings[2, start:])
        end = start + _gather(time, first[runs], stop[runs], pings[0, start:])
        track = pings[0, start:end], pings[1, start:end], pings[2, start:end]
        sort_track(*track)
        if unfold(track[0], folds):
            sort_track(*track)
        if not _is_orderly(*track, speed_m_s):
            distinct = _drop_repeats(pings, start, end)
            repeats += end - distinct
            end = _drop_jumps(pings, start, distinct, speed_m_s)
            jumps += distinct - end
        if end - start < min_pings:
            sparse += end - start
            end = start
        bounds[person + 1] = end
    return bounds, repeats, jumps, sparse
