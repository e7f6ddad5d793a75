"""Block groups on a warped grid, with segregated and correlated demographics."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
import shapely
from numpy.random import Generator
from scipy.ndimage import gaussian_filter
from scipy.special import expit

from graphstore.arrays import FloatArray, IntArray

COUNTY = "36999"
"""A real state and a county that does not exist."""
CENTER = np.array([-75.5, 42.5])
KM_PER_DEGREE = np.array([111.32 * np.cos(np.radians(CENTER[1])), 111.09])
CELL_KM = 0.6
NEIGHBORHOOD_CELLS = 2.0


def to_degrees(km: FloatArray) -> FloatArray:
    """Longitude and latitude of points given in km east and north of the centre."""
    return np.round(CENTER + km / KM_PER_DEGREE, 6)


@dataclass(frozen=True)
class Grid:
    cells: IntArray
    """Row and column of each block group."""
    corners_km: FloatArray
    """Its four corners, anticlockwise."""

    @property
    def centers_km(self) -> FloatArray:
        return self.corners_km.mean(axis=1)

    def scatter(self, rng: Generator, block_group: IntArray) -> FloatArray:
        """A point, in km, inside each of the given block groups."""
        u, v = rng.uniform(0.05, 0.95, (2, len(block_group)))
        pull = np.stack([(1 - u) * (1 - v), u * (1 - v), u * v, (1 - u) * v], axis=1)
        return np.einsum("nc,ncx->nx", pull, self.corners_km[block_group])

    def fields(self, rng: Generator, count: int) -> FloatArray:
        """`count` uncorrelated maps of unit variance on which neighbours resemble each other."""
        noise = rng.standard_normal((count, *(self.cells.max(axis=0) + 1)))
        smooth = gaussian_filter(noise, NEIGHBORHOOD_CELLS, axes=(1, 2))[:, self.cells[:, 0], self.cells[:, 1]]
        return np.linalg.qr(smooth.T - smooth.mean(axis=1))[0].T * np.sqrt(len(self.cells))


def make_grid(rng: Generator, block_groups: int) -> Grid:
    """Tracts of two by two cells, which are smallest in the middle of the city."""
    tracts_per_row = int(np.ceil(np.sqrt(block_groups / 4)))
    tract, quarter = np.divmod(np.arange(block_groups), 4)
    row, column = 2 * (tract // tracts_per_row) + quarter // 2, 2 * (tract % tracts_per_row) + quarter % 2
    side = 2 * tracts_per_row + 1
    vertices = np.stack(np.meshgrid(np.arange(side), np.arange(side)), axis=-1) + rng.uniform(
        -0.2, 0.2, (side, side, 2)
    )
    unit = vertices / tracts_per_row - 1
    km = (0.65 * unit + 0.35 * unit**3) * tracts_per_row * CELL_KM
    corners = km[row[:, None] + [0, 0, 1, 1], column[:, None] + [0, 1, 1, 0]]
    return Grid(np.column_stack([row, column]), corners)


def make_areas(rng: Generator, grid: Grid) -> pd.DataFrame:
    """One row per block group, in id order. One in a hundred is a park with few residents."""
    count = len(grid.cells)
    tract = [f"{COUNTY}{100 + index // 4:06d}" for index in range(count)]
    population = np.where(rng.random(count) < 0.01, rng.uniform(20, 90, count), rng.gamma(12, 100, count)).round()
    longitude, latitude = to_degrees(grid.centers_km).T
    land_area_m2 = shapely.area(shapely.polygons(grid.corners_km * 1000)).round()
    return pd.DataFrame(
        {
            "id": [f"{code}{index % 4 + 1}" for index, code in enumerate(tract)],
            "tract": tract,
            "population": population.astype(np.int64),
            "latitude": latitude,
            "longitude": longitude,
            "land_area_m2": land_area_m2,
            **_demographics(rng, grid, np.log(population.mean() / land_area_m2)),
            "geometry": shapely.to_wkt(shapely.polygons(to_degrees(grid.corners_km))),
        }
    )


def _demographics(rng: Generator, grid: Grid, crowding: FloatArray) -> dict[str, FloatArray]:
    def local(spread: float) -> FloatArray:
        return rng.normal(0, spread, len(grid.cells))

    race, fortune, age, schooling = grid.fields(rng, 4)
    wealth = 0.65 * race + 0.65 * fortune + local(0.4)
    white = expit(2.2 * race + 0.3 + local(0.6)) * 0.96
    income = np.exp(11.2 + 0.4 * wealth + local(0.15))
    shares = {
        "female_ratio": expit(0.05 - 0.03 * wealth + 0.03 * age + local(0.12)),
        "white_ratio": white,
        "black_ratio": (1 - white) * expit(2 + local(0.5)),
        "bachelor_ratio": expit(-0.8 + 0.6 * wealth + 0.3 * schooling + local(0.45)),
        "disability_ratio": expit(-1.2 - 0.25 * wealth + 0.2 * age + local(0.35)),
        "young_ratio": expit(-1.2 - 0.1 * wealth - 0.2 * age + local(0.2)),
        "old_ratio": expit(-1.4 + 0.05 * wealth + 0.3 * age + local(0.25)),
        "poverty_ratio": expit(-1.4 - wealth + local(0.3)),
        "transit_ratio": expit(-1.2 - 0.3 * wealth + (crowding - crowding.mean()) + local(0.4)),
    }
    incomes = {"income": income.round(), "median_income": (income * np.exp(local(0.08) - 0.25)).round()}
    return {name: share.round(4) for name, share in shares.items()} | incomes
