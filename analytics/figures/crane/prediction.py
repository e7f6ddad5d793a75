"""Predicting areas that were not seen.

The variance in each kind of place's share of visits that is explained from an area's features, alone or with each
method's embeddings, for areas or a city kept out of training. Zero is no better than the mean.
"""

from analytics.figures.marks import dots
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 40


def draw(view: View, sheet: Sheet) -> None:
    for name in [name for name in ("prediction", "transfer") if view.has(name)] or ["prediction"]:
        table = view.table(name)
        title = "Held-out areas" if name == "prediction" else f"Learnt in {table['source'].iloc[0]}"
        scores = table.pivot_table("explained_variance", "category", "method", sort=False)
        scores = scores.rename(columns={"raw": "Features alone"}).rename(columns=label)
        dots(sheet, title, scores, "Explained variance")
        sheet.table(title, scores.reset_index())
