"""Balance before and after matching.

Each mark is another feature of the areas, and shows how far it rises with one quintile of the named one. Marks near
zero after matching mean that like was compared with like.
"""

from analytics.figures.marks import legend, row_panel, series
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY
from analytics.figures.view import View

ORDER = 30


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("balance", "level"):
        rows = rows.drop_duplicates(["feature", "covariate", "before", "after"])
        row, features = rows["feature"].factorize()
        axes = row_panel(sheet, f"{title}s", features, "Standard deviations per quintile", extra_in=0.9)
        axes.axvline(0, color=GREY, linewidth=0.8)
        for position, (when, shift) in enumerate((("after", 0.15), ("before", -0.15))):
            axes.plot(rows[when], row + shift, linestyle="", alpha=0.7, label=when.capitalize(), **series(position))
        legend(axes)
