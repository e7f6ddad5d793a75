"""From stays to visits at places, in a graph that may hold earlier ones."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.earth import in_space
from analytics.traces.clustering import cluster_stays
from analytics.traces.matching import containing_place, nearest_place
from analytics.traces.parameters import PingParameters
from analytics.traces.timeline import Timeline
from graphstore.arrays import among

PREFIX = "stay:"
"""The id of a location made from stays is this and a number, which tells nothing of where it is."""


@dataclass(frozen=True)
class Visits:
    visits: pd.DataFrame
    """User, place, start and end, for the time that no earlier visit covers."""
    locations: pd.DataFrame
    """The new locations by id: latitude, longitude and block group."""
    stay_places: pd.Series
    """The place of every stay."""


def made_from_stays(ids: pd.Index | pd.Series) -> np.ndarray:
    return np.asarray(ids.str.fullmatch(rf"{PREFIX}[0-9]{{1,15}}"), bool)


def visits_from_stays(stays: pd.DataFrame, places: pd.DataFrame, earlier: pd.DataFrame, p: PingParameters) -> Visits:
    """Give stays a place, join those that are one visit, and leave out the time that is counted already.

    `stays` are in order of person and time, with a `block_group`. `places` has latitude, longitude, geometry,
    block_group and `hidden`, which marks the homes whose point is not their own. `earlier` has user, place, start, end.
    """
    earlier = earlier[among(earlier["user"], stays["user"])]
    timeline = Timeline.of(earlier, pd.Index(stays["user"].unique()))
    place = _known_places(stays, places, timeline, p)

    rest = stays[place.isna()]
    cluster, seeds = cluster_stays(rest, p.location_radius_m)
    ids = _hidden_homes(rest.assign(cluster=cluster), earlier, places[places["hidden"]]).reindex(range(len(seeds)))
    new = ids.isna().to_numpy()
    ids[new] = _fresh_ids(places.index, int(new.sum()))
    place = place.fillna(ids.iloc[cluster].set_axis(rest.index))

    visits = timeline.bridged(_joined(stays.assign(place=place)), 60 * p.max_gap_minutes)
    visits = timeline.uncounted(visits, 60 * p.min_stay_minutes)[["user", "place", "start", "end"]]
    locations = rest.iloc[seeds[new]][["latitude", "longitude", "block_group"]].set_axis(pd.Index(ids[new], name="id"))
    return Visits(visits, locations[among(locations.index, visits["place"])], place)


def _known_places(stays: pd.DataFrame, places: pd.DataFrame, timeline: Timeline, p: PingParameters) -> pd.Series:
    """Where the graph has the person at that time, else a polygon, a given place or an earlier location."""
    place = timeline.concurrent_place(stays).dropna()
    there = places.loc[place]
    far = np.linalg.norm(in_space(there) - in_space(stays.loc[place.index]), axis=1) > p.roaming_distance_m
    place = place[~far | there["hidden"].to_numpy()].reindex(stays.index)
    made = made_from_stays(places.index)
    place = place.fillna(containing_place(stays[place.isna()], places))
    place = place.fillna(nearest_place(stays[place.isna()], places[~made], p.place_radius_m))
    return place.fillna(nearest_place(stays[place.isna()], places[made & ~places["hidden"]], p.location_radius_m))


def _hidden_homes(stays: pd.DataFrame, earlier: pd.DataFrame, homes: pd.DataFrame) -> pd.Series:
    """By cluster, the earlier home that it is: the one in its block group where its people spent as much time."""
    before = _seconds_by(earlier.join(homes["block_group"], on="place", how="inner"), "place")
    both = _seconds_by(stays, "cluster").merge(before, on=["user", "block_group"], suffixes=("", "_before"))
    shared = both[["seconds", "seconds_before"]].min(axis=1).groupby([both["cluster"], both["place"]]).sum()
    pairs = shared.sort_values(ascending=False, kind="stable").index.to_frame(index=False)
    return pairs.drop_duplicates("place").drop_duplicates("cluster").set_index("cluster")["place"].astype("str")


def _seconds_by(stays: pd.DataFrame, where: str) -> pd.DataFrame:
    stays = stays.assign(seconds=stays["end"] - stays["start"], block_group=stays["block_group"].astype("str"))
    return stays.groupby(["user", "block_group", where], dropna=False, as_index=False)["seconds"].sum()


def _fresh_ids(taken: pd.Index, count: int) -> list[str]:
    last = taken[made_from_stays(taken)].str.removeprefix(PREFIX).astype(np.int64).to_numpy().max(initial=0)
    return [f"{PREFIX}{number}" for number in range(last + 1, last + 1 + count)]


def _joined(stays: pd.DataFrame) -> pd.DataFrame:
    """One stray ping splits a long stay; its halves are one visit if they are at one place."""
    begins = (~stays["follows"] | (stays["place"] != stays["place"].shift())).to_numpy()
    last = stays[np.roll(begins, -1)]
    return stays[begins].assign(end=last["end"].to_numpy(), closes=last["closes"].to_numpy())
