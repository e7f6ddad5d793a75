"""The outcomes, area by area.

A block group with too few sampled residents takes the colour of its tract; a grey area has no value to show.
"""

import pandas as pd

from analytics.figures.maps import choropleth, require_maps
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label
from graphstore.schema import AREA_LABELS

ORDER = 20


def draw(view: View, sheet: Sheet) -> None:
    graph, outcomes = view.graph, set(view.table("effects")["outcome"])
    described = view.table("description").dropna(subset="property")
    for level, outcome, name in described.loc[
        described["measure"].isin(outcomes), ["level", "measure", "property"]
    ].to_numpy():
        layers: dict[str, pd.Series] = graph.layers(view.run, name)
        if not layers and name in graph.city.loaded_columns(AREA_LABELS[level]):
            layers = {level: graph.read(AREA_LABELS[level], name)}
        choropleth(sheet, label(outcome), graph, layers, "")
    require_maps(sheet)
