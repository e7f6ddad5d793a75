"""Skip-gram with negative sampling (Mikolov et al. 2013) over sentences of nodes that arrive in chunks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from analytics.embedding.draws import stream
from analytics.embedding.simd import CACHE_LINE_BYTES, LANES
from analytics.embedding.skipgram_kernel import POOL, SHARDS, Buffers, Task, train_rounds
from graphstore.arrays import FloatArray, IntArray
import os
SHARD_TOKENS = int(os.environ.get("ST", 40))
"""What a shard learns between two merges. More costs quality."""
CHUNK_TOKENS = 2**19
"""What is held in memory at a time."""
LEARNING_RATE = 0.025


@dataclass(frozen=True)
class Sentences:
    tokens: IntArray
    offsets: IntArray
    """Where each sentence starts in `tokens`, and where the last one ends."""

    @classmethod
    def of(cls, rows: IntArray) -> Self:
        """One sentence per row, without its negative entries."""
        kept = rows >= 0
        return cls(rows[kept], np.concatenate([[0], np.cumsum(kept.sum(axis=1))]))


@dataclass(frozen=True)
class Objective:
    noise: IntArray
    """From `noise_table`."""
    window: int
    negatives: int
    rate: float = LEARNING_RATE
    tied: bool = False
    """A node has the same vector as a context."""
    headed: bool = False
    """The first token of a sentence predicts all the others, and is no context of theirs."""


def noise_table(frequency: FloatArray) -> IntArray:
    """Nodes, repeated in proportion to their frequency to the power ¾."""
    cumulative = np.cumsum(frequency.astype(np.float64) ** 0.75)
    size = max(4096, 8 * len(frequency))
    return np.searchsorted(cumulative, (np.arange(size) + 0.5) / size * cumulative[-1]).astype(np.int32)


def shuffled_passes(
    items: IntArray, passes: int, size: int, rng: np.random.Generator
) -> Iterator[tuple[IntArray, tuple[float, float]]]:
    """Every item `passes` times, in chunks of at most `size`, each with the share done before and after it."""
    together, done, total = max(1, size // len(items)), 0, passes * len(items)
    for first in range(0, passes, together):
        order = rng.permuted(np.tile(items, (min(together, passes - first), 1)), axis=1).ravel()
        for chunk in np.array_split(order, -(-len(order) // size)):
            yield chunk, (done / total, (done + len(chunk)) / total)
            done += len(chunk)


class SkipGram:
    """The vectors of `nodes` nodes while they are trained."""

    def __init__(self, nodes: int, dimensions: int, rng: np.random.Generator) -> None:
        self._nodes, self._rng = nodes, rng
        self._matrix = _aligned_zeros(2 * nodes, -(-dimensions // LANES) * LANES)
        self._slot_of = np.zeros((min(numba.get_num_threads(), SHARDS), 2 * nodes), dtype=np.int32)
        self.vectors = self._matrix[:nodes, :dimensions]
        self.vectors[:] = (rng.random((nodes, dimensions), dtype=np.float32) - 0.5) * (2 / dimensions)

    def learn(self, sentences: Sentences, objective: Objective, done: tuple[float, float]) -> None:
        """Train on a chunk. The rate falls to zero as `done`, the share of all training, rises to one."""
        tokens, offsets = sentences.tokens.astype(np.int32, copy=False), sentences.offsets
        stride = max(SHARD_TOKENS, len(tokens) // (len(offsets) - 1))
        rounds = -(-len(tokens) // (SHARDS * stride))
        cuts = np.searchsorted(offsets, np.minimum(np.arange(rounds * SHARDS + 1) * stride, len(tokens)))
        shift, seed = 0 if objective.tied else self._nodes, stream(self._rng)
        task = Task(
            tokens, offsets, cuts, objective.noise, shift, objective.window, objective.negatives, objective.headed, seed
        )
        rates = (objective.rate * (1 - np.linspace(*done, rounds, endpoint=False))).astype(np.float32)
        longest = int(np.diff(offsets[cuts]).max(initial=0))
        train_rounds(self._matrix, task, rates, self._buffers(2 * longest + max(POOL, objective.negatives + LANES)))

    def _buffers(self, capacity: int) -> Buffers:
        slots, workers = SHARDS * capacity, len(self._slot_of)
        return Buffers(
            copies=_aligned_zeros(slots, self._matrix.shape[1]),
            rows=np.zeros(slots, dtype=np.int32),
            strain=np.zeros(slots, dtype=np.float32),
            ends=np.zeros(SHARDS, dtype=np.int64),
            slot_of=self._slot_of,
            slots=np.zeros((workers, 5, slots + 1), dtype=np.int32),
            sums=np.zeros((workers, slots, 3), dtype=np.float32),
        )


def unit_length(vectors: FloatArray) -> FloatArray:
    """Each row scaled to length one; a row of zeros stays."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)


def _aligned_zeros(rows: int, width: int) -> FloatArray:
    spare = np.zeros(rows * width + CACHE_LINE_BYTES // 4, dtype=np.float32)
    start = -spare.ctypes.data % CACHE_LINE_BYTES // 4
    return spare[start : start + rows * width].reshape(rows, width)
