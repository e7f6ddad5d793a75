"""Homes from nights."""

import numpy as np
import pandas as pd

from graphstore.arrays import stretches
from graphstore.clock import local_seconds
from graphstore.loading.options import HomeRule

HOUR_S = 3600
DAY_S = 24 * HOUR_S


def infer_homes(visits: pd.DataFrame, locations: pd.DataFrame, timezone: str, rule: HomeRule) -> pd.DataFrame:
    """By user: the `block_group` with the most distinct `nights`, if it has enough and a strict lead.

    `visits` has `user`, `place`, `start` and `duration`. `locations`, by id, has `block_group` and `private`.
    A place outside every area competes on its own, and gives no home if it wins.
    """
    user, place = (visits[name].astype("category").cat for name in ("user", "place"))
    at = locations.reindex(place.categories)
    area, areas = pd.factorize(at["block_group"])
    area = np.where(area < 0, len(areas) + np.arange(len(area)), area)
    start, duration = visits["start"].to_numpy(float), visits["duration"].to_numpy(float)
    counted = np.isfinite(start)
    if rule.night_visits == "private":
        counted &= np.isfinite(duration) | at["private"].eq(True).to_numpy()[place.codes]
    rows = np.flatnonzero(counted)
    which, night = _nights(start[rows], start[rows] + 60 * np.nan_to_num(duration[rows]), timezone, rule)
    spent = pd.DataFrame(
        {"user": user.codes.to_numpy()[rows[which]], "area": area[place.codes.to_numpy()[rows[which]]], "night": night}
    )
    tally = spent.drop_duplicates().groupby(["user", "area"]).size().reset_index(name="nights")
    best = tally[tally["nights"] == tally.groupby("user")["nights"].transform("max")]
    best = best.drop_duplicates("user", keep=False)
    best = best[(best["nights"] >= rule.min_nights) & (best["area"] < len(areas))]
    return pd.DataFrame(
        {"block_group": areas[best["area"]].astype("str"), "nights": best["nights"].to_numpy()},
        pd.Index(user.categories[best["user"]], name="user"),
    )


def _nights(start: np.ndarray, end: np.ndarray, timezone: str, rule: HomeRule) -> tuple[np.ndarray, np.ndarray]:
    """Each (visit, night) that overlap, a night being numbered by the day on which it starts."""
    opens, length = rule.night_start * HOUR_S, (rule.night_end - rule.night_start) % 24 * HOUR_S
    first = (local_seconds(start, timezone) - opens - length) // DAY_S + 1
    # A stay that ends as the night starts has no part in it.
    last = (local_seconds(np.maximum(start, end - 1), timezone) - opens) // DAY_S
    count = np.maximum(last - first + 1, 0)
    return np.repeat(np.arange(len(first)), count), stretches(first, count)
