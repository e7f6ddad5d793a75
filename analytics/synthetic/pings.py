"""The pings that a phone would send during known visits."""

import numpy as np
import pandas as pd

from analytics.traces.kernels.geometry import DEGREE_M


def make_pings(
    visits: pd.DataFrame,
    places: pd.DataFrame,
    rng: np.random.Generator,
    *,
    interval_s: float = 600,
    noise_m: float = 15,
) -> pd.DataFrame:
    """Pings (user, time, latitude, longitude, accuracy) whose stays are the given visits.

    `visits` has user, place, time and duration in minutes; `places` has id, latitude and longitude. A visit has a
    ping at either end and about one per interval, and one more lies halfway to the person's next visit.
    `noise_m` is the standard deviation along each axis.
    """
    visits = visits.sort_values(["user", "time"], ignore_index=True)
    start = ((visits["time"] - pd.Timestamp(0, tz="UTC")) / pd.Timedelta(seconds=1)).to_numpy()
    length = visits["duration"].to_numpy() * 60
    spot = places.set_index("id").loc[visits["place"].astype(str), ["latitude", "longitude"]].to_numpy()

    steps = np.maximum(np.ceil(length / interval_s).astype(int), 1)
    visit = np.repeat(np.arange(len(visits)), steps + 1)
    step = np.arange(len(visit)) - np.searchsorted(visit, visit)
    jitter = rng.uniform(-0.4, 0.4, len(visit)) * (step > 0) * (step < steps[visit])
    trip = np.flatnonzero(visits["user"].duplicated(keep="last"))

    owner = np.r_[visit, trip]
    during = start[visit] + length[visit] * (step + jitter) / steps[visit]
    seconds = np.r_[during, (start[trip] + length[trip] + start[trip + 1]) / 2].round().astype(np.int64)
    latitude, longitude = np.r_[spot[visit], (spot[trip] + spot[trip + 1]) / 2].T
    north, east = rng.normal(0, noise_m / DEGREE_M, (2, len(owner)))
    pings = {
        "user": visits["user"].array.take(owner),
        "time": pd.to_datetime(seconds, unit="s", utc=True),
        "latitude": latitude + north,
        "longitude": longitude + east / np.cos(np.radians(latitude)),
        "accuracy": np.full(len(owner), float(noise_m)),
    }
    return pd.DataFrame(pings).iloc[np.argsort(owner, kind="stable")].reset_index(drop=True)
