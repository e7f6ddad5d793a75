"""The city in numbers.

Means and standard deviations over the areas that were analysed.
"""

from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 40


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("description", "level"):
        sheet.table(f"{title}s", rows[["measure", "mean", "sd", "areas"]])
