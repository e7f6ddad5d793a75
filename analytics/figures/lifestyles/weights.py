"""How common each behaviour is.

A person's lifestyle is a mix of behaviours whose weights sum to one. These are the mean weights, with 95% intervals.
"""

from analytics.figures.marks import dots, intervals, row_panel
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import numbered

ORDER = 20
Z_95 = 1.96


def draw(view: View, sheet: Sheet) -> None:
    table = view.table("city_weights")
    names = numbered(table["behavior"])
    if table["city"].nunique() > 1:
        means = table.pivot_table("mean", "behavior", "city", sort=False)
        dots(sheet, "The cities compared", means.rename(index=names), "Mean weight")
    else:
        rows = table.assign(low=table["mean"] - Z_95 * table["se"], high=table["mean"] + Z_95 * table["se"])
        intervals(row_panel(sheet, "All people", names.values(), "Mean weight"), rows, "mean")
