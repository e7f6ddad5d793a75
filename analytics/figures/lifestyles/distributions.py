"""How varied, curious and mixed people's lives are.

Entropy is 0 for a person with a single behaviour and 1 for an even mix. Exploration is the share of a person's visits
that go to a new place. Integration is 1 for a person who meets all four quartiles of income equally. A bar of too few
people is left out.
"""

from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 30


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("distributions", "measure"):
        if rows["people"].any():
            axes = sheet.panel(title, 1.7)
            axes.bar(rows["low"], rows["people"], rows["high"] - rows["low"], align="edge", edgecolor="white")
            axes.set(xlim=(0, 1), ylabel="People")
    sheet.table("Means", view.table("measures")[["measure", "mean", "sd", "people"]])
