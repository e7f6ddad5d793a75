"""Eight weeks of each person's visits: behaviour, then category, then place, then time."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial import KDTree

from analytics.synthetic.neighborhoods import Grid
from analytics.synthetic.residents import Habits
from analytics.synthetic.sampling import draw_columns, draw_from_pools
from graphstore.arrays import FloatArray, IntArray

TIMEZONE = "America/New_York"
FIRST_MONDAY = "2019-04-01"
WEEKS = 8
MEAN_OUTINGS = 68
NIGHTS = 10
HAUNT, NEARBY = 0.78, 0.12
"""The chances that a place is picked among the community's haunts, or for being nearest to home; else it is any."""
TRAVEL_S = 600
MIN_VISIT_S = 120


def make_outings(
    rng: Generator,
    grid: Grid,
    catalog: pd.DataFrame,
    venues: pd.DataFrame,
    residents: pd.DataFrame,
    habits: Habits,
    weights: FloatArray,
) -> pd.DataFrame:
    """Visits to points of interest, with people and places by position and times in seconds from the first midnight."""
    person = np.repeat(np.arange(len(residents)), rng.poisson(rng.gamma(25, MEAN_OUTINGS / 25, len(residents))))
    behavior = draw_columns(rng, weights, person)
    kind = draw_columns(rng, habits.categories, behavior)
    community, home = residents["community"].to_numpy()[person], residents["block_group"].to_numpy()[person]
    place = _pick_places(rng, grid, venues, kind, community, home)
    _, first, habit = np.unique(person * len(catalog) + kind, return_index=True, return_inverse=True)
    place = np.where(rng.random(len(person)) < habits.curiosity[behavior], place, place[first[habit]])
    length_s = 60 * catalog["minutes"].to_numpy()[kind] * rng.lognormal(0, 0.6, len(person))
    return pd.DataFrame(
        {"person": person, "place": place, "start_s": _starts(rng, habits, behavior), "length_s": length_s}
    )


def _pick_places(
    rng: Generator, grid: Grid, venues: pd.DataFrame, kind: IntArray, community: IntArray, home: IntArray
) -> IntArray:
    kinds, appeal = venues["kind"].to_numpy(), venues["appeal"].to_numpy()
    width = kinds.max() + 1
    pool, wanted = venues["community"].to_numpy() * width + kinds, community * width + kind
    motive = rng.random(len(kind))
    haunt = (motive < HAUNT) & np.isin(wanted, pool)
    anywhere = ~haunt & (motive < 1 - NEARBY)
    place = _nearest_of_each_kind(grid, venues)[kind, home]
    place[haunt] = draw_from_pools(rng, pool, appeal, wanted[haunt])
    place[anywhere] = draw_from_pools(rng, kinds, appeal, kind[anywhere])
    return place


def _nearest_of_each_kind(grid: Grid, venues: pd.DataFrame) -> IntArray:
    centers = grid.centers_km
    return np.array(
        [same.index[KDTree(same[["x_km", "y_km"]]).query(centers)[1]] for _, same in venues.groupby("kind")]
    )


def _starts(rng: Generator, habits: Habits, behavior: IntArray) -> FloatArray:
    count = len(behavior)
    weekday = np.where(
        rng.random(count) < habits.weekend[behavior], rng.integers(5, 7, count), rng.integers(0, 5, count)
    )
    day = 7 * rng.integers(0, WEEKS, count) + weekday
    return 3600 * (24 * day + draw_columns(rng, habits.hours, behavior) + rng.random(count))


def make_nights(rng: Generator, home_place: IntArray) -> pd.DataFrame:
    """The nights on which each person's phone was seen at home, in the layout of `make_outings`."""
    shape, spacing = (len(home_place), NIGHTS), 7 * WEEKS // NIGHTS
    day = spacing * np.arange(NIGHTS) + rng.integers(0, spacing, shape)
    start_s = 3600 * (24 * day + rng.uniform(22, 24, shape)).ravel()
    person = np.repeat(np.arange(len(home_place)), NIGHTS)
    length_s = 3600 * rng.uniform(6, 9, len(person))
    return pd.DataFrame({"person": person, "place": home_place[person], "start_s": start_s, "length_s": length_s})


def schedule(plans: pd.DataFrame, users: pd.Series, places: pd.Series) -> pd.DataFrame:
    """The visits file. Nobody is in two places at once: a visit ends in time to travel to the next, or is given up."""
    person, start_s = plans["person"].to_numpy(), plans["start_s"].to_numpy().astype(np.int64)
    timeline = person * 2**32 + start_s
    order = np.argsort(timeline)
    free_s = np.diff(timeline[order], append=np.iinfo(np.int64).max) - TRAVEL_S
    length_s = np.minimum(plans["length_s"].to_numpy()[order], free_s)
    kept = order[length_s >= MIN_VISIT_S]
    midnight_s = int(pd.Timestamp(FIRST_MONDAY, tz=TIMEZONE).timestamp())
    return pd.DataFrame(
        {
            "user": pd.Categorical.from_codes(person[kept], users),
            "place": pd.Categorical.from_codes(plans["place"].to_numpy()[kept], places),
            "time": pd.DatetimeIndex((midnight_s + start_s[kept]).astype("datetime64[s]"), tz="UTC"),
            "duration": length_s[length_s >= MIN_VISIT_S] // 60,
        }
    )
