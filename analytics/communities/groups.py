"""Affinity by the race and the poverty of tracts (the paper's Figures 9 and 10)."""

import numpy as np
import pandas as pd
from scipy import stats

from graphstore.arrays import FloatArray

FEATURES = ("white_ratio", "black_ratio", "poverty_ratio")
CONTRASTS = (("white", "black"), ("advantaged", "disadvantaged"))
DOMINANT_SHARE = 0.7
ADVANTAGED_POVERTY = 0.2
DISADVANTAGED_POVERTY = 0.4
MIN_TRACTS = 10
RESAMPLES = 2000


def tract_groups(tracts: pd.DataFrame) -> pd.DataFrame:
    """Tracts × groups: whether the tract is in the group."""
    white, black, poverty = (tracts[feature] for feature in FEATURES)
    return pd.DataFrame(
        {
            "all": True,
            "white": white > DOMINANT_SHARE,
            "black": black > DOMINANT_SHARE,
            "advantaged": poverty <= ADVANTAGED_POVERTY,
            "disadvantaged": poverty >= DISADVANTAGED_POVERTY,
        }
    )


def group_affinity(tracts: pd.DataFrame, groups: pd.DataFrame, seed: int) -> pd.DataFrame:
    """Each group's average of `tract_affinity`, with a 95% bootstrap interval over tracts."""
    rows = []
    for group, members in _members(tracts, groups).items():
        counts = {"group": group, "tracts": len(members), "people": members["people"].sum()}
        rows.append(counts | _estimate("affinity", [members["affinity"].to_numpy()], seed))
    return pd.DataFrame(rows)


def contrasts(tracts: pd.DataFrame, groups: pd.DataFrame, seed: int) -> pd.DataFrame:
    """The first group's average less the second's, with a 95% bootstrap interval. `people` is of the smaller."""
    members, rows = _members(tracts, groups), []
    for first, second in CONTRASTS:
        pair = members[first], members[second]
        counts = {"first_tracts": len(pair[0]), "second_tracts": len(pair[1])}
        counts["people"] = min(part["people"].sum() for part in pair)
        estimate = _estimate("difference", [part["affinity"].to_numpy() for part in pair], seed)
        rows.append({"first": first, "second": second} | counts | estimate)
    return pd.DataFrame(rows)


def _members(tracts: pd.DataFrame, groups: pd.DataFrame) -> dict[str, pd.DataFrame]:
    return {group: tracts[belongs] for group, belongs in groups.reindex(tracts.index, fill_value=False).items()}


def _estimate(name: str, samples: list[FloatArray], seed: int) -> dict[str, float | bool]:
    if min(map(len, samples)) < MIN_TRACTS:
        return {"estimable": False, name: np.nan, "low": np.nan, "high": np.nan}
    low, high = stats.bootstrap(
        samples, _mean_or_gap, n_resamples=RESAMPLES, batch=100, method="percentile", rng=np.random.default_rng(seed)
    ).confidence_interval
    return {"estimable": True, name: float(_mean_or_gap(*samples)), "low": low, "high": high}


def _mean_or_gap(first: FloatArray, second: FloatArray | None = None, *, axis: int = -1) -> FloatArray:
    return first.mean(axis) - (0 if second is None else second.mean(axis))
