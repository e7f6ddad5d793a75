"""Multiplicative updates for Kullback-Leibler NMF, with momentum, over the non-zero entries only.

The matrix comes as CSR arrays. `weights` is rows × behaviours and `basis` is columns × behaviours, both float32 and
padded with zeros to whole blocks. Each behaviour sums to one, which lets one pass update both factors.
"""

from typing import Any

import numpy as np
from numba import njit

from analytics.lifestyles.lanes import at_least, largest, load, spread, store, total
from graphstore.arrays import FloatArray, IntArray

BASIS_TO_WEIGHT_FLOOR = 1e-3
PROJECTION_FLOOR = 1e-6
STEEPEST_FALL = 0.8
MOMENTUM_DELAY = 3

Blocks = tuple[int, ...]
kernel = njit(cache=True, nogil=True, error_model="numpy")


@kernel
def _look_ahead(new: Any, old: Any, momentum: float, floor: Any) -> Any:
    """A multiplicative update is slow to revive a tiny number, so nothing falls fast or under the floor."""
    return at_least(at_least(new + (new - old) * momentum, new * STEEPEST_FALL), floor)


@kernel
def _entries(indptr: IntArray, row: int) -> range:
    """Unsigned, so that numba does not test each position for counting from the end."""
    return range(np.uint64(indptr[row]), np.uint64(indptr[row + 1]))


@kernel
def descend(
    indptr: IntArray,
    indices: IntArray,
    values: FloatArray,
    weights: FloatArray,
    weights_ahead: FloatArray,
    basis: FloatArray,
    basis_ahead: FloatArray,
    momentum: float,
    floor: float,
    steps: int,
    blocks: Blocks,
) -> None:
    """Take `steps` updates in place. Gradients are taken at the `_ahead` copies, which momentum carries forward."""
    basis_pull = np.empty_like(basis)
    for _ in range(steps):
        basis_pull[:] = 0
        for row in range(len(weights)):
            mix = load(weights_ahead, row, blocks)
            pull = spread(0, mix)
            for at in _entries(indptr, row):
                column = indices[at]
                parts = load(basis_ahead, column, blocks)
                ratio = values[at] / total(mix * parts)
                pull = pull + parts * ratio
                store(basis_pull, column, load(basis_pull, column, blocks) + mix * ratio)
            new = mix * pull
            store(weights_ahead, row, _look_ahead(new, load(weights, row, blocks), momentum, floor * total(new)))
            store(weights, row, new)
        _move_basis(basis, basis_ahead, basis_pull, momentum, floor * BASIS_TO_WEIGHT_FLOOR, blocks)


@kernel
def _move_basis(
    basis: FloatArray, ahead: FloatArray, pull: FloatArray, momentum: float, floor: float, blocks: Blocks
) -> None:
    for column in range(len(basis)):
        store(pull, column, load(pull, column, blocks) * load(ahead, column, blocks))
    # Zero in the padding, which must not grow into further behaviours.
    floors = _normalize(pull, blocks) * floor
    for column in range(len(basis)):
        new = load(pull, column, blocks)
        store(ahead, column, _look_ahead(new, load(basis, column, blocks), momentum, floors))
        store(basis, column, new)
    _normalize(ahead, blocks)


@kernel
def _normalize(basis: FloatArray, blocks: Blocks) -> Any:
    """Scale each behaviour to sum to one, and return the new sums."""
    sums = load(basis, 0, blocks)
    for column in range(1, len(basis)):
        sums = sums + load(basis, column, blocks)
    divisor = at_least(sums, 1e-30)
    for column in range(len(basis)):
        store(basis, column, load(basis, column, blocks) / divisor)
    return sums / divisor


@kernel
def reconstruct(
    indptr: IntArray, indices: IntArray, weights: FloatArray, basis: FloatArray, blocks: Blocks
) -> FloatArray:
    """The product of the factors at the non-zero entries."""
    fitted = np.empty(len(indices), dtype=np.float32)
    for row in range(len(weights)):
        mix = load(weights, row, blocks)
        for at in _entries(indptr, row):
            fitted[at] = total(mix * load(basis, indices[at], blocks))
    return fitted


@kernel
def project(
    indptr: IntArray,
    indices: IntArray,
    values: FloatArray,
    weights: FloatArray,
    basis: FloatArray,
    tolerance: float,
    max_steps: int,
    blocks: Blocks,
) -> None:
    """Solve each row for a fixed basis, in place.

    The largest pull bounds what is left to gain, so a row stops within `tolerance` × its sum of its least loss.
    """
    for row in range(len(weights)):
        old = ahead = new = load(weights, row, blocks)
        streak = 0
        for _ in range(max_steps):
            pull = spread(0, ahead)
            for at in _entries(indptr, row):
                parts = load(basis, indices[at], blocks)
                pull = pull + parts * (values[at] / total(ahead * parts))
            new = ahead * pull
            mass = total(new)
            if largest(pull) * total(ahead) <= mass * (1 + tolerance):
                break
            # Momentum builds up for as long as the steps go downhill.
            streak = streak + 1 if total((pull * total(ahead) - mass) * (new - old)) > 0 else 0
            ahead = _look_ahead(new, old, streak / (streak + MOMENTUM_DELAY), PROJECTION_FLOOR * mass)
            old = new
        store(weights, row, new)
