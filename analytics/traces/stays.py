"""Stays: runs of one person's pings that keep to one spot."""

import math

import numpy as np
import pyarrow as pa

from analytics.traces.kernels.stays import find_runs, lingered
from analytics.traces.parameters import StayRule
from analytics.traces.tracks import Tracks
from graphstore.reading.pings_columns import pooled


def detect_stays(tracks: Tracks, rule: StayRule) -> pa.Table:
    """The stays in clean tracks, by the rule of Hariharan and Toyama (2004) or by the convex hull.

    A stay ends at its last ping inside. Two departures from the paper: no stay spans a gap in the data, and its
    position is the mean of its pings and not their medoid, which keeps one ping's noise.

    Beside user (dictionary-encoded), start and end (UTC seconds), latitude, longitude and pings, three flags serve to
    rejoin stays: `follows` (the person has not left since their last stay), `opens` and `closes` (it holds their first
    or last ping).
    """
    pings = tracks.time, tracks.latitude, tracks.longitude
    roaming_m, gap_s = float(rule.roaming_distance_m), 60.0 * rule.max_gap_minutes
    area_m2 = float(rule.max_hull_area_m2) if rule.rule == "hull" else math.inf
    count = len(tracks.time)
    room = pooled((3, count // 2), np.int64), pooled((2, count // 2), float), pooled((count,), complex)
    runs, centres = find_runs(tracks.bounds, *pings, roaming_m, 60.0 * rule.min_stay_minutes, gap_s, area_m2, *room)
    person, first, last = runs
    follows = np.zeros(len(person), bool)
    follows[1:] = (person[1:] == person[:-1]) & lingered(*pings, last[:-1], first[1:], centres, roaming_m, gap_s)
    return pa.table(
        {
            "user": pa.DictionaryArray.from_arrays(_whole(person, pa.int32()), tracks.user, safe=False),
            "start": _whole(tracks.time[first], pa.int64()),
            "end": _whole(tracks.time[last], pa.int64()),
            "latitude": centres[0],
            "longitude": centres[1],
            "pings": last - first + 1,
            "follows": follows,
            "opens": first == tracks.bounds[person],
            "closes": last + 1 == tracks.bounds[person + 1],
        }
    )


def _whole(numbers: np.ndarray, kind: pa.DataType) -> pa.Array:
    """Cast by Arrow, whose pool has memory that is mapped already."""
    return pa.array(numbers).cast(kind, safe=False)
