"""Skip-gram with negative sampling (Mikolov et al. 2013) over sentences of nodes that arrive in chunks."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numba
import numpy as np

from analytics.embedding.draws import stream
from analytics.embedding.plan_kernel import POOL, SHARDS, Plan, Task, fill_plan
from analytics.embedding.simd import aligned_zeros
from analytics.embedding.skipgram_kernel import train
from graphstore.arrays import FloatArray, IntArray, bounds_of

SHARD_TOKENS = 40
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
        return cls(rows[kept], bounds_of(kept.sum(axis=1)))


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


def noise_table(frequency: FloatArray | IntArray) -> IntArray:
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
    """The vectors of `nodes` nodes while they are trained, on sentences of at most `longest` tokens."""

    def __init__(self, nodes: int, dimensions: int, longest: int, rng: np.random.Generator) -> None:
        self._nodes, self._longest, self._rng = nodes, longest, rng
        capacity, workers = POOL + 2 * (SHARD_TOKENS + 2 * longest), min(numba.get_num_threads(), SHARDS)
        # One matrix holds the nodes, the same as contexts, and each shard's copies.
        self._matrix = aligned_zeros(2 * nodes + SHARDS * capacity, dimensions)
        self._spare = 2 * nodes + capacity * np.arange(SHARDS)
        self._number_of = np.zeros((workers, 2 * nodes), dtype=np.int32)
        self._scratch = np.zeros((workers, 2 * (SHARDS + 1) * capacity), dtype=np.int32)
        self.vectors = self._matrix[:nodes, :dimensions]
        self.vectors[:] = (rng.random((nodes, dimensions), dtype=np.float32) - 0.5) * (2 / dimensions)

    def learn(self, sentences: Sentences, objective: Objective, done: tuple[float, float]) -> None:
        """Train on a chunk. The rate falls to zero as `done`, the share of all training, rises to one."""
        if np.diff(sentences.offsets).max() > self._longest:
            raise ValueError(f"A sentence is longer than the {self._longest} tokens that there is room for")
        task = self._task(sentences, objective, done)
        train(self._matrix, task, self._plan(task), self._scratch)

    def _task(self, sentences: Sentences, objective: Objective, done: tuple[float, float]) -> Task:
        tokens, offsets = sentences.tokens.astype(np.int32, copy=False), sentences.offsets
        stride = max(SHARD_TOKENS, len(tokens) // (len(offsets) - 1))
        rounds = -(-len(tokens) // (SHARDS * stride))
        return Task(
            tokens,
            offsets,
            cuts=np.searchsorted(offsets, np.minimum(np.arange(rounds * SHARDS + 1) * stride, len(tokens))),
            rates=(objective.rate * (1 - np.linspace(*done, rounds, endpoint=False))).astype(np.float32),
            noise=objective.noise,
            context_shift=0 if objective.tied else self._nodes,
            window=objective.window,
            negatives=objective.negatives,
            headed=objective.headed,
            seed=stream(self._rng),
        )

    def _plan(self, task: Task) -> Plan:
        first = 2 * task.offsets[task.cuts] + POOL * np.arange(len(task.cuts))
        plan = Plan(
            first,
            self._spare,
            seats=np.empty(first[-1], dtype=np.int32),
            copies=np.empty(len(first) - 1, dtype=np.int32),
            origins=np.empty((first[-1], 2), dtype=np.int32),
            blends=np.empty((first[-1], 2), dtype=np.float32),
        )
        fill_plan(task, plan, self._number_of)
        return plan


def unit_length(vectors: FloatArray) -> FloatArray:
    """Each row scaled to length one; a row of zeros stays."""
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return vectors / np.where(lengths > 0, lengths, 1)
