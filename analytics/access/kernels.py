"""numba kernels of CRANE. A pair joins a place (category or POI) to a context (area or feature level)."""

from typing import Any

import numba
import numpy as np
from numba import types
from numba.extending import intrinsic

from analytics.embedding.simd import LANES, Emitter
from graphstore.arrays import FloatArray, IntArray

# Sums may be reordered, so that dot products vectorise; NaN and infinity keep their meaning.
REORDER = {"reassoc", "contract", "nsz", "arcp"}
BETAS, EPSILON = (0.6, 0.9), 1e-12
"""Adam's. Its memory is short, because every step sees all the walks."""


@numba.njit(cache=True)
def count_pairs(
    starts: IntArray, walks: IntArray, area: IntArray, alternative: IntArray, level_of: IntArray, contexts: int
) -> tuple[IntArray, IntArray, FloatArray, FloatArray]:
    """Positive and total weight of each pair, in CSR form. Place i lies on walks[starts[i] : starts[i + 1]].

    Pairs without weight fill each row up to a multiple of `LANES`.
    """
    treatments, places = alternative.shape[1], len(starts) - 1
    most = np.minimum((starts[1:] - starts[:-1]) * (1 + treatments) + contexts - len(level_of), contexts).sum()
    most += places * LANES
    indptr, indices = np.zeros(places + 1, np.int64), np.empty(most, np.uint32)
    positive, total = np.empty(most, np.float32), np.empty(most, np.float32)
    observed, countered = np.zeros(contexts, np.int32), np.zeros(contexts, np.int32)
    end = 0
    for place in range(places):
        for walk in walks[starts[place] : starts[place + 1]]:
            indices[end] = area[walk]
            end += observed[area[walk]] + countered[area[walk]] == 0
            observed[area[walk]] += 1
            for treatment in range(treatments):
                other = alternative[walk, treatment]
                indices[end] = other
                end += observed[other] + countered[other] == 0
                countered[other] += 1
                observed[level_of[area[walk], treatment]] += 1
                countered[level_of[other, treatment]] += 1
        for level in range(len(level_of), contexts):
            indices[end] = level
            end += observed[level] + countered[level] > 0
        for pair in range(indptr[place], end):
            context = indices[pair]
            positive[pair] = observed[context]
            total[pair] = observed[context] + countered[context] / (treatments if context < len(level_of) else 1)
            observed[context] = countered[context] = 0
        while end % LANES:
            indices[end] = positive[end] = total[end] = 0
            end += 1
        indptr[place + 1] = end
    return indptr, indices[:end], positive[:end], total[:end]


@intrinsic
def _add_block(
    _: Any, indices: Any, positive: Any, total: Any, at: Any, own: Any, own_sum: Any, others: Any, others_sum: Any
) -> Any:
    """Add the gradients of the `LANES` pairs from `at` on, of one place's vector with rows of `others`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        emit = Emitter(context, builder, signature, arguments)
        indices, positive, total, at, own, own_sum, others, others_sum = emit.arguments
        addresses = [builder.gep(indices.data, [builder.add(at, at.type(lane))]) for lane in range(LANES)]
        rows = [builder.zext(builder.load(address), at.type) for address in addresses]
        vectors, sums = ([emit.row(matrix, row) for row in rows] for matrix in (others, others_sum))
        expected = builder.fmul(emit.load(total.data, at), emit.sigmoid(emit.dots(others, own.data, vectors)))
        slopes = builder.fsub(expected, emit.load(positive.data, at))
        spread = emit.spread_each(slopes)
        with emit.columns(others) as (column, _):
            mine, gathered = emit.load(own.data, column), emit.load(own_sum.data, column)
            for slope, vector, their_sum in zip(spread, vectors, sums, strict=True):
                gathered = emit.multiply_add(slope, emit.load(vector, column), gathered)
                emit.store(their_sum, column, emit.multiply_add(slope, mine, emit.load(their_sum, column)))
            emit.store(own_sum.data, column, gathered)

    return types.void(indices, positive, total, types.intp, own, own_sum, others, others_sum), generate


@numba.njit(cache=True, parallel=True)
def pair_gradients(
    indptr: IntArray,
    indices: IntArray,
    positive: FloatArray,
    total: FloatArray,
    places: FloatArray,
    contexts: FloatArray,
    shards: IntArray,
    place_gradient: FloatArray,
    context_gradients: FloatArray,
) -> None:
    """Add the pairs' gradient to `place_gradient`, and write each shard's own sum into `context_gradients`.

    A pair's slope is total · σ(dot product) − positive. All matrices are float32 and a multiple of `LANES` wide.
    """
    for shard in numba.prange(len(shards) - 1):
        context_gradient = context_gradients[shard]
        context_gradient[:] = 0
        for place in range(shards[shard], shards[shard + 1]):
            own, own_sum = places[place], place_gradient[place]
            for at in range(indptr[place], indptr[place + 1], LANES):
                _add_block(indices, positive, total, at, own, own_sum, contexts, context_gradient)


@numba.njit(cache=True, parallel=True, fastmath=REORDER)
def pair_dots(indptr: IntArray, indices: IntArray, places: FloatArray, contexts: FloatArray) -> FloatArray:
    dots = np.empty(len(indices), np.float32)
    for place in numba.prange(len(places)):
        for pair in range(indptr[place], indptr[place + 1]):
            dot, context = np.float32(0), indices[pair]
            for k in range(places.shape[1]):
                dot += places[place, k] * contexts[context, k]
            dots[pair] = dot
    return dots


@numba.njit(cache=True, parallel=True, fastmath=REORDER)
def add_product(indptr: IntArray, indices: IntArray, weights: FloatArray, vectors: FloatArray, out: FloatArray) -> None:
    """out += sparse matrix @ vectors, on all threads, which SciPy's product is not."""
    for row in numba.prange(len(out)):
        for entry in range(indptr[row], indptr[row + 1]):
            column, weight = indices[entry], weights[entry]
            for k in range(out.shape[1]):
                out[row, k] += weight * vectors[column, k]


@numba.njit(cache=True, error_model="numpy")
def adam_step(step: int, rates: FloatArray, gradient: FloatArray, moments: FloatArray, vectors: FloatArray) -> None:
    """Step number `step`, from 1, with a rate for each row. Importing torch for it would outlast the training."""
    fading, fading_square = np.float32(1 - BETAS[0]), np.float32(1 - BETAS[1])
    unbias, unbias_square = np.float32(1 / (1 - BETAS[0] ** step)), np.float32(1 / (1 - BETAS[1] ** step))
    for row in range(len(vectors)):
        slope, mean, square, rate = gradient[row], moments[0, row], moments[1, row], rates[row] * unbias
        for k in range(len(slope)):
            mean[k] += fading * (slope[k] - mean[k])
            square[k] += fading_square * (slope[k] * slope[k] - square[k])
            vectors[row, k] -= rate * mean[k] / (np.sqrt(square[k] * unbias_square) + np.float32(EPSILON))
