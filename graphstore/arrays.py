"""The arrays that pass between the layers."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]


def stretches(first: IntArray, counts: IntArray) -> IntArray:
    """One after another, the positions from each `first` on, so many of each."""
    positions = np.repeat(first - (np.cumsum(counts) - counts), counts)
    positions += np.arange(len(positions))
    return positions


def bounds_of(sizes: IntArray) -> IntArray:
    """Where items of these sizes start when laid end to end, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes)])


def even_ranges(sizes: IntArray, part_size: int) -> list[range]:
    """Consecutive ranges that cover all non-empty items, each with about `part_size` in all."""
    filled = np.flatnonzero(sizes)
    firsts = filled[np.diff(bounds_of(sizes)[filled] // part_size, prepend=-1) > 0]
    return [range(first, stop) for first, stop in pairwise([*firsts.tolist(), len(sizes)])]


def among(ids: pd.Series | pd.Index, others: pd.Series | pd.Index) -> BoolArray:
    """`ids.isin(others)`, which for text would take a Python call for each of the others."""
    return pd.Index(others.unique()).get_indexer(ids) >= 0
