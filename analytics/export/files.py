"""Tables as CSV, Parquet or GeoPackage, in files that appear only when they are whole."""

import json
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import shapely

from analytics.text import inert
from graphstore.errors import InputError

OWNER_ONLY = 0o600
_GEOPARQUET = {
    "version": "1.1.0",
    "primary_column": "geometry",
    "columns": {"geometry": {"encoding": "WKB", "geometry_types": []}},
}


def checked_target(out: str | Path, suffixes: tuple[str, ...]) -> Path:
    out = Path(out).expanduser()
    if out.suffix.lower() not in suffixes:
        raise InputError(f"The file's name must end in {' or '.join(suffixes)}, unlike {out.name!r}.")
    if out.is_dir():
        raise InputError(f"{out} is a folder. Name a file.")
    if not out.parent.is_dir():
        raise InputError(f"The folder {out.parent} does not exist. Make it, or name another file.")
    return out


@contextmanager
def drafting(out: Path, *, private: bool) -> Iterator[Path]:
    """Yield a path to write to, which takes the place of `out` if the block ends normally."""
    try:
        with TemporaryDirectory(prefix=".urbangraph-", dir=out.parent) as folder:
            yield (draft := Path(folder) / f"draft{out.suffix.lower()}")
            if private:
                draft.chmod(OWNER_ONLY)
            draft.replace(out)
    except OSError as error:
        raise InputError(f"{out} cannot be written: {error.strerror or error}. Name another file.") from None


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
