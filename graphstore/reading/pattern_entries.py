"""The (home, visits) entries of patterns rest in two flat files, so that DuckDB sorts and compares only their rows."""

from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.arrays import BoolArray, FloatArray, IntArray, bounds_of, stretches
from graphstore.reading import geoids

CENSORED_AS = 4
"""Vendors leave out a single visitor, and write 2 to 4 as 4."""


class Entries:
    """Each home is kept as its position among the city's block groups."""

    def __init__(self, block_groups: pd.Index, scratch: Path) -> None:
        self.block_groups = block_groups
        self.reached = np.zeros(len(block_groups), bool)
        self.stranger = ""
        """An example of a home that is not the city's."""
        ids = pd.Series(block_groups, dtype="str")
        us = ids[geoids.is_us(ids, geoids.BLOCK_GROUP_DIGITS)]
        spellings = pd.concat([ids, us[us.str.startswith("0")].str[1:]])
        self._spellings, self._positions = pa.array(spellings), np.append(spellings.index, -1).astype(np.int32)
        self._counties = pa.array(geoids.counties(us).unique())
        self._weights = np.random.default_rng(0).uniform(1, 2, len(block_groups))
        self._homes, self._visits, self._stored = scratch / "homes", scratch / "visits", 0

    def add(self, rows: pa.RecordBatch) -> pa.Table:
        """Store the entries of `keys`, `counts` and `ratio`, and return the rows with a summary in their place.

        `start` and `size` say where they are. `entries` counts all that were given: `outside` of them are not the
        city's, though `nearby` are in its counties, and `fours` are censored. Equal rows have one `fingerprint`.
        """
        keys, counts = (rows[name].flatten() for name in ("keys", "counts"))
        lengths = pc.list_value_length(rows["keys"]).fill_null(0).to_numpy()
        bounds = bounds_of(lengths)
        homes = self._positions[pc.index_in(keys, self._spellings).fill_null(-1).to_numpy()]
        counts = counts.to_numpy(zero_copy_only=False)
        visits = counts * np.repeat(rows["ratio"].to_numpy(zero_copy_only=False), lengths)
        missed = np.flatnonzero(homes < 0)
        kept = np.flatnonzero((homes >= 0) & (visits > 0))
        kept_bounds = np.searchsorted(kept, bounds)
        summary = {
            "start": self._stored + kept_bounds[:-1],
            "size": np.diff(kept_bounds),
            "entries": lengths,
            "outside": _per_row(missed, bounds),
            "nearby": _per_row(missed[self._in_our_counties(keys.take(missed))], bounds),
            "fours": _per_row(np.flatnonzero(counts == CENSORED_AS), bounds),
            "fingerprint": self._store(homes[kept], visits[kept], kept_bounds),
        }
        return pa.table(dict(zip(rows.column_names, rows.columns, strict=True)) | summary).drop(["keys", "counts"])

    def _in_our_counties(self, strangers: pa.Array) -> BoolArray:
        nearby = pc.is_in(pc.utf8_slice_codeunits(strangers, 0, geoids.COUNTY_DIGITS), self._counties)
        if len(strangers) and not self.stranger:
            self.stranger = strangers[max(0, pc.index(nearby, True).as_py())].as_py()
        return nearby.to_numpy(zero_copy_only=False)

    def _store(self, homes: IntArray, visits: FloatArray, bounds: IntArray) -> FloatArray:
        """Append entries, and return a sum for each row that changes with any of them, but not with their order."""
        for path, numbers in ((self._homes, homes), (self._visits, visits)):
            with path.open("ab") as file:
                file.write(numbers.data)
        self._stored += len(homes)
        self.reached[homes] = True
        sums, filled = np.zeros(len(bounds) - 1), np.diff(bounds) > 0
        sums[filled] = np.add.reduceat(self._weights[homes] * visits, bounds[:-1][filled])
        return sums

    def take(self, starts: IntArray, sizes: IntArray) -> tuple[IntArray, FloatArray]:
        """The homes and visits of some rows, one row after another."""
        wanted = stretches(starts, sizes)
        return np.memmap(self._homes, np.int32, "r")[wanted], np.memmap(self._visits, np.float64, "r")[wanted]


def _per_row(positions: IntArray, bounds: IntArray) -> IntArray:
    return np.diff(np.searchsorted(positions, bounds))
