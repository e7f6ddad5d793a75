"""Outcomes and flows with known effects, planted on real or synthetic demographics."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from analytics.access.categories import PAPER_GROUPS
from analytics.access.effects import AreaTable
from analytics.access.outcomes import AreaVisits
from analytics.access.parameters import COVARIATES, TREATMENTS
from analytics.synthetic.neighborhoods import make_areas, make_grid
from graphstore.features import MIN_POPULATION

SHARED = Path(__file__).parents[2] / "shared"
LARGEST_CITY = 14_000
PHILADELPHIA = 1_326
KM_PER_DEGREE = 111.2
NAICS = ("712110", "713940", "611110", "621111")
POIS_PER_AREA = 2.5


def demographics():
    """Philadelphia's block groups if they lie beside this checkout, or as many synthetic ones, and which it is."""
    return ("Philadelphia", philadelphia()) if (SHARED / "data").is_dir() else ("synthetic", synthetic(PHILADELPHIA))


def philadelphia(shared=SHARED):
    names = {
        "Total population": "population",
        "average_income": "income",
        "disability_household_ratio": "disability_ratio",
        "population_young_ratio": "young_ratio",
        "population_old_ratio": "old_ratio",
    }
    path = shared / "data" / "philadelphia" / "block_group_acs.csv"
    return _table(pd.read_csv(path, dtype={"census_block_group": str}, index_col=0).rename(columns=names))


def synthetic(block_groups, seed=0):
    random = np.random.default_rng(seed)
    return _table(make_areas(random, make_grid(random, block_groups)).set_index("id"))


def _table(frame):
    frame = frame[["population", "latitude", "longitude", *COVARIATES]].dropna().rename_axis("id").sort_index()
    return AreaTable(frame[frame["population"] >= MIN_POPULATION], TREATMENTS, COVARIATES)


def plane_km(table):
    latitude, longitude = table.frame["latitude"], table.frame["longitude"]
    return KM_PER_DEGREE * np.column_stack([latitude, longitude * np.cos(np.radians(latitude.mean()))])


def noise(table, draws, random, spatial_share=0.0, range_km=1.0):
    """Areas × draws with variance 1, of which `spatial_share` has an exponential covariance."""
    points = plane_km(table)
    covariance = spatial_share * np.exp(-cdist(points, points) / range_km) + (1 - spatial_share) * np.eye(len(points))
    return np.linalg.cholesky(covariance) @ random.standard_normal((len(points), draws))


def confounding(table, treatment, draws, random):
    """Areas × draws with variance 1: a new mix of saturating, kinked and multiplied covariates in each draw."""
    covariates = table.frame[[name for name in table.covariates if name != treatment]]
    z = ((covariates - covariates.mean()) / covariates.std()).to_numpy()
    terms = np.hstack([2 * np.tanh(z), np.abs(z), np.tanh(z) * np.tanh(np.roll(z, 1, axis=1))])
    mix = terms @ random.standard_normal((terms.shape[1], draws))
    return (mix - mix.mean(axis=0)) / mix.std(axis=0)


def planted_flows(table, effects, random, visits=1_000, choices=100):
    """Flows whose log shares change by `effects` (treatments × the paper's four categories) per level.

    Each area spreads a category's visits over its `choices` nearest POIs, by their popularity and distance.
    """
    points, count = plane_km(table), int(POIS_PER_AREA * len(table.frame) / len(NAICS))
    levels = np.column_stack([table.levels(name) for name in table.treatments]) - 3
    shares = 0.04 * np.exp(levels @ effects + 0.1 * random.standard_normal((len(points), len(NAICS))))
    blocks, sites = [], []
    for share in shares.T:
        sites.append(points[random.integers(len(points), size=count)] + random.normal(0, 0.2, (count, 2)))
        distance, nearest = KDTree(sites[-1]).query(points, min(choices, count))
        pull = random.lognormal(0, 1, count)[nearest] / (0.5 + distance)
        drawn = random.poisson(visits * share[:, None] * pull / pull.sum(axis=1, keepdims=True))
        area = np.indices(drawn.shape)[0]
        blocks.append(sparse.csr_array((drawn[drawn > 0], (area[drawn > 0], nearest[drawn > 0])), (len(points), count)))
    elsewhere = random.poisson(visits * np.maximum(1 - shares.sum(axis=1, keepdims=True), 0))
    matrix = sparse.hstack([*blocks, sparse.csr_array(elsewhere)], "csr", np.float64)
    naics = [*np.repeat(NAICS, count), "445110"]
    ids = pd.Index([f"p{number:06}" for number in range(len(naics))], name="id")
    pois = pd.DataFrame({"name": ids, "category": naics, "naics": naics}, ids)
    pois[["latitude", "longitude"]] = (
        np.vstack([*sites, points[:1]]) * (table.frame[["latitude", "longitude"]] / points).mean().to_numpy()
    )
    return AreaVisits(matrix, table.frame["population"], pois, list(PAPER_GROUPS), "patterns")


def random_effects(random):
    """Treatments × categories: half have no effect, the others one of 0.05 to 0.15 in log share per level."""
    shape = len(TREATMENTS), len(NAICS)
    return random.choice([-1, 0, 0, 1], shape) * random.uniform(0.05, 0.15, shape)
