"""Affinity, tract by tract.

In a bright tract, neighbours go to the same places. A grey tract has too few sampled residents to tell.
"""

from matplotlib.colors import Normalize

from analytics.export.runs import named
from analytics.figures.maps import choropleth, require_maps
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 20


def draw(view: View, sheet: Sheet) -> None:
    for method in view.table("methods")["method"]:
        layers = view.graph.layers(view.run, f"affinity_{named(view.run, method)}")
        choropleth(sheet, label(method), view.graph, layers, "Affinity", Normalize(0, 1))
    require_maps(sheet)
