"""Points in polygons, and the size of polygons."""

import numpy as np
import pandas as pd
import shapely

from graphstore.arrays import FloatArray
from graphstore.errors import InputError

EQUAL_AREA_CRS = "EPSG:6933"


def shapes(wkb: pd.Series) -> np.ndarray:
    return shapely.from_wkb(wkb.to_numpy(dtype=object, na_value=None))


def inner_points(wkb: pd.Series) -> pd.DataFrame:
    """A point inside each polygon, which a centroid need not be."""
    points = shapely.point_on_surface(shapes(wkb))
    return pd.DataFrame({"latitude": shapely.get_y(points), "longitude": shapely.get_x(points)}, wkb.index)


def areas_m2(wkb: pd.Series) -> pd.Series:
    from pyproj import Transformer

    project = Transformer.from_crs("EPSG:4326", EQUAL_AREA_CRS, always_xy=True).transform
    return pd.Series(shapely.area(shapely.transform(shapes(wkb), project, interleaved=False)), wkb.index)


def locate(latitude: FloatArray, longitude: FloatArray, areas: pd.DataFrame) -> np.ndarray:
    """The id of the area whose `geometry` holds each point, or None. A shared edge belongs to the first area."""
    tree = shapely.STRtree(shapely.points(np.asarray(longitude, float), np.asarray(latitude, float)))
    area, point = tree.query(areas["geometry"].to_numpy(), predicate="intersects")
    first = np.full(len(tree.geometries), len(areas))
    np.minimum.at(first, point, area)
    return np.append(areas.index.to_numpy(dtype=object), np.array([None]))[first]


def locate_checked(points: pd.DataFrame, areas: pd.DataFrame, what: str) -> pd.Series:
    """As `locate`, but refuse points that lie in the areas only with latitude and longitude exchanged."""
    points = points[["latitude", "longitude"]].dropna()
    latitude, longitude = points.to_numpy().T
    found = pd.Series(locate(latitude, longitude, areas), points.index, dtype="str")
    if found.notna().mean() < 0.5 and pd.notna(locate(longitude, latitude, areas)).sum() > 2 * found.notna().sum():
        raise InputError(
            f"The {what} lie in the city's areas only with latitude and longitude swapped. "
            "Exchange them with --column latitude=… --column longitude=…"
        )
    return found
