"""Proximity against matching.

How close each quintile of a feature lies to a kind of place in the embeddings. A rising line should go with a positive
effect found by matching; the table sets each slope beside that effect.
"""

from analytics.figures.marks import lines
from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 20


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("level_proximity", "category"):
        by_level = rows.pivot_table("proximity", "level", "feature", sort=False)
        lines(sheet, title, by_level, "Quintile", "Proximity")
    if view.has("proximity"):
        table = view.table("proximity")
        sheet.table(
            "Slopes and effects", table[["category", "feature", "slope", "slope_p", "effect", "effect_p", "agrees"]]
        )
