"""A behaviour's leading categories and its times, as the factorisation or LDA gives them."""

import pandas as pd
from matplotlib.ticker import PercentFormatter

from analytics.figures.marks import row_panel
from analytics.figures.sheet import Sheet
from analytics.figures.style import BLUE, ORANGE
from analytics.lifestyles.parameters import LEADING_CATEGORIES


def behavior_panel(sheet: Sheet, title: str, components: pd.DataFrame) -> None:
    categories = components[components["kind"] == "category"].nlargest(LEADING_CATEGORIES, "share")
    times = components[components["kind"] == "time"]
    rows = pd.concat([categories, times])
    axes = row_panel(sheet, title, rows["component"], extra_in=-0.04 * len(rows) - 0.2)
    axes.barh(range(len(rows)), rows["share"], 0.7, color=[BLUE] * len(categories) + [ORANGE] * len(times))
    axes.set_xlim(0, 1 if len(times) else None)
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
