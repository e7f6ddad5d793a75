"""A table's raw cells in batches. Where they are Arrow's already, they do not pass through DuckDB."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from graphstore.reading import faults
from graphstore.reading.files import PARQUET
from graphstore.reading.pings_columns import NO_TIME
from graphstore.reading.tables import Table

_SAME_IN_DUCKDB = (
    *(pa.types.is_string, pa.types.is_large_string, pa.types.is_timestamp),
    *(pa.types.is_integer, pa.types.is_float32, pa.types.is_float64),
)


def raw_batches(table: Table, file: Path | pd.DataFrame, rows: int) -> Iterator[pa.RecordBatch]:
    """The columns of our fields, under the fields' names."""
    if isinstance(file, pd.DataFrame) and file.shape[1] == len(table.scan.headers):
        columns = {name: file.iloc[:, position] for name, position in table.positions.items()}
        if all(column.dtype.name not in ("object", "geometry") for column in columns.values()):
            arrays = {name: pa.array(column) for name, column in columns.items()}
            return filter(len, pa.table(arrays).combine_chunks().to_batches(rows))
    if isinstance(file, Path) and file.suffix.lower() in PARQUET and _is_plain(table, pq.read_schema(file)):
        return _from_parquet(table, file, rows)
    return _from_duckdb(table, rows)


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


def _from_duckdb(table: Table, rows: int) -> Iterator[pa.RecordBatch]:
    selected = ", ".join(f'{table.column(name)} AS "{name}"' for name in table.positions)
    with table.explained():
        yield from table.connection.sql(f"SELECT {selected} FROM {table.view}").to_arrow_reader(rows)


def arrow_backed(frame: pd.DataFrame) -> pd.DataFrame:
    """The same cells, with floats and times as Arrow sees them, which spares each later reader a search for blanks."""
    viewed = frame.copy(deep=False)
    for position, (_, column) in enumerate(frame.items()):
        if column.dtype == np.float64:
            viewed.isetitem(position, pd.arrays.ArrowExtensionArray(pa.array(column.to_numpy())))
        elif isinstance(column.array, pd.arrays.DatetimeArray) and column.array.asi8.min(initial=0) != NO_TIME:
            ticks = pa.array(column.array.asi8).view(pa.timestamp(column.dt.unit, column.dt.tz and "UTC"))
            viewed.isetitem(position, pd.arrays.ArrowExtensionArray(ticks))
    return viewed
