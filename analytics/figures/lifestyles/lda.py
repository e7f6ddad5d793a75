"""The same behaviours by another method.

Topics that LDA finds in the same visits, each under the behaviour that it matches. A cosine near 1 means that the two
methods agree.
"""

from analytics.figures.components import behavior_panel
from analytics.figures.sheet import Sheet
from analytics.figures.view import View

ORDER = 100


def draw(view: View, sheet: Sheet) -> None:
    topics = view.table("lda_components").groupby("behavior")
    for behavior, match, cosine in view.table("lda")[["behavior", "match", "cosine"]].to_numpy():
        behavior_panel(sheet, f"{behavior}: cosine {cosine:.2f}", topics.get_group(match))
