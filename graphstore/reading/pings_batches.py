"""A table's raw cells in batches. Where they are Arrow's already, they do not pass through DuckDB."""

from collections.abc import Generator, Iterator
from concurrent.futures import Executor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from graphstore.arrays import IntArray
from graphstore.reading import faults
from graphstore.reading.files import PARQUET
from graphstore.reading.pings_columns import NO_TIME, task_rows
from graphstore.reading.tables import Table

_SAME_IN_DUCKDB = (
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_timestamp),
    *(pa.types.is_integer, pa.types.is_float32, pa.types.is_float64),
)


def raw_batches(table: Table, file: Path | pd.DataFrame, rows: int) -> Generator[pa.RecordBatch, None, None]:
    """The columns of our fields, under the fields' names. Until this is closed, the table may take no other query."""
    if isinstance(file, pd.DataFrame) and _is_typed(table, file):
        arrays = {field: pa.array(file.iloc[:, position]) for field, position in table.positions.items()}
        yield from filter(len, pa.table(arrays).combine_chunks().to_batches(rows))
    elif isinstance(file, Path) and file.suffix.lower() in PARQUET and _is_plain(table, pq.read_schema(file)):
        yield from _from_parquet(table, file, rows)
    else:
        selected = ", ".join(f'{table.column(field)} AS "{field}"' for field in table.positions)
        with table.connection.sql(f"SELECT {selected} FROM {table.view}").to_arrow_reader(rows) as reader:
            yield from reader


def _is_typed(table: Table, frame: pd.DataFrame) -> bool:
    """Whether every field is a column of the frame, and not of its index, that holds no Python objects."""
    kinds = (frame.dtypes.iloc[position].name for position in table.positions.values())
    return frame.shape[1] == len(table.scan.headers) and {"object", "geometry"}.isdisjoint(kinds)


def _is_plain(table: Table, schema: pa.Schema) -> bool:
    """Whether every field is a column of the file, and not of its folder's name, with a type that needs no thought."""
    positions = [schema.get_field_index(table.header(field)) for field in table.positions]
    return all(k >= 0 and any(is_kind(schema.types[k]) for is_kind in _SAME_IN_DUCKDB) for k in positions)


def _from_parquet(table: Table, path: Path, rows: int) -> Iterator[pa.RecordBatch]:
    """Ids stay in the file's dictionary, which spares spelling each out and hashing it again."""
    headers = {field: table.header(field) for field in table.positions}
    ids = [headers["user"]] if "user" in headers else None
    with (
        faults.blamed(table.name, "utf-8"),
        pq.ParquetFile(path, read_dictionary=ids, pre_buffer=False, page_checksum_verification=True) as file,
    ):
        for batch in filter(len, file.iter_batches(rows, columns=list(headers.values()), use_threads=False)):
            yield pa.record_batch({field: batch[header] for field, header in headers.items()})


def arrow_backed(frame: pd.DataFrame, pool: Executor) -> pd.DataFrame:
    """The same cells, with floats and times as Arrow sees them, which spares each later reader a search for blanks."""
    viewed = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype == np.float64:
            viewed.isetitem(position, pd.arrays.ArrowExtensionArray(pa.array(column.to_numpy())))
        elif isinstance(column.array, pd.arrays.DatetimeArray) and not _has_blanks(column.array.asi8, pool):
            ticks = pa.array(column.array.asi8).view(pa.timestamp(column.dt.unit, column.dt.tz and "UTC"))
            viewed.isetitem(position, pd.arrays.ArrowExtensionArray(ticks))
    return viewed


def _has_blanks(ticks: IntArray, pool: Executor) -> bool:
    return NO_TIME in pool.map(np.min, (ticks[rows] for rows in task_rows(len(ticks))))
