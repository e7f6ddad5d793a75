"""How the settings matter.

Affinity, stability between seeds, and the fit to held-out visits, as the number of communities and the walks change.
"""

from analytics.figures.marks import lines
from analytics.figures.sheet import Sheet
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 80
BY_NUMBER = {
    "k_sweep": ("affinity", "Affinity", "Affinity"),
    "stability": ("stability", "Stability between seeds", "NMI"),
    "k_choice": ("log_likelihood", "Fit to held-out visits", "Log-likelihood per link"),
    "perplexity": ("held_out", "Perplexity of LDA", "Held-out perplexity"),
}


def draw(view: View, sheet: Sheet) -> None:
    # Every panel has a column for every method, which so keeps its colour.
    methods = view.table("methods")["method"]
    for name, (column, title, meaning) in BY_NUMBER.items():
        if view.has(name) and (table := view.table(name))["k"].nunique() > 1:
            by_method = table.pivot_table(column, "k", "method").reindex(columns=methods)
            lines(sheet, title, by_method, "Number of communities", meaning)
        elif view.has(name):
            sheet.table(title, table[["method", "k", column]])
    if view.has("k_choice"):
        sheet.table("Suggested number of communities", view.table("k_choice").query("suggested")[["method", "k"]])
    if view.has("walk_sweep"):
        table = view.table("walk_sweep")
        for setting in ("walks", "walk_length", "window"):
            if len(means := table.pivot_table("affinity", setting, "method").reindex(columns=methods)) > 1:
                lines(sheet, f"Affinity by {label(setting).lower()}", means, label(setting), "Mean affinity")
        sheet.table(
            "Every setting of the walks", table[["method", "walks", "walk_length", "window", "nmi", "affinity"]]
        )
