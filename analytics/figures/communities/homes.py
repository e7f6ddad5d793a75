"""Homes by community.

Each mark is one person, at a random point in their home block group. This figure shows individuals.
"""

import numpy as np

from analytics.figures.individuals import mark_people, random_points
from analytics.figures.maps import keep_shape, map_panel, require_maps
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 110


def draw(view: View, sheet: Sheet) -> None:
    graph, method = view.people, view.table("methods")["method"].iloc[0]
    people = graph.homes.join(graph.communities(view.run, method), how="inner")
    homes = people[["block_group", "community"]].join(graph.areas("block_group"), on="block_group")
    if len(homes := homes.dropna(subset="latitude")):
        axes = map_panel(sheet, label(method), graph, 4.2)
        mark_people(axes, random_points(homes, np.random.default_rng(view.run.parameters["seed"])), homes["community"])
        keep_shape(axes, homes["latitude"])
    require_maps(sheet)
