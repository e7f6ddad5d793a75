"""Which known place a stay is at."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import KDTree

from analytics.earth import in_space
from graphstore.errors import InputError

STAYS_PER_QUERY = 500_000
SAMPLE_STAYS = 1_000
SAME_CITY_M = 20_000


def containing_place(stays: pd.DataFrame, places: pd.DataFrame) -> pd.Series:
    """The smallest polygon around each stay. Shops that share a mall's outline are told apart by their points."""
    places = places[places["geometry"].notna()]
    found = pd.Series(index=stays.index, dtype="str")
    if places.empty:
        return found
    tree = shapely.STRtree(places["geometry"].to_numpy(object))
    sizes, spots = shapely.area(tree.geometries), in_space(places)
    for first in range(0, len(stays), STAYS_PER_QUERY):
        some = stays.iloc[first : first + STAYS_PER_QUERY]
        stay, place = tree.query(shapely.points(some["longitude"], some["latitude"]), predicate="intersects")
        order = np.lexsort((place, np.linalg.norm(in_space(some)[stay] - spots[place], axis=1), sizes[place], stay))
        inside, best = np.unique(stay[order], return_index=True)
        found.iloc[first + inside] = places.index[place[order[best]]]
    return found


def nearest_place(stays: pd.DataFrame, places: pd.DataFrame, radius_m: float) -> pd.Series:
    """The nearest place within the radius of each stay; of several at one point, the first."""
    places = places[["latitude", "longitude"]].dropna().drop_duplicates()
    _, nearest = KDTree(in_space(places)).query(in_space(stays), distance_upper_bound=radius_m, workers=-1)
    return pd.Series(places.index, dtype="str").reindex(nearest).set_axis(stays.index)


def check_not_swapped(stays: pd.DataFrame, places: pd.DataFrame) -> None:
    """Refuse stays that are near the known places only with latitude and longitude exchanged."""
    sample = stays.iloc[:: len(stays) // SAMPLE_STAYS + 1]
    swapped = sample.rename(columns={"latitude": "longitude", "longitude": "latitude"})
    near, near_if_swapped = (nearest_place(some, places, SAME_CITY_M).notna().mean() for some in (sample, swapped))
    if near < 0.25 and near_if_swapped > 0.5:
        raise InputError(
            "The pings lie near the city's places only with latitude and longitude swapped. "
            "Exchange them with --column latitude=… --column longitude=…"
        )
