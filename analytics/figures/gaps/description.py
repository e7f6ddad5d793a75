"""The city in numbers.

Means and standard deviations over the areas that were analysed.
"""

from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 40


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("description", "level"):
        sheet.table(f"{title}s", rows.assign(measure=rows["measure"].map(label))[["measure", "mean", "sd", "areas"]])
