"""Lifestyles, area by area.

The mean weight of each behaviour among residents, and their income integration. A block group with too few sampled
residents takes the colour of its tract; a grey area has too few as well.
"""

from analytics.export.runs import named
from analytics.figures.maps import choropleth, require_maps
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label, numbered

ORDER = 40


def draw(view: View, sheet: Sheet) -> None:
    graph = view.graph
    weights = {
        level: table for level, table in graph.layers(view.run, named(view.run, "lifestyle")).items() if len(table)
    }
    for position, title in enumerate(numbered(view.table("behaviors")["behavior"]).values()):
        choropleth(sheet, title, graph, {level: table[position] for level, table in weights.items()}, "Mean weight")
    choropleth(sheet, label("integration"), graph, graph.layers(view.run, named(view.run, "integration")), "Mean")
    require_maps(sheet)
