"""The arrays that pass between the layers."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

BoolArray = NDArray[np.bool_]
IntArray = NDArray[np.integer[Any]]
FloatArray = NDArray[np.floating[Any]]


def stretches(first: IntArray, counts: IntArray) -> IntArray:
    """One after another, the positions from each `first` on, so many of each."""
    positions = np.repeat(first - (np.cumsum(counts) - counts), counts)
    positions += np.arange(len(positions))
    return positions
