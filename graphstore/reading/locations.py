"""Where the rows of a table lie: a pair of coordinates, a polygon, or both."""

import pandas as pd
import shapely

from graphstore.errors import InputError
from graphstore.reading import polygons, values
from graphstore.reading.headers import GEOMETRY, LATITUDE, LONGITUDE
from graphstore.reading.tables import Table

NAMES = {"latitude": LATITUDE, "longitude": LONGITUDE, "geometry": GEOMETRY}


def expressions(table: Table) -> dict[str, str]:
    """SQL for the latitude, the longitude and the unparsed geometry."""
    latitude, longitude = values.coordinates(table)
    shape = table.column("geometry")
    if table.type("geometry") == "geometry":
        shape = f"ST_AsWKB({shape})"
    elif table.type("geometry") != "blob":
        shape = f"CASE WHEN NOT {values.blank(table, 'geometry')} THEN {shape}::VARCHAR END"
    return {"latitude": latitude, "longitude": longitude, "geometry": shape}


def locate(rows: pd.DataFrame, table: Table) -> pd.DataFrame:
    """The rows with polygons as WKB, points as coordinates, and no coordinates for half a pair or for (0, 0)."""
    point = rows[["latitude", "longitude"]]
    point = point.where(point.notna().all(axis=1) & point.ne(0).any(axis=1), axis=0)
    if rows["geometry"].isna().all():
        return rows.assign(**point, geometry=None)
    shapes = _shapes(rows["geometry"], table)
    points = polygons.only(shapes, (shapely.get_type_id(shapes) == 0) & ~shapely.is_empty(shapes))
    point = point.fillna(
        pd.DataFrame({"latitude": shapely.get_y(points), "longitude": shapely.get_x(points)}, rows.index)
    )
    return rows.assign(**point, geometry=polygons.valid_polygons(shapes))


def _shapes(cells: pd.Series, table: Table) -> polygons.Shapes:
    shapes = polygons.parse_shapes(cells)
    if (broken := cells.notna() & shapely.is_missing(shapes)).any():
        complaint = "is not a shape in WKT or WKB. Correct it, or pass over the column with --column geometry="
        raise table.refusal_of("geometry", cells[broken].iloc[0], complaint)
    try:
        shapes = polygons.to_wgs84(shapes, table.scan.crs)
    except InputError as error:
        raise InputError(f"{table.name}: {error}") from None
    if (off := polygons.off_the_map(shapes)).any():
        x, y = shapely.get_coordinates(shapes[off][0])[0]
        raise InputError(
            f"{table.name}: a shape lies at ({x:g}, {y:g}), which is not a city's longitude and latitude in degrees. "
            "Declare the coordinate system of a file in metres or feet, and check that the two are not swapped."
        )
    return shapes
