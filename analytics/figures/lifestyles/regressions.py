"""What lifestyles go with.

Standardised coefficients of the behaviours' weights, with 95% intervals, holding demographics equal; a filled dot has
p < 0.05. They are associations, not effects. The last panel shows how much of each outcome is explained, in data held
out from the fit, by demographics, by lifestyles and by both.
"""

from analytics.figures.marks import dots, intervals, row_panel
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label, numbered
from analytics.result import SIGNIFICANCE

ORDER = 60
MODELS = {"both": "Both", "demographics": "Demographics", "weights": "Lifestyles"}


def draw(view: View, sheet: Sheet) -> None:
    table, names = view.table("coefficients"), numbered(view.table("behaviors")["behavior"])
    for outcome, rows in table[table["group"] == "weights"].groupby("outcome", sort=False):
        rows = rows[rows["model"] == ("both" if rows["model"].eq("both").any() else "weights")]
        axes = row_panel(sheet, label(outcome), rows["term"].map(names), "Coefficient")
        intervals(axes, rows, "estimate", rows["p"] < SIGNIFICANCE)
    variance = view.table("variance")
    if len(outcomes := variance[~variance["outcome"].isin(names)]):
        explained = outcomes.pivot_table("r2_cv", "outcome", "model", sort=False).reindex(columns=list(MODELS))
        dots(sheet, "Variance explained", explained.rename(columns=MODELS), "Cross-validated R²")
    columns = {"r2": "R²", "r2_cv": "Cross-validated R²"}
    sheet.table("Variance explained", variance.rename(columns=columns))
    of_weights = table.loc[table["outcome"].isin(names), ["outcome", "term", "estimate", "low", "high", "p"]]
    sheet.table("Weights on demographics", of_weights)
