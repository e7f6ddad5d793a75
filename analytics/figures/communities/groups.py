"""Affinity by race and poverty.

The average affinity of each group of tracts, with a 95% interval. A group with too few scored tracts is left out.
"""

from analytics.figures.marks import intervals, row_panel
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import GROUPS

ORDER = 40


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("group_affinity", "method"):
        if len(rows := rows[rows["estimable"]]) > 1:
            axes = row_panel(sheet, title, rows["group"].map(GROUPS), "Affinity")
            intervals(axes, rows, "affinity")
            axes.set_xlim(0, 1)
    if view.has("contrasts"):
        table = view.table("contrasts").query("estimable")
        names = table[["method", "first", "second"]].replace(GROUPS)
        sheet.table("The first group less the second", names.join(table[["difference", "low", "high"]]))
