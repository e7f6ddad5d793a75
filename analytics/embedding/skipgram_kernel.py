"""Skip-gram with negative sampling, in parallel, with the same bits at any number of threads.

Work goes in rounds. In a round each of `SHARDS` shards copies the rows that its few sentences need into a buffer of
its own and trains there. Then the copies of each row are merged, in the order of the shards, by the row's one owner.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, prange

from analytics.embedding.draws import draw
from analytics.embedding.simd import LANES, blend_row, copy_row, descend, prefetch_row
from graphstore.arrays import FloatArray, IntArray

SHARDS = 16
import os
POOL = int(os.environ.get("POOL", 32))
"""Negative samples that the sentences of a shard share."""


class Task(NamedTuple):
    """Sentences, and what to learn from them."""

    tokens: IntArray
    offsets: IntArray
    """Where each sentence starts in `tokens`, and where the last one ends."""
    cuts: IntArray
    """The first sentence of each shard of each round, and the number of sentences."""
    noise: IntArray
    """Nodes, each as often as it should be drawn as a negative."""
    context_shift: int
    """From a node's row to its row as a context."""
    window: int
    negatives: int
    headed: bool
    seed: int


class Buffers(NamedTuple):
    """Scratch space. Shard `s` has the slots from `s * capacity` on, and each holds a copy of one row."""

    copies: FloatArray
    rows: IntArray
    """The row that each slot holds."""
    strain: FloatArray
    """The sum of the learning rates that each slot was trained with."""
    ends: IntArray
    """By shard: the end of its slots in use."""
    slot_of: IntArray
    """By worker and row: its slot, if `rows` agrees. It never needs clearing."""
    slots: IntArray
    """By worker: slots of the shard's tokens, of the same as contexts, of the pool, and of one token's targets."""
    sums: FloatArray
    """By worker and first slot of a row: what `_merge` adds up over the row's copies."""


# Without numba's runtime (_nrt) a kernel cannot allocate, and so does not count references to arrays at each call.
_kernel = njit(cache=True, error_model="numpy", _nrt=False)
_inlined = njit(cache=True, error_model="numpy", _nrt=False, forceinline=True)


@_inlined
def _slot(row: int, shard: int, first: int, end: int, slot_of: IntArray, buffers: Buffers) -> tuple[int, int]:
    """The shard's slot for a row, and the new end of its slots."""
    slot = slot_of[row]
    if first <= slot < end and buffers.rows[slot] == row:
        return slot, end
    slot_of[row], buffers.rows[end], buffers.strain[end] = end, row, 0
    return end, end + 1


@_kernel
def _gather(vectors: FloatArray, task: Task, part: int, worker: int, buffers: Buffers) -> None:
    """Copy the rows that a shard needs into its slots."""
    shard, slot_of, slots = part % SHARDS, buffers.slot_of[worker], buffers.slots[worker]
    first = end = shard * (len(buffers.rows) // SHARDS)
    start, stop = task.offsets[task.cuts[part]], task.offsets[task.cuts[part + 1]]
    for i in range(POOL):
        slots[2, i] = task.noise[draw(~task.seed, part * POOL + i, len(task.noise))]
    for i in range(POOL):
        slots[2, i], end = _slot(slots[2, i] + task.context_shift, shard, first, end, slot_of, buffers)
    for i in range(stop - start):
        slots[0, i], end = _slot(task.tokens[start + i], shard, first, end, slot_of, buffers)
        slots[1, i], end = _slot(task.tokens[start + i] + task.context_shift, shard, first, end, slot_of, buffers)
    buffers.ends[shard] = end
    for slot in range(first, end):
        prefetch_row(vectors, buffers.rows[min(slot + 4, end - 1)])
        copy_row(buffers.copies, slot, vectors, buffers.rows[slot])


@_inlined
def _learn(own: int, positives: int, at: int, task: Task, rate: float, slots: IntArray, buffers: Buffers) -> None:
    """Train one slot against the contexts at the front of its targets, and against negatives from the pool.

    The contexts share their negatives, which weigh as much together as `task.negatives` for each context would.
    """
    total = (positives + min(max(positives, task.negatives), positives * task.negatives) + LANES - 1) // LANES * LANES
    push = np.float32(rate * task.negatives * positives / max(total - positives, 1))
    targets = slots[3]
    for i in range(positives):
        buffers.strain[targets[i]] += rate
    for i in range(positives, total):
        targets[i] = slots[2, (at + i) % POOL]
        buffers.strain[targets[i]] += push
    buffers.strain[own] += rate * positives * (1 + task.negatives)
    for block in range(0, total, LANES):
        descend(buffers.copies, own, targets, block, positives, rate, push)


@_kernel
def _train_shard(task: Task, part: int, rate: float, worker: int, buffers: Buffers) -> None:
    slots, origin = buffers.slots[worker], task.offsets[task.cuts[part]]
    for sentence in range(task.cuts[part], task.cuts[part + 1]):
        start, stop = task.offsets[sentence] - origin, task.offsets[sentence + 1] - origin
        body = start + task.headed
        for centre in range(start, stop):
            chance = draw(task.seed, origin + centre, task.window * POOL)
            reach = stop - start if centre < body else 1 + chance // POOL
            positives = 0
            for other in range(max(body, centre - reach), min(stop, centre + reach + 1)):
                slots[3, positives] = slots[1, other]
                positives += other != centre
            _learn(slots[0, centre], positives, chance, task, rate, slots, buffers)


@_kernel
def _merge(vectors: FloatArray, worker: int, workers: int, buffers: Buffers) -> None:
    """Add the shards' changes to the rows that this worker owns.

    Changes to a row that was hardly trained are summed. Those to a hub, which each shard has already moved most of
    the way, are averaged: their sum would overshoot and diverge.
    """
    slot_of, sums, mine = buffers.slot_of[worker], buffers.sums[worker], buffers.slots[worker, 4]
    capacity, count = len(buffers.rows) // SHARDS, 0
    for shard in range(SHARDS):
        for slot in range(shard * capacity, buffers.ends[shard]):
            mine[count] = slot
            count += ((buffers.rows[slot] * 40503 & 0xFFFF) * workers) >> 16 == worker
    for i in range(count):
        row, z = buffers.rows[mine[i]], np.float32(2) * buffers.strain[mine[i]] + np.float32(1e-9)
        first = slot_of[row]
        if first >= i or buffers.rows[mine[first]] != row:
            slot_of[row] = first = i
            sums[i, 0] = sums[i, 1] = sums[i, 2] = 0
        sums[first, 0] += z
        sums[first, 1] += z / (np.float32(1) + z)
        sums[first, 2] += 1
    for i in range(count):
        row = buffers.rows[mine[i]]
        first = slot_of[row]
        ahead = mine[min(i + 4, count - 1)]
        prefetch_row(buffers.copies, ahead)
        prefetch_row(vectors, buffers.rows[ahead])
        scale = sums[first, 0] / (np.float32(1) + sums[first, 0]) / sums[first, 1]
        blend_row(vectors, row, 1 - scale * sums[first, 2] if first == i else 1, buffers.copies, mine[i], scale)


@njit(cache=True, parallel=True)
def train_rounds(vectors: FloatArray, task: Task, rates: FloatArray, buffers: Buffers) -> None:
    """Train `vectors` in place, one round at each of `rates`."""
    workers = len(buffers.slot_of)
    for turn in range(len(rates)):
        for worker in prange(workers):
            for part in range(turn * SHARDS + worker, (turn + 1) * SHARDS, workers):
                _gather(vectors, task, part, np.int64(worker), buffers)
                _train_shard(task, part, rates[turn], np.int64(worker), buffers)
        for worker in prange(workers):
            _merge(vectors, np.int64(worker), workers, buffers)
