"""The planted accessibility gaps: how often each block group's residents visit each group of categories."""

import numpy as np
import pandas as pd
from numpy.random import Generator

from analytics.synthetic.neighborhoods import Grid
from graphstore.features import MIN_POPULATION, quantile_levels

MEAN_VISITS = pd.Series(
    {"Sports": 700.0, "Art and Recreation": 900.0, "Education": 1200.0, "Health": 800.0, "Other": 2500.0}
)
"""Visits per 100 residents over both periods, at the middle level of every feature."""
EFFECTS = pd.DataFrame(
    {
        "female_ratio": [-15.0, 0.0, 20.0, 25.0, -90.0],
        "white_ratio": [25.0, 45.0, 0.0, -30.0, -130.0],
        "bachelor_ratio": [0.0, 50.0, 55.0, 20.0, 0.0],
        "income": [70.0, 35.0, 0.0, 90.0, 60.0],
        "disability_ratio": [-25.0, -30.0, -20.0, 0.0, 75.0],
        "young_ratio": [10.0, 0.0, 60.0, 0.0, 0.0],
        "old_ratio": [-15.0, 0.0, 0.0, 30.0, 0.0],
    },
    index=MEAN_VISITS.index,
).T
"""Visits per 100 residents that one level of a feature adds."""
ALL = "All"
"""The sum over the groups: the outcome `visits_per_100`."""
SPECIAL = {("white_ratio", ALL): "reversed", ("disability_ratio", ALL): "zero"}
"""Both go with income, whose effect hides the first and fakes the second."""
MEAN_REDUCTION = 0.4
REDUCTION_EFFECTS = pd.Series({"income": 0.03, "bachelor_ratio": 0.02}).reindex(EFFECTS.index, fill_value=0.0)
"""What one level adds to the relative reduction from the first period to the second, in every group."""
NOISE = 0.07
SPATIAL_VARIANCE = 0.2


def planted_gaps() -> pd.DataFrame:
    """The truth, one row per feature and group of categories."""
    gaps = _with_total(EFFECTS).rename_axis(index="feature", columns="category").stack().rename("effect").reset_index()
    kind = [SPECIAL.get(pair, "") for pair in zip(gaps["feature"], gaps["category"], strict=True)]
    return gaps.assign(reduction_effect=gaps["feature"].map(REDUCTION_EFFECTS), kind=kind)


def draw_visit_rates(rng: Generator, grid: Grid, areas: pd.DataFrame) -> pd.DataFrame:
    """Visits per 100 residents: the planted effects, plus noise of which neighbours share a part."""
    shared, own = grid.fields(rng, len(MEAN_VISITS)).T, rng.standard_normal((len(areas), len(MEAN_VISITS)))
    noise = NOISE * (np.sqrt(SPATIAL_VARIANCE) * shared + np.sqrt(1 - SPATIAL_VARIANCE) * own)
    return _with_total((_levels_from_middle(areas) @ EFFECTS + MEAN_VISITS.to_numpy() * (1 + noise)).clip(lower=0))


def draw_reductions(rng: Generator, areas: pd.DataFrame) -> pd.DataFrame:
    """The share of its first period's visits that a block group gives up in the second."""
    expected = MEAN_REDUCTION + _levels_from_middle(areas) @ REDUCTION_EFFECTS
    return pd.DataFrame({group: expected + rng.normal(0, 0.03, len(areas)) for group in MEAN_VISITS.index})


def _with_total(by_group: pd.DataFrame) -> pd.DataFrame:
    return by_group.assign(**{ALL: by_group.sum(axis=1)})


def _levels_from_middle(areas: pd.DataFrame) -> pd.DataFrame:
    features = areas[EFFECTS.index].where(areas["population"] >= MIN_POPULATION).set_axis(areas["id"])
    levels = features.apply(lambda feature: quantile_levels(feature.to_numpy()))
    return (levels - 3).where(levels > 0, 0)
