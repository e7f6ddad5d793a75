"""Stays from pings.

Every tool gets the same synthetic pings: about 2,000 a person, one a minute or two, with 10 m of noise. The rule is
100 m, 5 minutes and a gap of 60 minutes. Ours is `find_stays` with its cleaning and the diameter rule; the peers
clean nothing and measure from a stay's first ping only. In memory the pings are in order of person and time, with
text ids. The Parquet files are slices of time with their rows shuffled, and fastmob reads them with pandas and sorts
them itself. Times are the best of three; trackintel runs once on a tenth of the pings, and its time is multiplied by
ten. Quality is the share of planted stays found with at least 80% of their time.

The rows on scale each come from one run in a fresh process, and give its peak resident memory.
"""

import resource
import warnings
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

from analytics.synthetic.pings import make_pings
from analytics.traces.study import find_stays
from benchmarks.timing import timed, versus

PINGS_PER_VISIT, VISITS_PER_PERSON, PINGS_PER_FILE, PLACES = 17, 120, 1_000_000, 20_000
PAPER_PINGS = 67e9


def plant(pings: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Visits and places. Two visits in five last a minute, and stand for the pings that are sent on the way."""
    rng = np.random.default_rng(0)
    shape = max(pings // (PINGS_PER_VISIT * VISITS_PER_PERSON), 1), VISITS_PER_PERSON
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


def by_fastmob(pings: pd.DataFrame) -> pd.DataFrame:
    from fastmob.preprocessing import stay_locations

    columns = {"uid_col": "user", "datetime_col": "time", "lat_col": "latitude", "lng_col": "longitude"}
    stays = stay_locations(pings, minutes_for_a_stop=5, spatial_radius_km=0.1, no_data_for_minutes=60, **columns)
    return stays.rename(columns={"time": "start", "leaving_datetime": "end"})


def by_trackintel(pings: pd.DataFrame) -> tuple[float, pd.DataFrame]:
    import geopandas
    import trackintel

    points = geopandas.points_from_xy(pings["longitude"], pings["latitude"], crs="EPSG:4326")
    fixes = trackintel.Positionfixes({"user_id": pings["user"], "tracked_at": pings["time"]}, geometry=points)
    rule = {"dist_threshold": 100, "time_threshold": 5, "gap_threshold": 60, "include_last": True, "n_jobs": -1}
    with warnings.catch_warnings(action="ignore"):
        seconds, (_, stays) = timed(lambda: fixes.generate_staypoints(**rule))
    return seconds, pd.DataFrame({"user": stays["user_id"], "start": stays["started_at"], "end": stays["finished_at"]})


def recovered(visits: pd.DataFrame, stays: pd.DataFrame) -> str:
    def in_utc(times: pd.Series) -> pd.Series:
        return pd.to_datetime(times, utc=True).dt.as_unit("s")

    stays = pd.DataFrame({"user": stays["user"].astype("str"), **{k: in_utc(stays[k]) for k in ("start", "end")}})
    truth = visits[(visits["duration"] >= 5) & visits["user"].isin(stays["user"].unique())].astype({"user": "str"})
    length = pd.to_timedelta(truth["duration"], unit="min")
    truth = truth.assign(middle=in_utc(truth["time"] + length / 2), until=truth["time"] + length).sort_values("middle")
    both = pd.merge_asof(truth, stays.sort_values("start"), left_on="middle", right_on="start", by="user")
    shared = both["end"].clip(upper=both["until"]) - both["start"].clip(lower=both["time"])
    return f"{(shared.dt.total_seconds() >= 0.8 * 60 * both['duration']).mean():.1%}"


def side_by_side(pings: int, folder: Path) -> list[dict[str, str]]:
    visits, places = plant(pings)
    frame = pings_of(visits, places, np.random.default_rng(1))
    tenth = frame[frame["user"].isin(frame["user"].unique()[: max(len(visits) // VISITS_PER_PERSON // 10, 1)])]
    ours_s, ours = timed(lambda: find_stays(frame), 3)
    fastmob_s, fastmob = timed(lambda: by_fastmob(frame), 3)
    trackintel_s, trackintel = by_trackintel(tenth)
    files_s, from_files = timed(lambda: find_stays(folder), 3)
    peer_files_s, peer_from_files = timed(lambda: by_fastmob(pd.read_parquet(folder)), 3)

    def quality(our_stays: pd.DataFrame, theirs: pd.DataFrame) -> str:
        return f"{recovered(visits, our_stays)} / {recovered(visits, theirs)}"

    job, scaled_s = f"{len(frame) / 1e6:.1f}M pings", trackintel_s * len(frame) / len(tenth)
    return [
        versus(f"{job} in memory", ours_s, "fastmob", fastmob_s, 4, quality(ours, fastmob)),
        versus(f"{job} in memory", ours_s, "trackintel", scaled_s, 100, quality(ours, trackintel)),
        versus(f"{job} in unsorted files", files_s, "fastmob", peer_files_s, 2, quality(from_files, peer_from_files)),
    ]


def measured(folder: Path) -> tuple[float, int, float]:
    """Seconds, pings and peak gigabytes of this process."""
    find_stays(pd.read_parquet(next(folder.iterdir())).head(1_000))
    seconds, stays = timed(lambda: find_stays(folder))
    return seconds, stays.attrs["ledger"]["rows_read"], resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


def at_scale(small: Path, large: Path) -> list[dict[str, str]]:
    with ProcessPoolExecutor(1, get_context("forkserver"), max_tasks_per_child=1) as fresh:
        (small_s, few, small_gb), (large_s, many, large_gb) = fresh.map(measured, (small, large))
    met = large_s <= 12 * small_s and large_gb < 3
    return [
        {"Job": f"{few / 1e6:.1f}M pings, files to stays", "Ours": f"{small_s:.3g} s, {small_gb:.2f} GB"},
        {
            "Job": f"{many / 1e6:.1f}M pings, files to stays",
            "Ours": f"{large_s:.3g} s, {large_gb:.2f} GB",
            "Ratio": f"{large_s / small_s:.1f}× the time",
            "Target": "at most 12×, under 3 GB" + ("" if met else ", missed"),
        },
        {
            "Job": f"67 billion pings: an estimate, at {1e9 * large_s / many:.0f} ns a ping",
            "Ours": f"{PAPER_PINGS * large_s / many / 3600:.1f} h, not run",
        },
    ]


def at_one_spot() -> dict[str, str]:
    day = pd.DataFrame({"user": ["a"], "place": "0", "time": pd.Timestamp("2024-04-01", tz="UTC"), "duration": 1440})
    pings = make_pings(day, plant(1)[1], np.random.default_rng(2), interval_s=1, noise_m=10)
    return {"Job": "A day of one-second pings at one spot", "Ours": f"{timed(lambda: find_stays(pings), 3)[0]:.3g} s"}


def run(pings: int = 10_000_000) -> list[dict[str, str]]:
    with TemporaryDirectory() as folder:
        small, large = Path(folder, "small"), Path(folder, "large")
        write_files(pings, small)
        rows = side_by_side(pings, small)
        write_files(10 * pings, large)
        return [*rows, *at_scale(small, large), at_one_spot()]
