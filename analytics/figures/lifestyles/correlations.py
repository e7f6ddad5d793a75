"""Lifestyles and demographics.

The correlation between a person's weight on a behaviour and the features of the area in which they live.
"""

from matplotlib.colors import CenteredNorm

from analytics.figures.marks import heatmap
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import numbered

ORDER = 50
LEAST_RANGE = 0.3
"""Without it, the strongest of some negligible correlations would look strong."""


def draw(view: View, sheet: Sheet) -> None:
    table, names = view.table("correlations"), numbered(view.table("behaviors")["behavior"])
    of_weights = table["x"].isin(names)
    if of_weights.any():
        grid = table[of_weights].pivot_table("r", "x", "y", sort=False).rename(index=names)
        scale = CenteredNorm(halfrange=max(LEAST_RANGE, grid.abs().max(axis=None)))
        heatmap(sheet, "Behaviours and home areas", grid, scale, "Correlation")
    sheet.table("Exploration and integration", table.loc[~of_weights, ["r", "people"]])
