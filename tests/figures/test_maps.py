from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib.backends.backend_agg import FigureCanvasAgg

from analytics.figures.individuals import random_points
from analytics.figures.maps import choropleth, paint
from analytics.figures.sheet import Sheet

RING = shapely.Polygon(shapely.box(0, 0, 3, 3).exterior, [shapely.box(1, 1, 2, 2).exterior])
ISLANDS = shapely.MultiPolygon([shapely.box(4, 0, 5, 1), shapely.box(4, 2, 5, 3)])
AREAS = pd.DataFrame({"geometry": [RING, None, ISLANDS], "longitude": [0.5, 3.5, 4.5], "latitude": 0.5})


def test_holes_stay_empty_and_islands_share_their_colour():
    axes = Sheet().panel("")
    paint(axes, AREAS, facecolor=["#ff0000", "#00ff00", "#0000ff"])
    (canvas := FigureCanvasAgg(axes.figure)).draw()
    pixels = np.asarray(canvas.buffer_rgba())[::-1, :, :3]
    x, y = axes.transData.transform([(0.5, 0.5), (1.5, 1.5), (4.5, 0.5), (4.5, 2.5), (4.5, 1.5)]).astype(int).T
    assert pixels[y, x].tolist() == [[255, 0, 0], [255] * 3, [0, 0, 255], [0, 0, 255], [255] * 3]


@pytest.mark.parametrize("values", [[1.0, 2.0, 3.0], [2.0, 2.0, 2.0]])
def test_areas_without_polygons_are_points(values):
    graph, sheet = SimpleNamespace(areas=lambda level: AREAS.assign(geometry=None, population=100)), Sheet()
    choropleth(sheet, "", graph, {"tract": pd.Series(values)}, "")
    points = sheet.panels[0].axes.collections[-1]
    np.testing.assert_array_equal(points.get_offsets(), AREAS[["longitude", "latitude"]])
    assert len(np.unique(points.get_facecolor(), axis=0)) == len(set(values))


def test_homes_are_spread_evenly_over_their_area():
    homes = AREAS.loc[[0, 1, 2] * 500]
    points = random_points(homes, np.random.default_rng(0))
    assert shapely.contains_xy(RING, points[0::3]).all()
    assert (points[1::3] == [3.5, 0.5]).all()
    assert shapely.contains_xy(ISLANDS, points[2::3]).all()
    assert (points[2::3, 1] > 2).mean() == pytest.approx(0.5, abs=0.08)
