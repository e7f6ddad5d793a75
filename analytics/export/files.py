"""Tables as CSV, Parquet or GeoPackage."""

import json
from collections.abc import Callable
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import shapely

from analytics.text import inert
from graphstore.errors import InputError

_GEOPARQUET = {
    "version": "1.1.0",
    "primary_column": "geometry",
    "columns": {"geometry": {"encoding": "WKB", "geometry_types": []}},
}


def _write_csv(table: pd.DataFrame, file: Path, layer: str) -> None:
    table = table.drop(columns="geometry", errors="ignore")
    texts = table.select_dtypes(exclude=["number", "bool", "datetime"]).astype(object).map(inert)
    table.assign(**texts).rename(columns=inert).to_csv(file, index=False, lineterminator="\r\n")


def _write_parquet(table: pd.DataFrame, file: Path, layer: str) -> None:
    arrow = _as_arrow(table)
    if "geometry" in table:
        arrow = arrow.replace_schema_metadata(arrow.schema.metadata | {b"geo": json.dumps(_GEOPARQUET)})
    pq.write_table(arrow, file, compression="zstd")


def _write_geopackage(table: pd.DataFrame, file: Path, layer: str) -> None:
    from pyogrio import write_arrow
    from pyogrio.errors import DataLayerError, DataSourceError

    spatial = {"geometry_name": "geometry", "geometry_type": "Unknown", "crs": "EPSG:4326"}
    own_columns = {"FID": "gpkg_row", "GEOMETRY_NAME": "geometry"}
    try:
        write_arrow(_as_arrow(table), file, layer, layer_options=own_columns, **spatial if "geometry" in table else {})
    except (DataLayerError, DataSourceError) as error:
        raise InputError(
            f"These {table.shape[1]:,} columns cannot be written as a GeoPackage, which takes under 2,000, with names "
            f"that differ in more than case. Write Parquet instead. GDAL says: {str(error)[:200]}"
        ) from None


def _as_arrow(table: pd.DataFrame) -> pa.Table:
    arrow = pa.Table.from_pandas(table.drop(columns="geometry", errors="ignore"), preserve_index=False)
    if "geometry" not in table:
        return arrow
    return arrow.append_column("geometry", pa.array(shapely.to_wkb(table["geometry"].to_numpy(object)), pa.binary()))


WRITERS: dict[str, Callable[[pd.DataFrame, Path, str], None]] = {
    ".csv": _write_csv,
    ".parquet": _write_parquet,
    ".gpkg": _write_geopackage,
}
