"""Who trains which row where, worked out ahead so that threads never meet and their number changes no bit.

Training goes in rounds, in which each of `SHARDS` shards learns a few sentences. A row that one shard alone needs
in a round is trained in place. Any other is copied by each shard that needs it, and the copies are then merged.
A part is one shard of one round. Its entries are its pool of negatives, its tokens, and the same as contexts.
"""

from typing import NamedTuple

import numpy as np
from numba import njit, prange

from analytics.embedding.draws import draw
from graphstore.arrays import FloatArray, IntArray

SHARDS = 16
POOL = 32
"""Negative samples that the sentences of a part share."""
STIFFNESS = 4
"""How far a row has moved towards its optimum, per pair that touched it and unit of learning rate."""


class Task(NamedTuple):
    """Sentences, and what to learn from them."""

    tokens: IntArray
    offsets: IntArray
    """Where each sentence starts in `tokens`, and where the last one ends."""
    cuts: IntArray
    """The first sentence of each part, and the number of sentences."""
    rates: FloatArray
    """The learning rate of each round."""
    noise: IntArray
    """Nodes, each as often as it should be drawn as a negative."""
    context_shift: int
    """From a node's row to its row as a context."""
    window: int
    negatives: int
    headed: bool
    seed: int


class Plan(NamedTuple):
    first: IntArray
    """By part: its first entry. Its copies are listed from the same position."""
    spare: IntArray
    """By shard: the first of the spare rows that hold its copies."""
    seats: IntArray
    """By entry: the row that it is trained in."""
    copies: IntArray
    """By part: how many rows it copies."""
    origins: IntArray
    """By copy: the row copied, and the first shard that copies it."""
    blends: FloatArray
    """By copy: the weights of the row and of the copy when they are merged."""


@njit(cache=True)
def _list_rows(task: Task, part: int, plan: Plan) -> None:
    """Seat each entry of a part in its own row."""
    start, stop, first = task.offsets[task.cuts[part]], task.offsets[task.cuts[part + 1]], plan.first[part]
    for i in range(POOL):
        plan.seats[first + i] = task.noise[draw(~task.seed, first + i, len(task.noise))] + task.context_shift
    for i in range(stop - start):
        plan.seats[first + POOL + 2 * i] = task.tokens[start + i]
        plan.seats[first + POOL + 2 * i + 1] = task.tokens[start + i] + task.context_shift


@njit(cache=True)
def _users(turn: int, plan: Plan, number_of: IntArray) -> IntArray:
    """Number the rows of a round, and give for each: the row, and the first and last shard that needs it.

    `number_of` is right for a row if the result agrees, and so never needs clearing.
    """
    users, count = np.empty((plan.first[(turn + 1) * SHARDS] - plan.first[turn * SHARDS], 3), dtype=np.int32), 0
    for shard in range(SHARDS):
        for entry in range(plan.first[turn * SHARDS + shard], plan.first[turn * SHARDS + shard + 1]):
            row = plan.seats[entry]
            if number_of[row] >= count or users[number_of[row], 0] != row:
                number_of[row], users[count, 0], users[count, 1] = count, row, shard
                count += 1
            users[number_of[row], 2] = shard
    return users[:count]


@njit(cache=True)
def _seat_in_copies(task: Task, part: int, plan: Plan, number_of: IntArray, users: IntArray, latest: IntArray) -> None:
    """Move a part's entries of shared rows to copies, and leave in `blends` how many pairs touch each copy."""
    first, stop, count = plan.first[part], plan.first[part + 1], 0
    tokens = (stop - first - POOL) // 2
    contexts = min(task.window + 1, tokens / max(task.cuts[part + 1] - task.cuts[part], 1))
    for entry in range(first, stop):
        row = plan.seats[entry]
        number = number_of[row]
        if users[number, 1] == users[number, 2]:
            continue
        if latest[number] < first:
            copy = latest[number] = first + count
            plan.origins[copy, 0], plan.origins[copy, 1], plan.blends[copy, 0] = row, users[number, 1], 0
            count += 1
        plan.blends[latest[number], 0] += contexts * (tokens / POOL if entry < first + POOL else 1)
        plan.seats[entry] = plan.spare[part % SHARDS] + latest[number] - first
    plan.copies[part] = count


@njit(cache=True)
def _weigh_copies(turn: int, rate: float, plan: Plan, number_of: IntArray, rows: int) -> None:
    """Set the weights that add the shards' changes to a row.

    Changes to a row that was hardly trained are summed. Those to a hub, which each shard has already moved most of
    the way, are averaged: their sum would overshoot and diverge.
    """
    strain, progress, copies = np.full(rows, 1e-12), np.full(rows, 1e-12), np.zeros(rows)
    for part in range(turn * SHARDS, (turn + 1) * SHARDS):
        for copy in range(plan.first[part], plan.first[part] + plan.copies[part]):
            number, z = number_of[plan.origins[copy, 0]], STIFFNESS * rate * plan.blends[copy, 0]
            strain[number] += z
            progress[number] += z / (1 + z)
            copies[number] += 1
    for part in range(turn * SHARDS, (turn + 1) * SHARDS):
        for copy in range(plan.first[part], plan.first[part] + plan.copies[part]):
            number = number_of[plan.origins[copy, 0]]
            scale = strain[number] / ((1 + strain[number]) * progress[number])
            plan.blends[copy, 0] = 1 - scale * copies[number] if plan.origins[copy, 1] == part % SHARDS else 1
            plan.blends[copy, 1] = scale


@njit(cache=True)
def _plan_round(task: Task, turn: int, plan: Plan, number_of: IntArray) -> None:
    for part in range(turn * SHARDS, (turn + 1) * SHARDS):
        _list_rows(task, part, plan)
    users = _users(turn, plan, number_of)
    latest = np.full(len(users), -1, dtype=np.int32)
    for part in range(turn * SHARDS, (turn + 1) * SHARDS):
        _seat_in_copies(task, part, plan, number_of, users, latest)
    _weigh_copies(turn, task.rates[turn], plan, number_of, len(users))


@njit(cache=True, parallel=True)
def fill_plan(task: Task, plan: Plan, number_of: IntArray) -> None:
    """Complete a plan that has its `first` and `spare`. `number_of` is scratch space, workers × rows."""
    workers, rounds = len(number_of), len(task.rates)
    for worker in prange(workers):
        for turn in range(rounds * worker // workers, rounds * (worker + 1) // workers):
            _plan_round(task, turn, plan, number_of[worker])
