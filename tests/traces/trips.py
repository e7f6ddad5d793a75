"""Small tracks, written as minutes and metres."""

import numpy as np
import pandas as pd
import shapely

START = pd.Timestamp("2024-04-01 00:00", tz="America/New_York")
ORIGIN = 40.7, -74.0
DEGREE_M = 111_195.08
A, B, C = (0, 0), (1_000, 0), (0, 1_000)


def degrees(east, north, origin=ORIGIN):
    """Latitude and longitude of a point so many metres from the origin."""
    longitude = origin[1] + np.asarray(east) / DEGREE_M / np.cos(np.radians(origin[0]))
    return origin[0] + np.asarray(north) / DEGREE_M, (longitude + 180) % 360 - 180


def track(*pings, user="ann", origin=ORIGIN, start=START):
    """Pings from (minute, (east, north))."""
    minutes, spots = zip(*pings, strict=True)
    latitude, longitude = degrees(*np.array(spots, float).T, origin)
    time = (start + pd.to_timedelta(np.round(60 * np.array(minutes)), unit="s")).tz_convert("UTC")
    return pd.DataFrame({"user": user, "time": time, "latitude": latitude, "longitude": longitude})


def at(spot, first, last, step=10):
    """A ping every few minutes at one spot, both ends included."""
    return [(minute, spot) for minute in [*range(first, last, step), last]]


def nights(spot, *days):
    """From 23:00 to 05:00."""
    return [ping for day in days for ping in at(spot, 1440 * day + 1380, 1440 * day + 1740, 30)]


def spans(stays):
    """Each stay's first and last minute."""
    minutes = [((stays[end] - START) / pd.Timedelta(minutes=1)).tolist() for end in ("start", "end")]
    return list(zip(*minutes, strict=True))


def square(spot, half_m):
    south, west = degrees(spot[0] - half_m, spot[1] - half_m)
    north, east = degrees(spot[0] + half_m, spot[1] + half_m)
    return shapely.box(west, south, east, north)


def crowd(people=12, visits=20, seed=0):
    """People who move between a few spots, with noise, in order of person and time."""
    rng = np.random.default_rng(seed)
    tracks = []
    for person in range(people):
        spots = np.repeat(rng.integers(0, 5, (visits, 2)) * 400, rng.integers(1, 9, visits), axis=0)
        minutes = np.cumsum(rng.integers(1, 12, len(spots)))
        tracks.append(track(*zip(minutes, spots + rng.normal(0, 15, spots.shape), strict=True), user=f"p{person}"))
    return pd.concat(tracks, ignore_index=True)
