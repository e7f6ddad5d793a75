"""The places of the highest quintile.

For each kind of place, and the feature whose quintiles lie furthest apart towards it: the places that the highest
quintile visits most, and those that lie closest to it in the embeddings.
"""

import pandas as pd

from analytics.figures.maps import keep_shape, map_panel
from analytics.figures.marks import legend, series
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label, place_names

ORDER = 50
FOUND_BY = {"statistics": "Most visited", "embedding": "Closest", "both": "Both"}


def draw(view: View, sheet: Sheet) -> None:
    spread = view.table("level_proximity").groupby(["category", "feature"])["proximity"].std()
    listed = []
    for category, rows in view.table("top_places").groupby("category", sort=False):
        feature = spread[category].loc[rows["feature"].unique()].idxmax()
        rows = rows[rows["feature"] == feature]
        listed.append(rows := rows[rows["level"] == rows["level"].max()])
        if rows["latitude"].isna().all():
            continue
        axes = map_panel(sheet, f"{category}: {label(feature)}, quintile {rows['level'].max()}", view.results)
        for position, (kind, name) in enumerate(FOUND_BY.items()):
            places = rows[rows["found_by"] == kind]
            axes.scatter(places["longitude"], places["latitude"], 40, label=name, edgecolor="white", **series(position))
        keep_shape(axes, rows["latitude"])
        legend(axes, columns=3, below_in=0.05)
    table = pd.concat(listed)
    table = table.assign(place=place_names(table, "poi"))
    sheet.table("The places", table[["category", "feature", "level", "place", "statistics_rank", "embedding_rank"]])
