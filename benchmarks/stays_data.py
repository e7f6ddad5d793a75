"""Pings with planted stays, for the benchmarks."""

import math
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.synthetic.pings import make_pings

PINGS_PER_VISIT, VISITS_PER_PERSON, PINGS_PER_FILE, PLACES = 16.75, 120, 1_000_000, 20_000


def plant(pings: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Visits and places. Two visits in five last a minute, and stand for the pings that are sent on the way."""
    rng = np.random.default_rng(0)
    shape = math.ceil(pings / (PINGS_PER_VISIT * VISITS_PER_PERSON)), VISITS_PER_PERSON
    minutes = np.where(rng.random(shape) < 0.4, 1, 6 + rng.exponential(29.5, shape).round())
    start = np.cumsum(minutes + 20, axis=1) - minutes
    people = [f"{number:016x}" for number in rng.integers(2**63, size=shape[0])]
    places = pd.DataFrame({"id": np.arange(PLACES).astype(str), "latitude": rng.uniform(40.6, 40.85, PLACES)})
    visits = {
        "user": pd.Categorical.from_codes(np.repeat(np.arange(shape[0]), shape[1]), people),
        "place": pd.Categorical.from_codes(rng.integers(PLACES, size=minutes.size), places["id"]),
        "time": pd.Timestamp("2024-04-01", tz="UTC") + pd.to_timedelta(start.ravel(), unit="min"),
        "duration": minutes.ravel(),
    }
    return pd.DataFrame(visits), places.assign(longitude=rng.uniform(-74.1, -73.8, PLACES))


def pings_of(visits: pd.DataFrame, places: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    pings = make_pings(visits, places, rng, interval_s=90, noise_m=10).drop(columns="accuracy")
    return pings.astype({"user": "str", "time": "datetime64[us, UTC]"})


def write_files(pings: int, folder: Path) -> None:
    visits, places = plant(pings)
    rng = np.random.default_rng(1)
    folder.mkdir()
    for k, rows in enumerate(np.array_split(visits["time"].argsort().to_numpy(), max(pings // PINGS_PER_FILE, 1))):
        shuffled = pings_of(visits.iloc[rows], places, rng).sample(frac=1, random_state=rng)
        shuffled.to_parquet(folder / f"part-{k:04}.parquet", index=False)


def recovered(visits: pd.DataFrame, stays: pd.DataFrame) -> float:
    """The share of these people's planted stays of which one stay holds at least 80%."""

    def in_utc(times: pd.Series) -> pd.Series:
        return pd.to_datetime(times, utc=True).dt.as_unit("s")

    stays = pd.DataFrame({"user": stays["user"].astype("str"), **{k: in_utc(stays[k]) for k in ("start", "end")}})
    truth = visits[(visits["duration"] >= 5) & visits["user"].isin(stays["user"].unique())].astype({"user": "str"})
    length = pd.to_timedelta(truth["duration"], unit="min")
    truth = truth.assign(middle=in_utc(truth["time"] + length / 2), until=truth["time"] + length).sort_values("middle")
    both = pd.merge_asof(truth, stays.sort_values("start"), left_on="middle", right_on="start", by="user")
    shared = both["end"].clip(upper=both["until"]) - both["start"].clip(lower=both["time"])
    return (shared.dt.total_seconds() >= 0.8 * 60 * both["duration"]).mean()
