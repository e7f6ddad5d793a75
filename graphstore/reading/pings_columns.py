"""A batch of raw cells becomes arrays.

The expressions of `values` and `times` define what a cell means. They cost more than all else that happens to a
ping, so they run on as few cells as will do: an id once, a time zone once per quarter of an hour.
"""

from concurrent.futures import Executor
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.arrays import FloatArray, IntArray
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
class Pings:
    ids: pa.Array
    person: IntArray
    """Each ping's position in `ids`. Two positions may hold the same id."""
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

    def people(self, cells: pa.Array, pool: Executor) -> tuple[pa.Array, IntArray]:
        """The ids as text, null where blank, and each cell's position among them."""
        cells = cells.cast(cells.type.value_type) if cells.null_count and pa.types.is_dictionary(cells.type) else cells
        if pa.types.is_dictionary(cells.type):
            ids, person = cells.dictionary, cells.indices.to_numpy().astype(np.int32)
        elif 4 * len(_run_starts(cells[:SAMPLE_ROWS], pool)) < SAMPLE_ROWS:
            starts = _run_starts(cells, pool)
            ids, person = _encoded(cells.take(starts))
            person = np.repeat(person, np.diff(starts, append=len(cells)))
        else:
            ids, person = _encoded(cells)
        return self._evaluate("user", ids), person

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

    def seconds(self, cells: pa.Array) -> IntArray:
        """Whole UTC seconds, and `NO_TIME` where blank."""
        if not pa.types.is_timestamp(cells.type) or cells.null_count:
            return self._each_second(cells)
        seconds = pooled(len(cells), np.dtype(np.int64))
        np.floor_divide(cells.view(pa.int64()).to_numpy(), TICKS_PER_SECOND[cells.type.unit], out=seconds)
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


def pooled(size: int, dtype: np.dtype) -> np.ndarray:
    """An empty array from Arrow's pool, which hands back memory that is mapped already, as NumPy does not."""
    return np.frombuffer(pa.allocate_buffer(size * dtype.itemsize), dtype)


def _run_starts(cells: pa.Array, pool: Executor) -> IntArray:
    def after(first: int) -> IntArray:
        some = cells.slice(first, ROWS_PER_TASK + 1)
        changes = pc.not_equal(some[1:], some[:-1]).fill_null(True)
        return pc.indices_nonzero(changes).to_numpy().astype(np.int64) + first + 1

    return np.concatenate([[0], *pool.map(after, range(0, len(cells), ROWS_PER_TASK))])


def _encoded(cells: pa.Array) -> tuple[pa.Array, IntArray]:
    encoded = cells.dictionary_encode(null_encoding="encode")
    return encoded.dictionary, encoded.indices.to_numpy()
