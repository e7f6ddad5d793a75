"""`load visits`, and stays found in pings."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore import links
from graphstore.arrays import IntArray, bounds_of
from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.loading.change import aligned, overlaid
from graphstore.loading.options import LoadOptions
from graphstore.loading.places import add_places
from graphstore.loading.revision import Revision
from graphstore.parameters import Parameters
from graphstore.reading.files import Source
from graphstore.reading.visits import read_visits
from graphstore.writing.links import pair_keys, split

if TYPE_CHECKING:
    from graphstore.city import City

_ENDS = ["tail", "head"]


def load_visits(city: "City", sources: Sequence[Source], options: LoadOptions) -> Ledger:
    revision = Revision(city, Ledger("visits"), options)
    read = read_visits(sources, options, revision.ledger, city.timezone)
    stored, given = _beside_stored(revision, read.visits, read.places)
    has_time = given["start"].notna()
    timed = _distinct(given[has_time])
    revision.ledger.drop("repeats another row", has_time.sum() - len(timed))
    was_timed = stored["start"].notna()
    merged = _distinct(pd.concat([stored[was_timed], timed])) if was_timed.any() else timed
    revision.ledger.count("visits already in the graph", len(timed) + was_timed.sum() - len(merged))
    totals = _totals(stored[~was_timed], given[~has_time], options.replace)
    return _commit(revision, stored, pd.concat([merged, totals]))


def load_stays(
    city: "City", stays: pd.DataFrame, places: pd.DataFrame, ledger: Ledger, parameters: Parameters
) -> Ledger:
    revision = Revision(city, ledger, parameters)
    stored, given = _beside_stored(revision, stays.assign(count=1), places)
    visits = pd.concat([stored, given])
    touched = pd.Index(pair_keys(visits)).isin(pair_keys(given)) & visits["start"].notna().to_numpy()
    merged = _joined_where_touching(visits[touched])
    ledger.count("stays merged with another", touched.sum() - len(merged))
    return _commit(revision, stored, pd.concat([merged, visits[~touched]]))


def _beside_stored(revision: Revision, visits: pd.DataFrame, places: pd.DataFrame) -> list[pd.DataFrame]:
    """Add the people and places, and return the stored and the given visits over the same ids."""
    given = visits.rename(columns={"user": "tail", "place": "head"})[[*_ENDS, "start", "duration", "count"]]
    if given["start"].notna().any():
        revision.city.require_timezone()
    stored, given = aligned(revision.visits, given.astype({"start": float, "duration": float}))
    revision.set_people(overlaid(revision.people, pd.DataFrame(index=given["tail"].unique().astype("str"))))
    add_places(revision, places.reindex(places.index.union(given["head"].unique().astype("str"))))
    return [stored, given]


def _commit(revision: Revision, stored: pd.DataFrame, visits: pd.DataFrame) -> Ledger:
    revision.visits = visits.reset_index(drop=True)
    revision.links(links.VISITED, stored, revision.visits, _pack)
    return revision.commit()


def _in_order(visits: pd.DataFrame) -> tuple[pd.DataFrame, IntArray]:
    """By person, place and start, the longest first; and a key for each row's person and place."""
    keys = pair_keys(visits)
    columns = pa.table({"key": keys, "start": visits["start"], "duration": visits["duration"]})
    directions = [("key", "ascending"), ("start", "ascending"), ("duration", "descending")]
    order = pc.sort_indices(columns, directions).to_numpy()
    return visits.iloc[order], keys[order]


def _distinct(visits: pd.DataFrame) -> pd.DataFrame:
    """One row for each (person, place, start). The longest duration wins, whatever the order of loads."""
    visits, keys = _in_order(visits)
    return visits[(np.diff(keys, prepend=-1) != 0) | (np.diff(visits["start"], prepend=np.nan) != 0)]


def _joined_where_touching(visits: pd.DataFrame) -> pd.DataFrame:
    visits, keys = _in_order(visits)
    end = visits["start"] + (60 * visits["duration"].fillna(0)).round()
    reach = end.groupby(keys).cummax().to_numpy()
    opens = (np.diff(keys, prepend=-1) != 0) | (visits["start"].to_numpy() > np.roll(reach, 1))
    joined = visits[opens]
    minutes = (reach[np.roll(opens, -1)] - joined["start"].to_numpy()) / 60
    alone = (opens & np.roll(opens, -1))[opens]
    return joined.assign(duration=np.where(alone, joined["duration"], minutes))


def _totals(stored: pd.DataFrame, given: pd.DataFrame, replace: bool) -> pd.DataFrame:
    """The untimed total of each person and place: summed within a load, and never across loads."""
    totals = given.groupby(_ENDS, observed=True)["count"].sum().reset_index()
    both = stored.merge(totals, on=_ENDS, suffixes=("", "_given"))
    if not replace and len(conflicts := both[both["count"] != both["count_given"]]):
        first = conflicts.iloc[0]
        raise InputError(
            f"The graph has {first['count']} untimed visits of {first['tail']!r} to {first['head']!r}, not "
            f"{first['count_given']} ({len(conflicts):,} such totals in all). Load all untimed files in one command, "
            "with --replace to overwrite the totals; nothing was changed."
        )
    totals = pd.concat([stored, totals.assign(start=np.nan, duration=np.nan)]).drop_duplicates(_ENDS, keep="last")
    return totals[totals["count"] > 0]


def _pack(rows: pd.DataFrame, bounds: IntArray) -> dict[str, list[Any]]:
    """A list that would hold nothing is left out. Among known durations, an unknown one is NaN."""
    timed = rows["start"].notna().to_numpy()
    timed_bounds = bounds_of(timed)[bounds]
    packed: dict[str, list[Any]] = {"visits": np.add.reduceat(rows["count"].to_numpy(), bounds[:-1]).tolist()}
    for name, values in (("starts", rows["start"][timed].astype(np.int64)), ("durations", rows["duration"][timed])):
        known = np.diff(bounds_of(values.notna().to_numpy())[timed_bounds]) > 0
        if known.any():
            packed[name] = split(values, timed_bounds)
            for link in np.flatnonzero(~known):
                packed[name][link] = None
    return packed
