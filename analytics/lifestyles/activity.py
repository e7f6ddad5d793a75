"""From visits to activity vectors: shares by category, by time of day, and by weekday or weekend."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from analytics.lifestyles.activity_kernel import share_rows
from analytics.lifestyles.parameters import LifestyleParameters
from graphstore.arrays import BoolArray, FloatArray, IntArray

TIMES = ("morning", "afternoon", "night", "weekday", "weekend")
_PART_OF_DAY = np.repeat([2, 0, 1, 2], [5, 7, 6, 6])
_PART_OF_WEEK = np.repeat([3, 4], [5, 2])
_TIMES_OF_HOUR = np.eye(5)[np.tile(_PART_OF_DAY, 7)] + np.eye(5)[np.repeat(_PART_OF_WEEK, 24)]
"""Hour of the week from Monday 00:00 × TIMES."""
_EPOCH_HOUR_OF_WEEK = 3 * 24


@dataclass(frozen=True)
class Activity:
    """What one city's people did, counting only the visits that pass the filters."""

    categories: pd.Index
    by_category: csr_array
    """Visits, people × categories."""
    by_time: FloatArray
    """Visits, people × TIMES."""
    minutes: csr_array
    """People × locations. A visit of unknown length weighs one."""
    eligible: BoolArray
    people_left_out: dict[str, int]
    visits_left_out: dict[str, int]

    @property
    def visits(self) -> FloatArray:
        return self.by_category.sum(axis=1)

    @property
    def timed(self) -> BoolArray:
        return self.by_time.sum(axis=1) > 0

    def vectors(self, categories: pd.Index, rows: IntArray, *, times: bool) -> csr_array:
        """Some people's activity vectors, as float32. Each of the three kinds of share sums to one.

        This city need not have all of `categories`.
        """
        counts, by_time = self.by_category, self.by_time[rows, : len(TIMES) * times]
        time_shares = by_time / by_time[:, :3].sum(axis=1, keepdims=True)
        room = (counts.indptr[rows + 1] - counts.indptr[rows]).sum() + by_time.size
        indptr, indices = np.zeros(len(rows) + 1, np.int32), np.empty(room, np.int32)
        shares, column_of = np.empty(room, np.float32), categories.get_indexer(self.categories)
        source = counts.indptr, counts.indices, counts.data
        share_rows(*source, rows, column_of, time_shares, len(categories), indptr, indices, shares)
        return csr_array((shares, indices, indptr), shape=(len(rows), len(categories) + by_time.shape[1]))

    def within(self, categories: pd.Index) -> Self:
        """Without the people who never visit any of `categories`."""
        visited = self.by_category @ self.categories.isin(categories).astype(float) > 0
        eligible, left_out = _sift({"no visit to a category of the model": ~visited}, self.eligible)
        return replace(self, eligible=eligible, people_left_out=self.people_left_out | left_out)


def tally_activity(
    visits: pd.DataFrame,
    category: pd.Series,
    local_time: pd.DatetimeIndex,
    in_period: BoolArray,
    p: LifestyleParameters,
) -> Activity:
    """Apply the paper's filters. `category` is by location, and missing for all but points of interest."""
    kind, categories = pd.factorize(category, sort=True)
    kind = kind.astype(np.int32)
    person, place = visits["user"].cat.codes.to_numpy(), visits["place"].cat.codes.to_numpy()
    minutes, count = visits["duration"].to_numpy(), visits["count"].to_numpy(dtype=float)
    faults = {
        "outside the period": ~in_period,
        "not at a point of interest": (kind < 0)[place],
        f"shorter than {p.min_minutes:g} minutes": minutes < p.min_minutes,
        f"longer than {p.max_minutes:g} minutes": minutes > p.max_minutes,
    }
    kept, visits_left_out = _sift(faults, np.ones(len(visits), dtype=bool), count)
    person, place, minutes, count = person[kept], place[kept], minutes[kept], count[kept]
    people = len(visits["user"].cat.categories)
    by_category = csr_array((count, (person, kind[place])), shape=(people, len(categories)))
    shortfalls = {
        f"fewer than {p.min_visits} visits": by_category.sum(axis=1) < p.min_visits,
        f"fewer than {p.min_categories} categories": np.diff(by_category.indptr) < p.min_categories,
    }
    eligible, people_left_out = _sift(shortfalls, np.ones(people, dtype=bool))
    return Activity(
        categories=categories,
        by_category=by_category,
        by_time=_count_by_time(person, local_time[kept], people),
        minutes=csr_array((np.where(np.isnan(minutes), count, minutes), (person, place)), shape=(people, len(kind))),
        eligible=eligible,
        people_left_out=people_left_out,
        visits_left_out=visits_left_out,
    )


def most_visited(activities: Sequence[Activity], count: int) -> pd.Index:
    """The categories that the eligible people of all cities visit most; equals go by name."""
    totals = pd.concat(pd.Series(each.eligible @ each.by_category, each.categories) for each in activities)
    totals = totals.groupby(level=0).sum()
    return totals[totals > 0].sort_values(ascending=False, kind="stable").index[:count]


def _sift(
    faults: dict[str, BoolArray], kept: BoolArray, size: FloatArray | None = None
) -> tuple[BoolArray, dict[str, int]]:
    """What is left of `kept`, and how much went for each reason; the first reason counts."""
    left_out = {}
    for reason, faulty in faults.items():
        if (going := faulty & kept).any():
            left_out[reason] = int(going.sum() if size is None else size[going].sum())
            kept = kept & ~faulty
    return kept, left_out


def _count_by_time(person: IntArray, local_time: pd.DatetimeIndex, people: int) -> FloatArray:
    timed = local_time.notna()
    hour = (local_time.to_numpy()[timed].astype("datetime64[h]").astype(np.int64) + _EPOCH_HOUR_OF_WEEK) % (7 * 24)
    slots, slot = np.unique(_TIMES_OF_HOUR, axis=0, return_inverse=True)
    cell = person[timed].astype(np.int64) * len(slots) + slot[hour]
    return np.bincount(cell, minlength=people * len(slots)).reshape(people, len(slots)) @ slots
