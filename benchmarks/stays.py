"""Stays from pings, beside fastmob and trackintel.

Every tool gets the same synthetic pings: about 2,000 a person, one in a minute or two, with 10 m of noise. The rule is
100 m, 5 minutes and a gap of 60 minutes. Ours is `find_stays` with its cleaning and the diameter rule; the peers
clean nothing and measure from a stay's first ping only. In memory the pings are in order of person and time. The
Parquet files are slices of time with their rows shuffled; fastmob reads them with PyArrow and sorts them itself. Its
text ids are in one Arrow chunk, since it is several times slower with more. All may use every core. Times are the
best of three; trackintel runs once on a tenth of the pings, and its time is multiplied by ten. Quality is the share
of planted stays found with at least 80% of their time.
"""

import warnings
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from analytics.traces.study import find_stays
from benchmarks.stays_data import pings_of, plant, recovered, write_files
from benchmarks.timing import timed, versus

PINGS = 10_000_000


def by_fastmob(pings: pd.DataFrame | pa.Table) -> pd.DataFrame:
    from fastmob.preprocessing import stay_locations

    columns = {"uid_col": "user", "datetime_col": "time", "lat_col": "latitude", "lng_col": "longitude"}
    stays = stay_locations(pings, minutes_for_a_stop=5, spatial_radius_km=0.1, no_data_for_minutes=60, **columns)
    stays = stays.to_pandas() if isinstance(stays, pa.Table) else stays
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


def run(scale: float = 1) -> list[dict[str, str]]:
    visits, places = plant(round(PINGS * scale))
    frame = pa.table(pings_of(visits, places, np.random.default_rng(1))).combine_chunks().to_pandas()
    numbers, people = pd.factorize(frame["user"])
    numbered = frame.assign(user=numbers)
    size = f"{len(frame) / 1e6:.1f}M pings"

    def row(job: str, ours: tuple[float, pd.DataFrame], peer: str, theirs: tuple[float, pd.DataFrame], target: int):
        found = ours[1], theirs[1]
        named = (s.assign(user=people[s["user"].astype(int)]) for s in found) if "integer" in job else found
        quality = " / ".join(f"{recovered(visits, stays):.1%}" for stays in named)
        return versus(f"{size} {job}", ours[0], peer, theirs[0], target, quality)

    ours = timed(lambda: find_stays(frame), 3)
    rows = [row("in memory, text ids", ours, "fastmob", timed(lambda: by_fastmob(frame), 3), 4)]
    ours = timed(lambda: find_stays(numbered), 3)
    rows.append(row("in memory, integer ids", ours, "fastmob", timed(lambda: by_fastmob(numbered), 3), 4))
    tenth = numbered[numbers <= len(people) // 10]
    by_trackintel(numbered[numbers < 8])  # Starting its processes is no part of the time.
    seconds, stays = by_trackintel(tenth)
    rows.append(row("in memory, integer ids", ours, "trackintel", (seconds * len(frame) / len(tenth), stays), 100))
    with TemporaryDirectory() as name:
        folder = Path(name, "pings")
        write_files(round(PINGS * scale), folder)
        ours = timed(lambda: find_stays(folder), 3)
        theirs = timed(lambda: by_fastmob(pq.read_table(folder).combine_chunks()), 3)
    return [*rows, row("in unsorted Parquet files", ours, "fastmob", theirs, 2)]
