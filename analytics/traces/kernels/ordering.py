"""Sorting pings by person, and a person's pings by time, in linear time."""

import numpy as np
from numba import njit

from graphstore.arrays import FloatArray, IntArray

MAX_DIGIT_BITS = 11


@njit(cache=True, nogil=True)
def tally(person: IntArray, people: int) -> IntArray:
    """`np.bincount`, which would hold the interpreter lock and copy its input."""
    counts = np.zeros(people, np.int64)
    for code in person:
        counts[code] += 1
    return counts


@njit(cache=True, nogil=True)
def scatter(values: FloatArray, person: IntArray, first: IntArray, out: FloatArray) -> None:
    """Write each person's values side by side, from their `first` place on."""
    cursor = first.copy()
    for k in range(len(values)):
        out[cursor[person[k]]] = values[k]
        cursor[person[k]] += 1


@njit(cache=True, nogil=True)
def _time_order(time: FloatArray) -> IntArray:
    """A radix sort of whole seconds, with digits no wider than the number of pings repays."""
    seconds = (time - time.min()).astype(np.int64)
    bits = int(np.log2(seconds.max() + 1)) + 1
    passes = -(-bits // min(int(np.log2(len(time))) + 2, MAX_DIGIT_BITS))
    width = -(-bits // passes)
    order, spare = np.arange(len(time)), np.empty(len(time), np.int64)
    for shift in range(0, bits, width):
        digits = (seconds >> shift) & ((1 << width) - 1)
        cursor = np.zeros((1 << width) + 1, np.int64)
        for digit in digits:
            cursor[digit + 1] += 1
        cursor = np.cumsum(cursor)
        for k in order:
            spare[cursor[digits[k]]] = k
            cursor[digits[k]] += 1
        order, spare = spare, order
    return order


@njit(cache=True, nogil=True)
def _reorder(values: FloatArray, order: IntArray) -> None:
    before = values.copy()
    for k in range(len(order)):
        values[k] = before[order[k]]


@njit(cache=True, nogil=True)
def _order_by_position(latitude: FloatArray, longitude: FloatArray) -> None:
    positions = np.sort(latitude + 1j * longitude)
    for k, position in enumerate(positions):
        latitude[k], longitude[k] = position.real, position.imag


@njit(cache=True, nogil=True)
def sort_track(time: FloatArray, latitude: FloatArray, longitude: FloatArray) -> None:
    """Sort in place by time, then by position, so that nothing depends on the order of the rows."""
    backward, tied = 0, 0
    for k in range(len(time) - 1):
        backward += time[k + 1] < time[k]
        tied += time[k + 1] == time[k]
    if backward:
        order = _time_order(time)
        for values in (time, latitude, longitude):
            _reorder(values, order)
    if backward or tied:
        first = 0
        for stop in range(1, len(time) + 1):
            if stop == len(time) or time[stop] != time[first]:
                if stop - first > 1:
                    _order_by_position(latitude[first:stop], longitude[first:stop])
                first = stop


@njit(cache=True, nogil=True)
def unfold(time: FloatArray, folds: FloatArray) -> bool:
    """Move every other ping of a repeated hour to the first pass through it, and say whether any moved.

    A wall clock does not tell the two passes apart. Read as one, they would leave a gap and repeat each other.
    """
    moved = False
    for start, length in folds:
        for k in range(np.searchsorted(time, start), np.searchsorted(time, start + length), 2):
            time[k] -= length
            moved = True
    return moved
