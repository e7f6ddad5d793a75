"""Which of the locations made from stays are homes, and so must not keep their point."""

import pandas as pd

from graphstore.arrays import among
from graphstore.clock import local_seconds
from graphstore.loading.homes import DAY_S, HOUR_S, infer_homes
from graphstore.loading.options import HomeRule

SLEEP_S = 4 * HOUR_S
DEAD_OF_NIGHT_S = 3 * HOUR_S
FEW_NIGHTS = 2


def with_durations(visits: pd.DataFrame) -> pd.DataFrame:
    """User, place, start and duration in minutes, as the graph has them."""
    return visits[["user", "place", "start"]].assign(duration=(visits["end"] - visits["start"]) / 60)


def find_dwellings(visits: pd.DataFrame, timezone: str, rule: HomeRule) -> pd.Index:
    """The places where somebody spent more nights than anywhere else, or four hours on end around 03:00.

    This asks for less evidence than a home does, since a location marked in error loses no more than its point.
    """
    places = pd.Index(visits["place"].unique())
    apart = pd.DataFrame({"block_group": places, "private": False}, places)
    lenient = rule.model_copy(update={"min_nights": min(rule.min_nights, FEW_NIGHTS)})
    main = infer_homes(with_durations(visits), apart, timezone, lenient)["block_group"]
    length = visits["end"] - visits["start"]
    until_dead_of_night = (DEAD_OF_NIGHT_S - local_seconds(visits["start"].to_numpy(), timezone)) % DAY_S
    slept = visits["place"][(length >= SLEEP_S) & (length >= until_dead_of_night)]
    return places[among(places, main) | among(places, slept)]
