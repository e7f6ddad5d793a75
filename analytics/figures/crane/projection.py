"""Features among the kinds of place.

The embeddings in two dimensions. Each line runs from a feature's lowest quintile (small dot) to its highest (large
dot). It heads towards the kinds of place that take more of an area's visits as the feature rises.
"""

from textwrap import fill

import numpy as np

from analytics.figures.marks import legend, series
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY, PALE
from analytics.figures.view import View
from analytics.figures.wording import label, short

ORDER = 10


def draw(view: View, sheet: Sheet) -> None:
    table, axes = view.table("projection"), sheet.panel("Projection", 4)
    levels = table[table["kind"] == "level"].sort_values("level", kind="stable")
    # Only the direction of a category matters, so the ring may be as wide as the levels reach.
    reach = 1.1 * np.hypot(levels["x"], levels["y"]).max() or 1.0
    for name, x, y in table.loc[table["kind"] == "category", ["name", "x", "y"]].to_numpy():
        axes.plot([0, x * reach], [0, y * reach], color=PALE, marker="o", markevery=[1], mec=GREY, mfc=GREY)
        at = x * reach * 1.08, y * reach * 1.08 + reach * 0.12 * (abs(y) < 0.3)
        axes.text(*at, fill(short(name, 30), 16), ha="center", va="top" if y <= -0.3 else "bottom", weight="bold")
    for position, (feature, rows) in enumerate(levels.groupby("name", sort=False)):
        axes.plot(rows["x"], rows["y"], label=short(label(feature)), markersize=3, **series(position))
        axes.scatter(rows["x"], rows["y"], s=2.2 * rows["level"] ** 2, zorder=3, **series(position))
    axes.set(xlim=(-1.45 * reach, 1.45 * reach), ylim=(-1.35 * reach, 1.35 * reach), aspect="equal")
    axes.set_axis_off()
    legend(axes, below_in=0)
