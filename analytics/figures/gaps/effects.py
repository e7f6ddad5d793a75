"""Effects beside raw correlations.

The change in the outcome when an area is one quintile higher in a feature and otherwise alike, with its 95% interval.
A filled dot is a clear gap, also after correcting for the number of tests (q < 0.05). On the right is the raw
correlation, which holds nothing equal; a dagger marks one that points against a clear gap.
"""

from typing import Any

from analytics.figures.marks import intervals, row_panel
from analytics.figures.sheet import Sheet
from analytics.figures.style import RED
from analytics.figures.view import View
from analytics.result import SIGNIFICANCE

ORDER = 10
REVERSED: dict[str, Any] = {"color": RED, "weight": "bold"}
COLUMNS = {
    **{name: name for name in ("outcome", "feature", "estimate", "low", "high", "q", "robustness", "overlap", "areas")},
    "unadjusted": "pairs alone",
    "correlation": "raw correlation",
}


def draw(view: View, sheet: Sheet) -> None:
    for title, rows in view.groups("effects", "outcome"):
        if (rows := rows.dropna(subset="estimate")).empty:
            continue
        axes = row_panel(sheet, title, rows["feature"], "Change per quintile", extra_in=0.2)
        intervals(axes, rows, "estimate", clear := rows["q"] < SIGNIFICANCE)
        for row, (correlation, reverses) in enumerate(zip(rows["correlation"], rows["reverses"] & clear, strict=True)):
            text = f"r {correlation:+.2f}".replace("-", "−") + "†" * reverses
            axes.text(
                1.03, row, text, transform=axes.get_yaxis_transform(), va="center", **REVERSED if reverses else {}
            )
    sheet.table(
        "Every estimate", view.table("effects").dropna(subset="estimate")[list(COLUMNS)].rename(columns=COLUMNS)
    )
