"""The Earth as a sphere."""

import numpy as np
import pandas as pd

from graphstore.arrays import FloatArray

EARTH_RADIUS_M = 6_371_008.8


def in_space(points: pd.DataFrame) -> FloatArray:
    """Metres from the centre of the Earth along three axes, where neither longitude 180 nor a pole is special."""
    north, east = np.radians(points[["latitude", "longitude"]].to_numpy(float).T)
    return EARTH_RADIUS_M * np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
