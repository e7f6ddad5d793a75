"""Do neighbours share a community?

Affinity is the chance that two residents of a tract are in one community, averaged over tracts. It stands beside what
chance would give: with the same communities shuffled among people, and with communities of equal size. Leaving out
home locations shows whether neighbours are alike for more than living close together.
"""

from analytics.figures.marks import dots
from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 10
BASELINES = {"affinity": "Found", "shuffled": "Shuffled", "uniform": "Uniform"}


def draw(view: View, sheet: Sheet) -> None:
    table = view.table("affinity").set_index("method")
    whole = table["network"] == "all"
    scores = table.loc[whole, list(BASELINES)].rename(columns=BASELINES)
    scores.insert(1, "Without homes", table.loc[~whole, "affinity"])
    dots(sheet, "The methods compared", scores, "Affinity")
    sheet.table("Affinity and its baselines", table.reset_index())
