"""Areas as maps, in longitude and latitude."""

from typing import Any

import numpy as np
import pandas as pd
import shapely
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import PathCollection
from matplotlib.colors import Normalize
from matplotlib.path import Path

from analytics.export.privacy import TooFewError
from analytics.export.results import CityResults
from analytics.figures.marks import color_bar
from analytics.figures.sheet import Sheet
from analytics.figures.style import PALE, SEQUENTIAL

MAP_HEIGHT_IN = 3.9
TAIL = 0.02
"""The share of areas at either end that take the end's colour, so that a few outliers do not flatten the rest."""


def map_panel(sheet: Sheet, title: str, graph: CityResults | None, height_in: float = MAP_HEIGHT_IN) -> Axes:
    """A panel with the city in grey, if there is one and it has areas."""
    axes = sheet.panel(title, height_in, raster=True)
    axes.set_axis_off()
    axes.margins(0.01)
    if graph and len(areas := graph.areas("tract") if len(graph.areas("tract")) else graph.areas("block_group")):
        # Census areas cover water too, and the coast shows only without those where nobody lives.
        paint(axes, areas[areas["population"] != 0], facecolor=PALE, edgecolor="white")
    return axes


def paint(axes: Axes, areas: pd.DataFrame, **look: Any) -> None:
    """Fill each area's polygon, or where none has one, mark its point. Colours may be one for each area."""
    if areas["geometry"].notna().any():
        axes.add_collection(PathCollection(_outlines(areas["geometry"].to_numpy()), linewidth=0.2, **look))
        axes.autoscale_view()
    else:
        axes.scatter(areas["longitude"], areas["latitude"], s=12, linewidth=0, **look)
    keep_shape(axes, areas["latitude"])


def keep_shape(axes: Axes, latitude: pd.Series) -> None:
    if latitude.notna().any():
        axes.set_aspect(1 / np.cos(np.radians(latitude.mean())))


def choropleth(
    sheet: Sheet,
    title: str,
    graph: CityResults,
    layers: dict[str, pd.Series],
    meaning: str,
    scale: Normalize | None = None,
) -> None:
    """Values by area, for each level from the lowest layer to the top one. Nothing is drawn without a value."""
    located = {level: graph.areas(level).dropna(subset="latitude") for level in layers}
    layers = {level: values.reindex(located[level].index).dropna() for level, values in layers.items()}
    if not (layers := {level: values for level, values in layers.items() if len(values)}):
        return
    shading = ScalarMappable(scale or Normalize(*pd.concat(layers.values()).quantile([TAIL, 1 - TAIL])), SEQUENTIAL)
    axes = map_panel(sheet, title, graph)
    # The bar widens a scale of one value, so it comes before the colours are taken.
    color_bar(axes, shading, meaning, extend="neither" if scale else "both")
    for level, values in layers.items():
        colors = shading.to_rgba(values.to_numpy(float))
        paint(axes, located[level].loc[values.index], facecolor=colors, edgecolor=colors)


def require_maps(sheet: Sheet) -> None:
    if not sheet.panels:
        raise TooFewError("No area has both a location and a value that rests on enough people to be shown.")


def _outlines(shapes: np.ndarray) -> list[Path]:
    """One path for each shape. Holes wind the other way, which leaves them unfilled."""
    parts, shape = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, part = shapely.get_rings(parts, return_index=True)
    points, ring = shapely.get_coordinates(rings, return_index=True)
    codes = np.where(np.diff(ring, prepend=-1) > 0, Path.MOVETO, Path.LINETO)
    cuts = np.searchsorted(shape[part[ring]], np.arange(1, len(shapes)))
    return list(map(Path, np.split(points, cuts), np.split(codes, cuts)))
