"""A batch of raw cells becomes arrays.

The expressions of `values` and `times` define what a cell means. They cost more than all else that happens to a
ping, so they run on as few cells as will do: an id once, a time zone once per quarter of an hour.
"""

import math
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import DTypeLike

from graphstore.arrays import BoolArray, FloatArray, IntArray
from graphstore.reading import locations, times, values
from graphstore.reading.options import ReadOptions
from graphstore.reading.scans import literal
from graphstore.reading.tables import Table

NO_TIME = np.iinfo(np.int64).min
POSITION = ("latitude", "longitude")
QUARTER_HOUR_S = 900
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
SAMPLE_ROWS = 1_000
ROWS_PER_TASK = 500_000


@dataclass(frozen=True)
class People:
    """Whose each ping is."""

    ids: pa.Array
    owners: IntArray
    """Positions in `ids`, of which two may hold the same id."""
    bounds: IntArray | None = None
    """Each owner has the pings from their bound to the next. Without bounds, each has one ping."""

    @cached_property
    def of_each(self) -> IntArray:
        return self.owners if self.bounds is None else np.repeat(self.owners, np.diff(self.bounds))

    def where(self, keep: BoolArray) -> "People":
        if self.bounds is None:
            return People(self.ids, self.owners[keep])
        kept = np.add.reduceat(keep, self.bounds[:-1], dtype=np.int64)
        return People(self.ids, self.owners[kept > 0], np.unique(np.r_[0, np.cumsum(kept)]))


@dataclass(frozen=True)
class Pings:
    people: People
    time: IntArray
    """Whole UTC seconds."""
    latitude: FloatArray
    longitude: FloatArray


class Converter:
    """Converts columns of one table, on a cursor of its own so that the table's rows can go on streaming.

    Use it within `table.explained()`, which turns the error over a bad cell into a message.
    """

    def __init__(self, table: Table, timezone: str | None, options: ReadOptions) -> None:
        self._table, notes = table, len(table.notes)
        self._expressions = {"time": times.instant(table, "time", timezone, options)}
        self.is_local = len(table.notes) > notes
        self._expressions["user"] = values.identifier(table, "user")
        self._expressions |= {field: values.number(table, field) for field in (*POSITION, "accuracy")}
        if "geometry" in table:
            self._expressions["geometry"] = locations.expressions(table)["geometry"]
        self._cursor = table.connection.cursor()
        self._cursor.execute(f"SET TimeZone = {literal(timezone or 'UTC')}; SET enable_progress_bar = false")

    def _evaluate(self, field: str, cells: pa.Array) -> pa.Array:
        self._cursor.register("cells", pa.table({self._table.column(field): cells}))
        return self._cursor.sql(f"SELECT {self._expressions[field]} FROM cells").to_arrow_table()[0].combine_chunks()

    def people(self, cells: pa.Array, pool: Executor) -> People:
        """The ids as text, null where blank."""
        cells = cells.cast(cells.type.value_type) if cells.null_count and pa.types.is_dictionary(cells.type) else cells
        keys, bounds = cells.indices if pa.types.is_dictionary(cells.type) else cells, None
        if 4 * len(_run_bounds(keys[:SAMPLE_ROWS], pool)) < SAMPLE_ROWS:
            bounds = _run_bounds(keys, pool)
            cells = cells.take(bounds[:-1])
        cells = cells if pa.types.is_dictionary(cells.type) else cells.dictionary_encode(null_encoding="encode")
        return People(self._evaluate("user", cells.dictionary), cells.indices.to_numpy().astype(np.int32), bounds)

    def position(self, cells: pa.RecordBatch) -> list[FloatArray]:
        """Latitude and longitude, from columns of their own or from points."""
        if "geometry" not in self._table:
            return [self.numbers(field, cells[field]) for field in POSITION]
        rows = pd.DataFrame({"geometry": self._evaluate("geometry", cells["geometry"]).to_pandas()})
        rows = locations.locate(rows.assign(latitude=np.nan, longitude=np.nan), self._table)
        return [rows[field].to_numpy() for field in POSITION]

    def numbers(self, field: str, cells: pa.Array) -> FloatArray:
        cells = cells if pa.types.is_floating(cells.type) else self._evaluate(field, cells)
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def seconds(self, cells: pa.Array, pool: Executor) -> IntArray:
        """Whole UTC seconds, and `NO_TIME` where blank."""
        if not pa.types.is_timestamp(cells.type) or cells.null_count:
            return self._each_second(cells)
        ticks, seconds = cells.view(pa.int64()).to_numpy(), pooled((len(cells),), np.int64)
        rate = TICKS_PER_SECOND[cells.type.unit]
        list(pool.map(lambda rows: np.floor_divide(ticks[rows], rate, out=seconds[rows]), task_rows(len(cells))))
        if cells.type.tz:
            return seconds
        first, last = seconds.min() // QUARTER_HOUR_S, seconds.max() // QUARTER_HOUR_S
        if last - first > len(cells):
            return self._each_second(cells)
        quarters = np.arange(first, last + 1) * QUARTER_HOUR_S
        offsets = self._each_second(pa.array(quarters, pa.timestamp("s"))) - quarters
        seconds += offsets[0] if np.ptp(offsets) == 0 else offsets[seconds // QUARTER_HOUR_S - first]
        return seconds

    def _each_second(self, cells: pa.Array) -> IntArray:
        return pc.floor(self._evaluate("time", cells)).cast(pa.int64()).fill_null(NO_TIME).to_numpy()


def pooled(shape: tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    """An empty array from Arrow's pool, which hands back memory that is mapped already, as NumPy does not."""
    return np.ndarray(shape, dtype, pa.allocate_buffer(math.prod(shape) * np.dtype(dtype).itemsize))


def task_rows(count: int) -> list[slice]:
    return [slice(first, first + ROWS_PER_TASK) for first in range(0, count, ROWS_PER_TASK)]


def _run_bounds(cells: pa.Array, pool: Executor) -> IntArray:
    def within(rows: slice) -> IntArray:
        some = cells[rows.start : rows.stop + 1]
        changes = pc.not_equal(some[1:], some[:-1]).fill_null(True)
        return pc.indices_nonzero(changes).to_numpy().astype(np.int64) + rows.start + 1

    return np.concatenate([[0], *pool.map(within, task_rows(len(cells))), [len(cells)]])
