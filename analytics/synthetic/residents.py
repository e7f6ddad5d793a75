"""The planted behaviours, the sampled people who mix them, and what that does to their tracts."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.special import softmax
from scipy.stats import zscore

from analytics.synthetic.catalog import STAPLES
from analytics.synthetic.neighborhoods import Grid
from analytics.synthetic.sampling import draw_columns
from graphstore.arrays import FloatArray

OWN, STAPLE, STRAY = 0.76, 0.14, 0.10
"""Shares of a behaviour's visits that go to its own categories, to the staples, and to any."""
MIXING = 2.0
"""The Dirichlet concentration of a person's weights: most people mix two or three behaviours."""
HOUSEMATES = 0.15
DEMOGRAPHICS = ["density", "median_income", "black_ratio", "transit_ratio"]
# Mean, scale, and the effects of DEMOGRAPHICS in scales per standard deviation.
TRACT_OUTCOMES = {
    "commute_minutes": (32.0, 3.0, (-0.4, 0.0, 0.2, 0.5)),
    "distance_km": (24.0, 2.5, (-0.6, 0.3, 0.0, -0.2)),
    "pct_inactive": (26.0, 2.0, (0.0, -0.6, 0.3, 0.0)),
    "pct_obesity": (30.0, 2.0, (-0.2, -0.5, 0.4, 0.0)),
}


@dataclass(frozen=True)
class Habits:
    """One row per behaviour."""

    names: list[str]
    categories: FloatArray
    hours: FloatArray
    weekend: FloatArray
    curiosity: FloatArray
    """The chance of picking a place afresh rather than going back to a favourite."""


def make_habits(rng: Generator, catalog: pd.DataFrame, behaviors: int) -> Habits:
    """Each behaviour favours one stretch of the catalog, and keeps the hours of its favourite category."""
    owner = np.arange(len(catalog)) * behaviors // len(catalog)
    shape = behaviors, len(catalog)
    own = rng.gamma(3.0, size=shape) * (owner == np.arange(behaviors)[:, None])
    staple = rng.gamma(3.0, size=shape) * catalog["category"].isin(STAPLES).to_numpy()
    categories = OWN * _shares(own) + STAPLE * _shares(staple) + STRAY * _shares(rng.gamma(0.5, size=shape))
    favourite = catalog.iloc[own.argmax(axis=1)]
    hour = np.arange(24) + 0.5
    awake = np.where((hour > 6) & (hour < 23), 1.0, 0.15)
    hours = awake * (0.1 + np.exp(5 * (np.cos((hour - favourite[["peak_hour"]].to_numpy()) * np.pi / 12) - 1)))
    curiosity = rng.permutation(np.linspace(0.4, 0.95, behaviors))
    return Habits(list(favourite["category"]), categories, _shares(hours), favourite["weekend"].to_numpy(), curiosity)


def _shares(amounts: FloatArray) -> FloatArray:
    return amounts / amounts.sum(axis=1, keepdims=True)


def phone_share(areas: pd.DataFrame) -> FloatArray:
    """The share of residents who carry a tracked phone, which rises with income."""
    return 0.08 * np.exp(0.15 * zscore(np.log(areas["income"].to_numpy())))


def make_residents(
    rng: Generator, grid: Grid, areas: pd.DataFrame, territories: FloatArray, count: int
) -> pd.DataFrame:
    """People with a dwelling, its block group and point, and a community. Some share a dwelling."""
    dwellings = max(1, round(count * (1 - HOUSEMATES)))
    phones = areas["population"].to_numpy() * phone_share(areas)
    block_group = rng.choice(len(areas), dwellings, p=phones / phones.sum())
    dwelling = rng.permutation(np.concatenate([np.arange(dwellings), rng.integers(0, dwellings, count - dwellings)]))
    x_km, y_km = grid.scatter(rng, block_group)[dwelling].T
    return pd.DataFrame(
        {
            "user": [f"u{index:06d}" for index in range(count)],
            "dwelling": dwelling,
            "block_group": block_group[dwelling],
            "community": draw_columns(rng, territories, block_group[dwelling]),
            "x_km": x_km,
            "y_km": y_km,
        }
    )


def make_weights(rng: Generator, areas: pd.DataFrame, residents: pd.DataFrame, behaviors: int) -> FloatArray:
    """Each person's mix of behaviours, which leans a little with their neighbourhood and their community."""
    setting = zscore(areas[["median_income", "transit_ratio"]].rank().to_numpy())[residents["block_group"]]
    by_community = rng.normal(0, 0.3, (residents["community"].max() + 1, behaviors))[residents["community"]]
    leaning = softmax(setting @ rng.normal(0, 0.2, (2, behaviors)) + by_community, axis=1)
    return _shares(rng.gamma(MIXING * leaning) + 1e-9)


def make_tract_outcomes(
    rng: Generator, areas: pd.DataFrame, residents: pd.DataFrame, weights: pd.DataFrame
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Outcomes that are linear in a tract's mean weights and demographics, and their coefficients per unit."""
    demographics = _tract_demographics(areas)
    lifestyle = weights.groupby(areas["tract"].to_numpy()[residents["block_group"]]).mean()
    terms = pd.concat([lifestyle.reindex(demographics.index).fillna(weights.mean()), demographics], axis=1)
    ladder = np.linspace(-5, 5, weights.shape[1])
    outcomes, coefficients = {}, {}
    for name, (mean, scale, effects) in TRACT_OUTCOMES.items():
        coefficients[name] = scale * np.concatenate([rng.permutation(ladder), effects / demographics.std().to_numpy()])
        outcomes[name] = mean + (terms - terms.mean()) @ coefficients[name] + rng.normal(0, scale / 2, len(terms))
    tracts = pd.DataFrame(outcomes).round(2).rename_axis("id").reset_index()
    return tracts, pd.DataFrame(coefficients, index=terms.columns.rename("term"))


def _tract_demographics(areas: pd.DataFrame) -> pd.DataFrame:
    totals = areas.groupby("tract")[["population", "land_area_m2"]].sum()
    weighted = areas[DEMOGRAPHICS[1:]].mul(areas["population"], axis=0).groupby(areas["tract"]).sum()
    density = totals["population"] / totals["land_area_m2"] * 1e6
    return weighted.div(totals["population"], axis=0).assign(density=density)[DEMOGRAPHICS]
