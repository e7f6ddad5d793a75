"""Effects beside raw correlations.

The change in the outcome when an area is one quintile higher in a feature and otherwise alike, with its 95% interval.
A filled dot stands after correcting for the number of tests (q < 0.05). On the right is the raw correlation, which
holds nothing equal; a star marks one whose sign matching reverses.
"""

from analytics.figures.marks import intervals, row_panel
from analytics.figures.sheet import Sheet
from analytics.figures.style import GREY, RED
from analytics.figures.view import View
from analytics.figures.wording import label

ORDER = 10
SIGNIFICANCE = 0.05
COLUMNS = {
    **{name: name for name in ("outcome", "feature", "estimate", "low", "high", "q", "overlap", "areas")},
    "unadjusted": "pairs alone",
    "correlation": "raw correlation",
    "robustness": "confounder needed",
}


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("effects", "outcome"):
        if (rows := rows.dropna(subset="estimate")).empty:
            continue
        axes = row_panel(sheet, title, rows["feature"], "Change per quintile", extra_in=0.2)
        intervals(axes, rows, "estimate", rows["q"] < SIGNIFICANCE)
        for row, (correlation, reverses) in enumerate(zip(rows["correlation"], rows["reverses"], strict=True)):
            text = f"r {correlation:+.2f}".replace("-", "−") + "*" * reverses
            axes.text(1.03, row, text, transform=axes.get_yaxis_transform(), va="center", c=RED if reverses else GREY)
    found = view.table("effects").dropna(subset="estimate")
    named = found.assign(outcome=found["outcome"].map(label), feature=found["feature"].map(label))
    sheet.table("Every estimate", named[list(COLUMNS)].rename(columns=COLUMNS))
