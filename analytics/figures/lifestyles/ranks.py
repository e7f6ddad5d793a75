"""How many behaviours?

Four measures of the fit at each number of behaviours. The dotted line is the number that the held-out error suggests.
"""

from analytics.figures.marks import lines
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY
from analytics.figures.view import View

ORDER = 90
MEASURES = {
    "held_out": ("Held-out error", "Loss per person"),
    "loss": ("Error of the fit", "Loss per person"),
    "entropy": ("Entropy of the behaviours", "Entropy"),
    "agreement": ("Agreement between restarts", "NMI"),
}


def draw(view: View, sheet: Sheet) -> None:
    table = view.table("ranks").set_index("rank")
    for column, (title, meaning) in MEASURES.items():
        if table[column].notna().any():
            axes = lines(sheet, title, table[[column]], "Number of behaviours", meaning)
            axes.axvline(table["suggested"].idxmax(), color=GREY, linestyle=":")
