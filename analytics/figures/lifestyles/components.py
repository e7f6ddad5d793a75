"""Every kind of place in every behaviour.

The share of a behaviour's visits that goes to each category. Columns are the behaviours by number; categories are
sorted by the behaviour in which they weigh most.
"""

from math import ceil

import numpy as np
from matplotlib.colors import PowerNorm

from analytics.figures.marks import heatmap
from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 70
ROWS_PER_PANEL = 30
MAX_PANELS = 12
DARKEST_SHARE = 0.2


def draw(view: View, sheet: Sheet) -> None:
    shares = (
        view.table("components").query("kind == 'category'").pivot_table("share", "component", "behavior", sort=False)
    )
    count, largest = len(shares), shares.max(axis=1)
    shares = shares.loc[largest.nlargest(ROWS_PER_PANEL * MAX_PANELS).index].set_axis(
        range(1, shares.shape[1] + 1), axis=1
    )
    shares = shares.iloc[np.argsort(shares.idxmax(axis=1), kind="stable")]
    for rows in np.array_split(np.arange(len(shares)), ceil(len(shares) / ROWS_PER_PANEL)):
        title = f"Categories {rows[0] + 1} to {rows[-1] + 1} of {count:,}"
        heatmap(sheet, title, shares.iloc[rows], PowerNorm(0.5, 0, DARKEST_SHARE), "Share of visits")
