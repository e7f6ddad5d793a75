"""The behaviours that lives are mixed from.

Each behaviour's seven leading kinds of place, as shares of its visits (blue), and when those visits happen, as shares
of the day and of the week (orange).
"""

from analytics.figures.components import behavior_panel
from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 10


def draw(view: View, sheet: Sheet) -> None:
    for number, (behavior, rows) in enumerate(view.table("components").groupby("behavior", sort=False), 1):
        behavior_panel(sheet, f"{number}. {behavior}", rows)
