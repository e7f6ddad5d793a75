"""Every treatment's effect on every outcome in one table of areas, or the reason why there is no estimate."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd
from scipy import sparse, stats

from analytics.access.inference import covariate_balance, matched_effects, paired_effects, raw_correlations
from analytics.access.matching import Matching, match_areas
from analytics.access.nearby import bartlett_kernel
from analytics.access.parameters import AccessParameters
from graphstore.features import LEVELS, quantile_levels

AREAS_PER_TERM = 3
MIN_DIFFERING = 10
NUMBERS = [
    *("estimate", "low", "high", "p", "q", "standard_error", "unadjusted", "unadjusted_low", "unadjusted_high"),
    *("correlation", "correlation_p", "overlap", "imbalance_before", "imbalance_after"),
    *("robustness", "robustness_interval"),
]
EFFECT_COLUMNS = ["outcome", "feature", *NUMBERS, "reverses", "areas", "people", "message"]
BALANCE_COLUMNS = ["outcome", "feature", "covariate", "before", "after"]
PAIR_COLUMNS = ["outcome", "feature", "area", "match", "area_level", "match_level", "area_score", "match_score"]


@dataclass(frozen=True)
class AreaTable:
    """Areas with latitude, longitude and features, and the roles that those features play."""

    frame: pd.DataFrame
    treatments: tuple[str, ...]
    covariates: tuple[str, ...]

    @property
    def features(self) -> list[str]:
        return list(dict.fromkeys(self.treatments + self.covariates))

    def levels(self, feature: str) -> pd.Series:
        """Quintiles over all these areas, so that a level means the same whichever of them have an outcome."""
        return pd.Series(quantile_levels(self.frame[feature].to_numpy(np.float64)), self.frame.index)


@dataclass(frozen=True)
class Effects:
    effects: pd.DataFrame
    balance: pd.DataFrame
    pairs: pd.DataFrame


def estimate_effects(
    areas: AreaTable, outcomes: pd.DataFrame, p: AccessParameters, people: pd.DataFrame | None = None
) -> Effects:
    """Match once per treatment and set of complete areas, and estimate each outcome's change per level.

    `people` counts the individuals behind each value of the outcomes that come from individuals.
    """
    outcomes = outcomes.reindex(areas.frame.index)
    people = pd.DataFrame(people, outcomes.index, outcomes.columns, dtype=float)
    points = areas.frame[["latitude", "longitude"]].to_numpy(np.float64)

    @lru_cache(maxsize=1)
    def kernel(rows: bytes) -> sparse.csr_array:
        return bartlett_kernel(points[np.frombuffer(rows, dtype=bool)], p.kernel_km)

    parts = []
    for rows, feature, covariates, names in _designs(areas, outcomes):
        keep = np.frombuffer(rows, dtype=bool)
        features, level = areas.frame.loc[keep, [feature, *covariates]], areas.levels(feature)[keep]
        parts.append(_one_design(features, level, outcomes.loc[keep, names], kernel(rows), p))
        parts[-1].effects["people"] = people.loc[keep, names].sum(min_count=1).to_numpy()
    order = pd.MultiIndex.from_product([outcomes.columns, areas.treatments], names=["outcome", "feature"])
    effects = pd.concat(part.effects for part in parts).set_index(order.names).reindex(order).reset_index()
    return Effects(
        with_q_values(effects.reindex(columns=EFFECT_COLUMNS)),
        stacked([part.balance for part in parts], BALANCE_COLUMNS),
        stacked([part.pairs for part in parts], PAIR_COLUMNS),
    )


def with_q_values(effects: pd.DataFrame) -> pd.DataFrame:
    """The table with Benjamini-Hochberg q-values over all its estimates, and with its sign reversals marked."""
    tested = effects["p"].dropna()
    return effects.assign(
        q=pd.Series(stats.false_discovery_control(tested), tested.index),
        reverses=effects["estimate"] * effects["correlation"] < 0,
    )


def stacked(frames: Sequence[pd.DataFrame], columns: Sequence[str]) -> pd.DataFrame:
    """The frames one below the other, with these columns even if there is no row."""
    filled = [frame for frame in frames if len(frame)]
    return pd.concat(filled or [pd.DataFrame()], ignore_index=True).reindex(columns=columns)


def _designs(areas: AreaTable, outcomes: pd.DataFrame) -> Iterator[tuple[bytes, str, tuple[str, ...], list[str]]]:
    """Complete rows, treatment and covariates, with the outcomes that share them; equal rows come together."""
    shared = defaultdict(list)
    known = areas.frame.notna()
    for feature in areas.treatments:
        for name in outcomes:
            covariates = tuple(c for c in areas.covariates if c not in (feature, name))
            rows = known[[feature, *covariates]].to_numpy().all(axis=1) & outcomes[name].notna().to_numpy()
            shared[rows.tobytes(), feature, covariates].append(name)
    return ((*design, names) for design, names in sorted(shared.items()))


def _one_design(
    features: pd.DataFrame, level: pd.Series, outcomes: pd.DataFrame, kernel: sparse.csr_array, p: AccessParameters
) -> Effects:
    """`features` holds the treatment and then the covariates."""
    feature, covariates = features.columns[0], features.iloc[:, 1:]
    rows = pd.DataFrame({"outcome": outcomes.columns, "feature": feature, "areas": len(features)})
    rows["message"] = [_obstacle(features, level, outcomes[name]) for name in outcomes]
    names = list(rows["outcome"][rows["message"] == ""])
    if not names:
        return Effects(rows, pd.DataFrame(), pd.DataFrame())
    x, y = covariates.to_numpy(np.float64), outcomes[names].to_numpy(np.float64)
    matching = match_areas(level.to_numpy(), x, np.random.default_rng(p.seed))
    rows["overlap"] = matching.overlap
    if matching.overlap < p.min_overlap:
        message = (
            f"No overlap: the covariates all but determine {feature}, and only {matching.overlap:.0%} of the areas "
            "have a close match at another level. Leave out the covariate that measures the same thing."
        )
        return Effects(rows.replace({"message": {"": message}}), pd.DataFrame(), pd.DataFrame())
    balance = covariate_balance(matching, x).assign(feature=feature, covariate=covariates.columns)
    found = matched_effects(matching, x, y, kernel).join(paired_effects(matching, y))
    found = found.join(raw_correlations(features[feature].to_numpy(np.float64), y)).assign(
        outcome=names, imbalance_before=balance["before"].abs().max(), imbalance_after=balance["after"].abs().max()
    )
    each = pd.DataFrame({"outcome": names})
    pairs = _pairs(matching, features.index).assign(feature=feature)
    return Effects(rows.merge(found, how="left"), each.merge(balance, how="cross"), each.merge(pairs, how="cross"))


def _obstacle(features: pd.DataFrame, level: pd.Series, outcome: pd.Series) -> str:
    needed = max(AREAS_PER_TERM * (LEVELS + 3 * (features.shape[1] - 1)), 3 * MIN_DIFFERING)
    if outcome.name == features.columns[0]:
        return "The treatment is the outcome."
    if len(features) < needed:
        return f"Only {len(features)} areas have the treatment, covariates and outcome; the model needs {needed}."
    if _differing(level) < MIN_DIFFERING:
        return f"{features.columns[0]} has the same level in all, or nearly all, of these areas."
    if _differing(outcome) < MIN_DIFFERING:
        return f"{outcome.name} has the same value in all, or nearly all, of these areas."
    return ""


def _differing(values: pd.Series) -> int:
    return len(values) - int(values.value_counts(sort=False).max())


def _pairs(matching: Matching, ids: pd.Index) -> pd.DataFrame:
    sides = {"area": np.arange(len(ids)), "match": matching.match}
    columns = {"": ids, "_level": matching.level, "_score": matching.score}
    return pd.DataFrame({side + name: values[rows] for side, rows in sides.items() for name, values in columns.items()})
