"""Why our stays differ from trackintel's and fastmob's.

On the synthetic Garden City pings of the NOMAD project (Watts Lab, MIT licence), at 50 m, 10 minutes and a gap of
60 minutes. A plain Python loop starts from the peers' rule and changes one thing in each row. Its first row is checked
against the stays on which trackintel 1.4.2 and fastmob 0.3.2 agree, and its last against `find_stays`. A diameter of
50 m is a tighter bound than 50 m around the first ping, so the table ends with a diameter of 100 m.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from analytics.earth import in_space
from analytics.traces.study import find_stays
from benchmarks.planted_access import SHARED

DATA = SHARED / "data" / "pings"
DISTANCE_M, DWELL_S, GAP_S = 50, 600, 3_600
STEPS = (
    "The peers' rule",
    "Keep a stay that a gap ends",
    "End at the last ping inside, not at the first outside",
    "After a run that is too short, try again from its second ping",
    "Bound the diameter, not the distance from the first ping",
)
Stays = set[tuple[str, int, int]]


def _spans(time: list[int], points: list[list[float]], step: int) -> Iterator[tuple[int, int]]:
    keeps_cut, ends_inside, retries, by_diameter = (step >= k for k in range(1, len(STEPS)))
    first = 0
    while first < len(time):
        stop, left = first + 1, False
        while stop < len(time) and time[stop] - time[stop - 1] <= GAP_S:
            others = points[first : stop if by_diameter else first + 1]
            if left := any(math.dist(points[stop], other) > DISTANCE_M for other in others):
                break
            stop += 1
        end = time[stop if left and not ends_inside else stop - 1]
        is_stay = end - time[first] >= DWELL_S and (left or keeps_cut or stop == len(time))
        if is_stay:
            yield time[first], end
        first = first + 1 if retries and not is_stay else stop


def by_step(folder: Path) -> list[Stays]:
    people = pd.read_parquet(folder / "garden_city").sort_values("timestamp").groupby("uid")
    tracks = {user: (pings["timestamp"].tolist(), in_space(pings).tolist()) for user, pings in people}
    return [{(u, *span) for u, track in tracks.items() for span in _spans(*track, step)} for step in range(len(STEPS))]


def _as_set(user: pd.Series, *ends: pd.Series) -> Stays:
    return set(zip(user, *(pd.to_datetime(end).dt.as_unit("s").astype("int64") for end in ends), strict=True))


def peers(folder: Path) -> Stays:
    stays = pd.read_csv(folder / "garden_city_peer_stays.csv")
    return _as_set(stays["user_id"], stays["started_at"], stays["finished_at"])


def ours(folder: Path, diameter_m: float = DISTANCE_M) -> Stays:
    stays = find_stays(folder / "garden_city", roaming_distance_m=diameter_m, min_stay_minutes=DWELL_S / 60)
    return _as_set(stays["user"], stays["start"], stays["end"])


def run(scale: float = 1) -> list[dict[str, str]]:
    def row(rule: str, stays: Stays, other: Stays | None = None, name: str = "") -> dict[str, str]:
        hours = sum(end - start for _, start, end in stays) / 3600
        check = "" if other is None else f"{len(stays & other):,} of {name} {len(other):,} are identical"
        return {"Rule": rule, "Stays": f"{len(stays):,}", "Hours": f"{hours:,.0f}", "Check": check}

    if not DATA.is_dir():
        return [{"Rule": "Not run: the Garden City pings are not beside this checkout."}]
    checks = {0: (peers(DATA), "the peers'"), len(STEPS) - 1: (ours(DATA), "our")}
    rows = [row(STEPS[step], stays, *checks.get(step, ())) for step, stays in enumerate(by_step(DATA))]
    return [*rows, row("`find_stays` with a diameter of 100 m", ours(DATA, 2 * DISTANCE_M))]
