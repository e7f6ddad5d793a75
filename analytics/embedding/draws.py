"""Random numbers for kernels that depend on a seed and a counter alone, and so not on the thread that asks."""

import numpy as np
from numba import njit


@njit(cache=True, inline="always")
def draw(seed: int, counter: int, below: int) -> int:
    """Number `counter` of the SplitMix64 stream `seed`, as a whole number under `below` (at most 2³²)."""
    bits = np.uint64(seed) + np.uint64(counter) * np.uint64(0x9E3779B97F4A7C15)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(((bits >> np.uint64(32)) * np.uint64(below)) >> np.uint64(32))  # type: ignore[return-value]


def stream(rng: np.random.Generator) -> int:
    """A fresh seed for `draw`."""
    return int(rng.integers(2**63))
