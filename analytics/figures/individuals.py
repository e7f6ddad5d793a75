"""People as marks, for the figures that have to be asked for."""

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes

from analytics.figures.marks import legend
from analytics.figures.style import MARKERS, MUTED
from graphstore.arrays import FloatArray

MAX_TRIES = 200
MAX_NAMED = 27


def random_points(areas: pd.DataFrame, rng: np.random.Generator) -> FloatArray:
    """Longitude and latitude of a uniformly drawn point in each row's polygon, or of its own point if it has none."""
    points, shapes = areas[["longitude", "latitude"]].to_numpy(float, copy=True), areas["geometry"].to_numpy()
    waiting = np.flatnonzero(areas["geometry"].notna())
    for _ in range(MAX_TRIES):
        tried = rng.uniform(*np.hsplit(shapely.bounds(shapes[waiting]), 2))
        inside = shapely.contains_xy(shapes[waiting], tried)
        points[waiting[inside]], waiting = tried[inside], waiting[~inside]
    return points


def mark_people(axes: Axes, points: FloatArray, community: pd.Series) -> None:
    """A colour and a marker for each of the largest communities, and one for all the others."""
    for number, rows in community.groupby(community.clip(upper=MAX_NAMED).to_numpy()).indices.items():
        turn, color = divmod(number, len(MUTED))
        name = str(number) if number < MAX_NAMED else "Other"
        x, y = points[rows].T
        axes.scatter(x, y, s=9, color=MUTED[color], marker=MARKERS[turn], linewidth=0, label=name)
    legend(axes, columns=len(MUTED), below_in=0.05)
