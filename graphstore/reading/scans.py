"""DuckDB's view of one source, before its headers mean anything."""

import glob
import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import uuid4

import duckdb
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from graphstore.reading import limits


@dataclass(frozen=True)
class Scan:
    """Lazy rows whose columns are called c0, c1, …, so that no header is ever part of a statement."""

    rows: str
    """What follows FROM."""
    headers: list[str]
    decimal: str | None = "."
    """The decimal mark of numbers written as text, if it is known."""
    row_number: Callable[[int], int] = int
    """From the count of rows scanned to the number of that row as its user sees it."""
    crs: Any = None
    """Of the geometry column, if the source declares one."""
    note: str = ""
    width: int | None = None
    """How many of the columns are the file's own, if its folders name more."""


def literal(text: str) -> str:
    """Text as an SQL constant."""
    return "'" + text.replace("'", "''").replace("\0", "") + "'"


def path_literal(path: Path) -> str:
    """One local file as an SQL constant, which DuckDB takes for neither a glob nor an address."""
    return literal(glob.escape(str(path.absolute())))


def scan_parquet(path: Path, connection: duckdb.DuckDBPyConnection) -> Scan:
    """A Parquet file, with the columns that its folders name as in `date=2024-01-01`."""
    with pq.ParquetFile(path) as file:
        schema = file.schema_arrow
        limits.check_width(len(schema))
        groups = map(file.metadata.row_group, range(file.metadata.num_row_groups))
        cells = file.metadata.num_rows * len(schema)
        limits.check_expansion(path.stat().st_size, max(cells, sum(group.total_byte_size for group in groups)))
    source = f"read_parquet({path_literal(path)}, hive_types_autocast = false)"
    headers = connection.sql(f"FROM {source}").columns
    geo = json.loads((schema.metadata or {}).get(b"geo", "{}"))
    crs = geo["columns"][geo["primary_column"]].get("crs") if geo else None
    return Scan(
        f"{source} AS file({', '.join(f'c{i}' for i in range(len(headers)))})", headers, crs=crs, width=len(schema)
    )


def scan_arrow(table: pa.Table, connection: duckdb.DuckDBPyConnection, crs: Any = None, note: str = "") -> Scan:
    """A table in memory."""
    limits.check_width(table.num_columns)
    name = f"memory_{uuid4().hex}"
    columns = {f"c{i}": column for i, column in enumerate(table.columns)} or {"c0": pa.nulls(0)}
    connection.register(name, pa.table(columns))
    return Scan(name, table.column_names, crs=crs, note=note)


def scan_frame(frame: pd.DataFrame, connection: duckdb.DuckDBPyConnection) -> Scan:
    """A DataFrame, whose named index counts as columns."""
    limits.check_width(frame.shape[1])
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    table = pa.table([_to_arrow(column) for _, column in frame.items()], names=list(map(str, frame.columns)))
    return scan_arrow(table, connection, crs=next((c.crs for _, c in frame.items() if c.dtype == "geometry"), None))


def _to_arrow(column: pd.Series) -> pa.Array:
    if column.dtype == "geometry" or isinstance(column.dtype, pd.PeriodDtype):
        column = column.astype(object)
    if column.dtype == object and pd.api.types.infer_dtype(column) not in ("string", "bytes"):
        column = column.map(_to_text, na_action="ignore").astype("str")
    return pa.array(column, from_pandas=True)


def _to_text(value: object) -> str:
    return json.dumps(value, default=str) if isinstance(value, dict) else str(value)
