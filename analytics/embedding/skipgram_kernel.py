"""Skip-gram with negative sampling, carried out as `plan_kernel` lays it out."""

import numpy as np
from numba import njit, prange

from analytics.embedding.draws import draw
from analytics.embedding.plan_kernel import POOL, SHARDS, Plan, Task
from analytics.embedding.simd import LANES, blend_row, copy_row, descend, prefetch_row
from graphstore.arrays import FloatArray, IntArray

AHEAD = 4
"""How many rows early a loop over copies asks for them."""

# Without numba's runtime (_nrt) a kernel cannot allocate, and so does not count references to arrays at each call.
_kernel = njit(cache=True, error_model="numpy", _nrt=False)


@_kernel
def _copy_shared_rows(matrix: FloatArray, plan: Plan, part: int) -> None:
    first, count = plan.first[part], plan.copies[part]
    for i in range(count):
        prefetch_row(matrix, plan.origins[first + min(i + AHEAD, count - 1), 0], False)
        copy_row(matrix, plan.spare[part % SHARDS] + i, plan.origins[first + i, 0])


@_kernel
def _train_part(matrix: FloatArray, task: Task, plan: Plan, part: int, following: int, targets: IntArray) -> None:
    """Train each token against its contexts and against negatives from the pool.

    A token's contexts share their negatives, which weigh as much together as `task.negatives` for each would.
    Meanwhile the rows of the `following` part are fetched.
    """
    rate, pool, origin = task.rates[part // SHARDS], plan.first[part], task.offsets[task.cuts[part]]
    fetched, last = plan.first[following], plan.first[following + 1] - 1
    for sentence in range(task.cuts[part], task.cuts[part + 1]):
        start, stop = task.offsets[sentence] - origin, task.offsets[sentence + 1] - origin
        body = start + task.headed
        for centre in range(start, stop):
            chance = draw(task.seed, origin + centre, task.window * POOL)
            reach, positives = stop - start if centre < body else 1 + chance // POOL, 0
            for other in range(max(body, centre - reach), min(stop, centre + reach + 1)):
                targets[positives] = plan.seats[pool + POOL + 2 * other + 1]
                positives += other != centre
            due = positives * task.negatives
            total = (positives + min(max(positives, task.negatives), due) + LANES - 1) // LANES * LANES
            for i in range(positives, total):
                targets[i] = plan.seats[pool + (chance + i) % POOL]
            own, push = plan.seats[pool + POOL + 2 * centre], rate * due / max(total - positives, 1)
            for block in range(0, total, LANES):
                prefetch_row(matrix, plan.seats[min(fetched, last)], True)
                fetched += 1
                descend(matrix, own, targets, block, positives, rate, push)
            prefetch_row(matrix, plan.seats[min(fetched, last)], True)
            fetched += 1
            if centre < plan.copies[following]:
                prefetch_row(matrix, plan.origins[plan.first[following] + centre, 0], False)


@_kernel
def _merge(matrix: FloatArray, plan: Plan, turn: int, worker: int, workers: int, mine: IntArray) -> None:
    """Merge the rows that this worker was first to copy, in the order of the shards."""
    count = 0
    for shard in range(SHARDS):
        first = plan.first[turn * SHARDS + shard]
        for i in range(plan.copies[turn * SHARDS + shard]):
            mine[2 * count], mine[2 * count + 1] = first + i, plan.spare[shard] + i
            count += plan.origins[first + i, 1] % workers == worker
    for i in range(count):
        copy, seat = mine[2 * i], mine[2 * i + 1]
        soon = 2 * min(i + AHEAD, count - 1)
        prefetch_row(matrix, plan.origins[mine[soon], 0], True)
        prefetch_row(matrix, mine[soon + 1], False)
        blend_row(matrix, plan.origins[copy, 0], plan.blends[copy, 0], seat, plan.blends[copy, 1])


@njit(cache=True, parallel=True)
def train(matrix: FloatArray, task: Task, plan: Plan, scratch: IntArray) -> None:
    """Train `matrix` in place. `scratch` has a row for each worker."""
    workers, last = len(scratch), len(plan.copies) - 1
    for turn in range(len(task.rates)):
        for worker in prange(workers):
            for part in range(turn * SHARDS + worker, (turn + 1) * SHARDS, workers):
                following = part + workers if part + workers < (turn + 1) * SHARDS else (turn + 1) * SHARDS + worker
                _copy_shared_rows(matrix, plan, part)
                _train_part(matrix, task, plan, part, min(following, last), scratch[worker])
        for worker in prange(workers):
            _merge(matrix, plan, turn, np.int64(worker), workers, scratch[worker])
