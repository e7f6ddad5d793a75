"""Who is in the sample.

Sampled people per 1,000 residents in each quartile of income. Uneven bars mean that some residents count for more
than others.
"""

from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 80


def draw(view: View, sheet: Sheet) -> None:
    sheet.table("Who was kept, and who was left out", view.table("ledger")[["unit", "reason", "count"]])
    if view.has("coverage_by_income"):
        for city, rows in view.table("coverage_by_income").groupby("city", sort=False):
            if rows["people"].any():
                axes = sheet.panel(f"Coverage of {city}", 1.9)
                axes.bar(rows["quartile"], rows["people_per_1000"], 0.6)
                axes.set(xticks=rows["quartile"], xlabel="Quartile of income, lowest first", ylabel="Per 1,000")
