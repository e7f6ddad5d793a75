"""How far the methods agree.

Normalised mutual information (NMI) is 1 where two ways of finding communities group people alike, and near 0 where
they are unrelated. It is given for everyone, and for the residents of each group of tracts. In a small group it
is higher by chance alone.
"""

import pandas as pd
from matplotlib.colors import Normalize

from analytics.figures.marks import heatmap
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import GROUPS

ORDER = 50


def draw(view: View, sheet: Sheet) -> None:
    if view.has("clusterer_agreement"):
        table = view.table("clusterer_agreement").query("group == 'all'")
        sheet.table("Between clusterers", table[["method", "first", "second", "nmi"]])
    if not view.has("method_agreement"):
        return
    for group, rows in view.table("method_agreement").groupby("group", sort=False):
        if len(rows := rows[rows["estimable"]]):
            methods = pd.unique(rows[["first", "second"]].to_numpy().ravel())
            grid = rows.pivot_table("nmi", "second", "first").reindex(index=methods[1:], columns=methods[:-1])
            title = f"{GROUPS[group]} tracts" if group != "all" else "Everyone"
            heatmap(sheet, f"{title}: {rows['people'].max():,} people", grid, Normalize(0, 1), "NMI")
    scores = view.table("method_agreement").pivot_table("nmi", ["first", "second"], "group", sort=False)
    sheet.table("Between methods", scores.rename(columns=GROUPS).reset_index())
