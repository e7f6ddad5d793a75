"""Communities' territories, and the points of interest that each community frequents."""

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist
from scipy.special import softmax

from analytics.synthetic.catalog import MALL
from analytics.synthetic.neighborhoods import Grid
from analytics.synthetic.sampling import draw_columns
from graphstore.arrays import FloatArray

MALL_RADIUS_KM = 0.3
GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))


def make_territories(rng: Generator, grid: Grid, areas: pd.DataFrame, communities: int) -> FloatArray:
    """Each community's share of each block group. The poorer the block group, the more its nearest community leads."""
    position = grid.cells / grid.cells.max(axis=0) - 0.5
    angle = np.arange(communities) * GOLDEN_ANGLE + rng.uniform(0, 2 * np.pi)
    radius = 0.5 * np.sqrt((np.arange(communities) + 0.5) / communities)
    distance = cdist(position, radius[:, None] * np.column_stack([np.cos(angle), np.sin(angle)])) * np.sqrt(communities)
    return softmax(-distance * (1.8 + 3 * areas[["poverty_ratio"]].to_numpy()), axis=1)


def make_venues(rng: Generator, grid: Grid, catalog: pd.DataFrame, territories: FloatArray, count: int) -> pd.DataFrame:
    """Places dealt evenly to categories and communities, and set along the shopping streets of their territory."""
    kind = np.arange(count) % len(catalog)
    community = (np.arange(count) // len(catalog) + kind) % territories.shape[1]
    commerce = np.exp(0.6 * grid.fields(rng, 1)[0])
    block_group = draw_columns(rng, territories.T * commerce, community)
    x_km, y_km = grid.scatter(rng, block_group).T
    venues = catalog.iloc[kind][["category", "naics"]].reset_index(drop=True)
    venues = venues.assign(kind=kind, community=community, block_group=block_group, x_km=x_km, y_km=y_km)
    # Shuffled, so that an id says nothing about the truth.
    venues = venues.assign(appeal=rng.lognormal(0, 0.7, count)).iloc[rng.permutation(count)].reset_index(drop=True)
    return venues.assign(id=[f"p{index:06d}" for index in range(count)], parent=_parents(venues))


def _parents(venues: pd.DataFrame) -> pd.Series:
    """The position of the mall that a place stands in, or -1."""
    km, is_mall = venues[["x_km", "y_km"]].to_numpy(), venues["category"] == MALL
    distance, nearest = KDTree(km[is_mall]).query(km)
    return pd.Series(np.flatnonzero(is_mall)[nearest]).where((distance < MALL_RADIUS_KM) & ~is_mall, -1)
