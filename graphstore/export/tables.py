"""Areas, locations, people and visits as frames."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore import links
from graphstore.export.links import read_links, read_targets
from graphstore.export.nodes import read_nodes

if TYPE_CHECKING:
    from graphstore.city import City

POINT: dict[str, Any] = {"latitude": float, "longitude": float}
LOCATION: dict[str, Any] = dict.fromkeys(("name", "category", "naics", "parent"), "str") | POINT | {"private": bool}


def read_areas(city: "City", label: str, columns: Iterable[str], **others: Any) -> pd.DataFrame:
    tract = {"tract": "str"} if label == "CBG" else {}
    return read_nodes(city, label, dict.fromkeys(["population", *columns], float) | tract | POINT | others)


def read_locations(city: "City", **others: Any) -> pd.DataFrame:
    locations = read_nodes(city, "Location", LOCATION | others)
    return locations.assign(poi=is_poi(locations), block_group=read_targets(city, links.IN_CBG))


def is_poi(locations: pd.DataFrame) -> pd.Series:
    return locations["category"].notna() & ~locations["private"]


def read_people(city: "City") -> pd.DataFrame:
    block_group = read_targets(city, links.LIVES_IN_CBG)
    tract = block_group.map(read_nodes(city, "CBG", {"tract": "str"})["tract"]).astype("str")
    return pd.DataFrame({"block_group": block_group, "tract": tract.fillna(read_targets(city, links.LIVES_IN_TRACT))})


def read_visit_counts(city: "City") -> pd.DataFrame:
    ends, found = read_links(city, links.VISITED, {"visits": pa.int64()})
    return ends.assign(visits=found["visits"].to_numpy())


def read_visits(city: "City") -> pd.DataFrame:
    """`tail`, `head`, `start`, `duration` and `count`: a row for each timed visit, and one for an untimed total."""
    types = {"visits": pa.int64(), "starts": pa.list_(pa.int64()), "durations": pa.list_(pa.float64())}
    ends, found = read_links(city, links.VISITED, types)
    timed, with_duration = (pc.list_value_length(found[name]).to_numpy() for name in ("starts", "durations"))
    untimed = found["visits"].to_numpy() - timed
    link = np.repeat(np.arange(len(ends)), timed + (untimed > 0))
    is_timed = np.ones(len(link), dtype=bool)
    is_timed[np.cumsum(timed + (untimed > 0))[untimed > 0] - 1] = False
    start, duration = np.full((2, len(link)), np.nan)
    start[is_timed] = pc.list_flatten(found["starts"]).to_numpy()
    duration[is_timed & (with_duration > 0)[link]] = pc.list_flatten(found["durations"]).to_numpy()
    rows = ends.iloc[link].reset_index(drop=True)
    return rows.assign(start=start, duration=duration, count=np.where(is_timed, 1, untimed[link]))


def read_flow_entries(city: "City", source: str) -> pd.DataFrame:
    """`tail`, `head`, `period` and `visits`, as they are stored."""
    types = {"periods": pa.list_(pa.string()), "period_visits": pa.list_(pa.float64())}
    ends, found = read_links(city, links.FLOWS[source], types)
    rows = ends.iloc[np.repeat(np.arange(len(ends)), pc.list_value_length(found["periods"]).to_numpy())]
    period = pc.dictionary_encode(pc.list_flatten(found["periods"])).to_pandas().array
    return rows.reset_index(drop=True).assign(period=period, visits=pc.list_flatten(found["period_visits"]).to_numpy())
