"""The demographic features of an area, their levels and their means."""

import numpy as np
import pandas as pd

from graphstore.arrays import BoolArray, FloatArray, IntArray

SHARES = (
    "female_ratio",
    "white_ratio",
    "black_ratio",
    "bachelor_ratio",
    "disability_ratio",
    "young_ratio",
    "old_ratio",
    "poverty_ratio",
    "transit_ratio",
)
FEATURES = (*SHARES, "income", "median_income", "density")
MIN_POPULATION = 100
LEVELS = 5


def in_city(latitudes: FloatArray) -> BoolArray:
    """A county's table may reach beyond the city's polygons, and its other areas would shift the quantiles."""
    placed = np.isfinite(latitudes)
    return placed | (not placed.any())


def quantile_levels(values: FloatArray, levels: int = LEVELS) -> IntArray:
    """The quantile of each value, from 1 up without gaps, and 0 where it is missing.

    Equal values share a level, so there may be fewer than `levels`.
    """
    known = np.isfinite(values)
    result = np.zeros(len(values), dtype=np.int64)
    if known.any():
        _, which, ties = np.unique(values[known], return_inverse=True, return_counts=True)
        middle_rank = (np.cumsum(ties) - ties / 2) / known.sum()
        result[known] = np.unique((middle_rank * levels).astype(int), return_inverse=True)[1][which] + 1
    return result


def group_means(values: pd.DataFrame, group: pd.Series, weight: pd.Series) -> pd.DataFrame:
    """Each column's weighted mean in each group, over the rows that have a value."""
    totals = values.mul(weight, axis=0).groupby(group).sum()
    return totals / values.notna().mul(weight, axis=0).groupby(group).sum()
