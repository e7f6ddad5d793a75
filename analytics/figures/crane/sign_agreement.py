"""Walks agree with matching as they grow in number.

Of the effects that matching finds, the share whose sign the counterfactual walks get right. A coin gets half.
"""

from matplotlib.ticker import NullLocator, PercentFormatter

from analytics.figures.marks import lines
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY
from analytics.figures.view import View
from graphstore.errors import MissingDataError

ORDER = 30


def draw(view: View, sheet: Sheet) -> None:
    if (table := view.table("convergence").dropna(subset="agreement")).empty:
        raise MissingDataError("Matching finds no effect, so there is no sign for the walks to agree with.")
    title = f"Effects found by matching: {table['effects'].max()}"
    axes = lines(sheet, title, table.set_index("walks")[["agreement"]], "Walks per category", "Same sign")
    axes.set(xscale="log", ylim=(0, 1.03), yticks=(0, 0.25, 0.5, 0.75, 1))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.xaxis.set_minor_locator(NullLocator())
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.axhline(0.5, color=GREY, linestyle=":")
