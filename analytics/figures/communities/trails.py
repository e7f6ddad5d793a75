"""The network and its trails.

People are linked to the locations that they visit. A trail is the sequence of one person's locations on one day.
"""

from matplotlib.ticker import MaxNLocator

from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 90


def draw(view: View, sheet: Sheet) -> None:
    sheet.table("The network in numbers", view.table("network"))
    if view.has("trail_lengths"):
        table, axes = view.table("trail_lengths"), sheet.panel("Lengths of trails", 2)
        axes.bar(table["length"], table["trails"])
        axes.set(xlabel="Locations in the trail", ylabel="Trails")
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True))
        axes.yaxis.set_major_formatter("{x:,.0f}")
