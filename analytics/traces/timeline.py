"""Fitting new stays around the visits that the graph holds already, so that no time is counted twice."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from graphstore.arrays import IntArray, stretches

SECONDS_PER_PERSON = 1 << 40
"""Everyone's times lie on one axis, this far apart, so that one sorted search serves them all."""


@dataclass(frozen=True)
class Timeline:
    """Earlier visits in order of person and time, between two visits of nobody's at either end of the axis."""

    people: pd.Index
    start: IntArray
    end: IntArray
    """The latest end so far, as visits from other sources may overlap."""
    place: pd.Series

    @classmethod
    def of(cls, earlier: pd.DataFrame, people: pd.Index) -> Self:
        """From visits (user, place, start, end) of these people."""
        offset = people.get_indexer(earlier["user"]) * SECONDS_PER_PERSON
        start, end = earlier["start"].to_numpy() + offset, earlier["end"].to_numpy() + offset
        order = np.lexsort((end, start))
        before, after = -SECONDS_PER_PERSON, len(people) * SECONDS_PER_PERSON
        place = earlier["place"].iloc[order].reset_index(drop=True).reindex(range(-1, len(order) + 1))
        end = np.maximum.accumulate(np.r_[before, end[order], after])
        return cls(people, np.r_[before, start[order], after], end, place.reset_index(drop=True))

    def _span(self, stays: pd.DataFrame) -> tuple[IntArray, IntArray]:
        offset = self.people.get_indexer(stays["user"]) * SECONDS_PER_PERSON
        return stays["start"].to_numpy() + offset, stays["end"].to_numpy() + offset

    def _is_at(self, visit: IntArray, stays: pd.DataFrame) -> np.ndarray:
        return (self.place.iloc[visit].set_axis(stays.index) == stays["place"]).to_numpy()

    def concurrent_place(self, stays: pd.DataFrame) -> pd.Series:
        """The place of an earlier visit that shares with the stay at least half of the shorter one's time."""
        start, end = self._span(stays)
        middle = (start + end) // 2
        before = np.searchsorted(self.start, middle, side="right") - 1
        visit = np.zeros(len(stays), np.int64)
        for candidate in (before + 1, before):
            shared = np.minimum(end, self.end[candidate]) - np.maximum(start, self.start[candidate])
            shorter = np.minimum(end - start, self.end[candidate] - self.start[candidate])
            visit = np.where(2 * shared >= shorter, candidate, visit)
        return self.place.iloc[visit].set_axis(stays.index)

    def bridged(self, stays: pd.DataFrame, gap_s: float) -> pd.DataFrame:
        """Stretch a stay that the edge of the data has cut until it touches the rest of it."""
        start, end = self._span(stays)
        before = np.searchsorted(self.start, start, side="right") - 1
        after = np.searchsorted(self.end, end, side="left")
        back, ahead = start - self.end[before], self.start[after] - end
        back *= stays["opens"].to_numpy() & self._is_at(before, stays) & (back > 0) & (back <= gap_s)
        ahead *= stays["closes"].to_numpy() & self._is_at(after, stays) & (ahead > 0) & (ahead <= gap_s)
        return stays.assign(start=stays["start"] - back, end=stays["end"] + ahead)

    def uncounted(self, stays: pd.DataFrame, dwell_s: float) -> pd.DataFrame:
        """The parts of stays between earlier visits. One too short for a stay is kept only if it prolongs a visit."""
        start, end = self._span(stays)
        first = np.searchsorted(self.start, start, side="right") - 1
        counts = np.searchsorted(self.start, end, side="left") - first
        stay = np.repeat(np.arange(len(stays)), counts)
        before = stretches(first, counts)
        late = np.maximum(self.end[before] - start[stay], 0)
        early = np.maximum(end[stay] - self.start[before + 1], 0)
        parts = stays.iloc[stay].reset_index(drop=True)
        parts = parts.assign(start=parts["start"] + late, end=parts["end"] - early)
        prolongs = (late > 0) & self._is_at(before, parts) | (early > 0) & self._is_at(before + 1, parts)
        length = parts["end"] - parts["start"]
        return parts[(length > 0) & (prolongs | (length >= dwell_s))]
