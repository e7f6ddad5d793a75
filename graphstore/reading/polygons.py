"""Polygon files and geometry columns, brought to valid shapes in WGS84."""

import warnings
from pathlib import Path
from typing import Any

import duckdb
import numpy as np
import pandas as pd
import shapely
from numpy.typing import NDArray

from graphstore.errors import InputError, nearest_name
from graphstore.reading.options import ReadOptions
from graphstore.reading.scans import Scan, scan_arrow

Shapes = NDArray[np.object_]

# No city lies further south or north, and most of the Americas does once its coordinates are swapped.
SOUTHERNMOST, NORTHERNMOST = -60, 84
_SIGNATURES = {".gpkg": b"SQLite format 3", ".shp": b"\0\0\x27\x0a", ".fgb": b"fgb"}


def scan_polygons(path: Path, options: ReadOptions, connection: duckdb.DuckDBPyConnection) -> Scan:
    """One layer of a GeoJSON, GeoPackage, FlatGeobuf or shapefile."""
    import pyogrio  # GDAL is slow to load, and most loads have no use for it.

    address = _address(path)
    try:
        with warnings.catch_warnings(action="ignore"):
            layers = list(pyogrio.list_layers(address)[:, 0])
            if options.sheet and len(layers) > 1 and options.sheet not in layers:
                raise InputError(f"it has no layer {options.sheet!r}. {nearest_name(options.sheet, layers)}")
            layer = options.sheet if options.sheet in layers else layers[0]
            meta, table = pyogrio.read_arrow(address, layer=layer)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, IndexError) as error:
        raise ValueError(error) from None
    shapes = meta["geometry_name"] or "wkb_geometry"
    table = table.rename_columns(["geometry" if name == shapes else name for name in table.column_names])
    passed_over = len(layers) > 1 and not options.sheet
    note = f"Only its first layer, {layer!r}, was read; --sheet chooses another." * passed_over
    return scan_arrow(table, connection, meta["crs"], note)


def _address(path: Path) -> str:
    """GDAL chooses its driver by content, and some drivers open other files or the network; this allows only ours."""
    if (signature := _SIGNATURES.get(path.suffix.lower())) is None:
        return f"GeoJSON:{path.absolute()}"
    with path.open("rb") as file:
        if file.read(len(signature)) != signature:
            raise ValueError(f"not a {path.suffix} file")
    return str(path.absolute())


def parse_shapes(cells: pd.Series) -> Shapes:
    """Shapes from WKB or WKT; None for an empty cell and for one that is neither."""
    given = cells.to_numpy(object, na_value=None)
    parse = shapely.from_wkt if cells.dtype == "str" else shapely.from_wkb
    with np.errstate(invalid="ignore"):
        return shapely.force_2d(parse(given, on_invalid="fix"))


def to_wgs84(shapes: Shapes, crs: Any) -> Shapes:
    """Shapes in degrees of longitude and latitude. Those without a CRS are taken to be so already."""
    if crs is None:
        return shapes
    import pyproj

    try:
        transformer = pyproj.Transformer.from_crs(crs, "EPSG:4326", always_xy=True)
    except pyproj.exceptions.ProjError:
        raise InputError("its coordinate system is not a known one. Save it in WGS84 (EPSG:4326).") from None
    return shapely.transform(shapes, transformer.transform, interleaved=False)


def off_the_map(shapes: Shapes) -> NDArray[np.bool_]:
    """Which shapes cannot be in degrees, longitude first."""
    west, south, east, north = shapely.bounds(shapes).T
    return (west < -180) | (east > 180) | (south < SOUTHERNMOST) | (north > NORTHERNMOST)


def only(shapes: Shapes, wanted: NDArray[np.bool_]) -> Shapes:
    """The wanted shapes, and None in place of the others."""
    return np.where(wanted, shapes, np.array(None))


def valid_polygons(shapes: Shapes) -> Shapes:
    """The polygons as valid WKB, and None for any other shape."""
    polygons = only(shapes, shapely.get_dimensions(shapes) == 2)
    broken = ~shapely.is_valid(polygons)
    polygons[broken] = shapely.make_valid(polygons[broken], method="structure", keep_collapsed=False)
    return shapely.to_wkb(only(polygons, ~shapely.is_empty(polygons)))
