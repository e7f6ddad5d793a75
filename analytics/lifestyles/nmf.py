"""Non-negative matrix factorisation under Kullback-Leibler loss: matrix ≈ weights @ behaviors."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.sparse import csr_array

from analytics.embedding.simd import LANES, aligned_zeros
from analytics.lifestyles import nmf_kernel
from graphstore.arrays import FloatArray

STEPS_PER_CHECK = 10
MAX_CHECKS = 200
MOMENTUM = 0.9
FIRST_FLOOR = 1e-3
TINY = 1e-10
EXACT_FIT = 1e-3
"""A loss per row under which progress is lost in float32 rounding."""
FIT_TOLERANCE = 1e-4
"""A fit ends once a round of steps lowers the loss by less than this share."""
PROJECTION_TOLERANCE = 1e-4
MAX_PROJECTION_STEPS = 1000


@dataclass(frozen=True)
class Factors:
    weights: FloatArray
    """Rows × behaviours."""
    behaviors: FloatArray
    """Behaviours × columns; each sums to one."""
    loss: float


def factorize(matrix: csr_array, k: int, rng: Generator, *, tolerance: float = FIT_TOLERANCE) -> Factors:
    """One fit of a float32 matrix, from a random start."""
    weights, basis = _random_start(matrix, k, rng)
    factors = weights, weights.copy(), basis, basis.copy()
    momentum, floor, loss = MOMENTUM, FIRST_FLOOR, np.inf
    for _ in range(MAX_CHECKS):
        nmf_kernel.descend(*_arrays(matrix), *factors, momentum, floor, STEPS_PER_CHECK, _blocks(k))
        before, loss = loss, _loss(matrix, weights, basis)
        progress = (before - loss) / max(loss, EXACT_FIT * matrix.shape[0])
        if abs(progress) <= tolerance:
            break
        if progress < 0:
            momentum /= 2
        # A high floor keeps every entry mobile, but costs a little loss: it sinks as the fit settles.
        floor = min(FIRST_FLOOR, abs(progress) / 10)
    return Factors(weights[:, :k], basis[:, :k].T, loss)


def factorize_repeatedly(
    matrix: csr_array, k: int, rng: Generator, *, restarts: int, threads: int = 1
) -> list[Factors]:
    """Independent fits, the best first. Each runs on one thread, so the number of threads cannot change the result."""
    with ThreadPoolExecutor(threads) as pool:
        return sorted(pool.map(lambda own: factorize(matrix, k, own), rng.spawn(restarts)), key=lambda fit: fit.loss)


def project(matrix: csr_array, behaviors: FloatArray) -> FloatArray:
    """The weights that fit each row of a float32 matrix best to fixed behaviours."""
    k, floored = len(behaviors), np.maximum(behaviors, TINY)
    mass, weights = floored.sum(axis=1), _padded(np.ones((matrix.shape[0], k), dtype=np.float32))
    basis, limits = _padded(floored.T / mass), (PROJECTION_TOLERANCE, MAX_PROJECTION_STEPS)
    nmf_kernel.project(*_arrays(matrix), weights, basis, *limits, _blocks(k))
    return weights[:, :k] / mass


def divergence(matrix: csr_array, weights: FloatArray, behaviors: FloatArray) -> float:
    """The Kullback-Leibler divergence of weights @ behaviors from a float32 matrix (Equation 2)."""
    return _loss(matrix, _padded(weights), _padded(behaviors.T))


def _loss(matrix: csr_array, weights: FloatArray, basis: FloatArray) -> float:
    fitted = nmf_kernel.reconstruct(matrix.indptr, matrix.indices, weights, basis, _blocks(basis.shape[1]))
    terms = matrix.data * (np.log(matrix.data / np.maximum(fitted, TINY)) - 1)
    return max(0.0, float(terms.sum(dtype=float) + weights.sum(axis=0, dtype=float) @ basis.sum(axis=0, dtype=float)))


def _random_start(matrix: csr_array, k: int, rng: Generator) -> tuple[FloatArray, FloatArray]:
    """Each behaviour starts halfway between one row and a noisy mean row."""
    mean = matrix.mean(axis=0) * rng.uniform(0.5, 1.5, (k, matrix.shape[1]))
    behaviors = matrix[rng.choice(matrix.shape[0], k, replace=k > matrix.shape[0])].toarray() + mean
    weights = np.repeat(matrix.sum(axis=1)[:, None] / k, k, axis=1)
    return _padded(weights), _padded(behaviors.T / behaviors.sum(axis=1))


def _arrays(matrix: csr_array) -> tuple[FloatArray, FloatArray, FloatArray]:
    return matrix.indptr, matrix.indices, matrix.data


def _blocks(k: int) -> nmf_kernel.Blocks:
    return (0,) * -(-k // LANES)


def _padded(factor: FloatArray) -> FloatArray:
    padded = aligned_zeros(*factor.shape)
    padded[:, : factor.shape[1]] = factor
    return padded
