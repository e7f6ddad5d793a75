"""A batch of raw cells becomes arrays.

The expressions of `values` and `times` define what a cell means. They cost more than all else that happens to a
ping, so they run on as few cells as will do: an id once, a time zone once per quarter of an hour.
"""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.arrays import FloatArray, IntArray
from graphstore.errors import InputError
from graphstore.reading import times, values
from graphstore.reading.options import ReadOptions
from graphstore.reading.scans import literal
from graphstore.reading.tables import Table

NO_TIME = np.iinfo(np.int64).min
QUARTER_HOUR_S = 900
TICKS_PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}
SAMPLE_ROWS = 1_000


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
    """Converts columns of one table, on a cursor of its own so that the table's rows can go on streaming."""

    def __init__(self, table: Table, timezone: str | None, options: ReadOptions) -> None:
        self._table, notes = table, len(table.notes)
        self._expressions = {"time": times.instant(table, "time", timezone or "UTC", options)}
        self.is_local = len(table.notes) > notes
        if self.is_local and not timezone:
            raise InputError(f"{table.name}: its times have no zone. Give --timezone, such as America/New_York.")
        self._expressions["user"] = values.identifier(table, "user")
        self._expressions |= {field: values.number(table, field) for field in ("latitude", "longitude", "accuracy")}
        self._cursor = table.connection.cursor()
        self._cursor.execute(f"SET TimeZone = {literal(timezone or 'UTC')}; SET enable_progress_bar = false")

    def _evaluate(self, field: str, cells: pa.Array) -> pa.Array:
        self._cursor.register("cells", pa.table({self._table.column(field): cells}))
        with self._table.explained():
            return (
                self._cursor.sql(f"SELECT {self._expressions[field]} FROM cells").to_arrow_table()[0].combine_chunks()
            )

    def people(self, cells: pa.Array) -> tuple[pa.Array, IntArray]:
        """The ids as text, null where blank, and each cell's position among them."""
        cells = cells.cast(cells.type.value_type) if cells.null_count and pa.types.is_dictionary(cells.type) else cells
        if pa.types.is_dictionary(cells.type):
            ids, person = cells.dictionary, cells.indices.to_numpy().astype(np.int32)
        elif 4 * len(_run_starts(cells[:SAMPLE_ROWS])) < SAMPLE_ROWS:
            starts = _run_starts(cells)
            ids, person = _encoded(cells.take(starts))
            person = np.repeat(person, np.diff(starts, append=len(cells)))
        else:
            ids, person = _encoded(cells)
        return self._evaluate("user", ids), person

    def numbers(self, field: str, cells: pa.Array) -> FloatArray:
        cells = cells if pa.types.is_floating(cells.type) else self._evaluate(field, cells)
        return cells.cast(pa.float64()).to_numpy(zero_copy_only=False)

    def seconds(self, cells: pa.Array) -> IntArray:
        """Whole UTC seconds, and `NO_TIME` where blank."""
        if not pa.types.is_timestamp(cells.type) or cells.null_count:
            return self._each_second(cells)
        seconds = cells.view(pa.int64()).to_numpy() // TICKS_PER_SECOND[cells.type.unit]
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


def _run_starts(cells: pa.Array) -> IntArray:
    changes = pc.not_equal(cells[1:], cells[:-1]).fill_null(True)
    return np.r_[0, pc.indices_nonzero(changes).to_numpy().astype(np.int64) + 1]


def _encoded(cells: pa.Array) -> tuple[pa.Array, IntArray]:
    encoded = cells.dictionary_encode(null_encoding="encode")
    return encoded.dictionary, encoded.indices.to_numpy()
