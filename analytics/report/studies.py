"""How the report introduces each analysis, and what it warns of."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from analytics.figures.view import View
from analytics.report import findings


class Study(NamedTuple):
    heading: str
    introduction: str
    limit: str
    findings: Callable[[View], Iterator[str]]


STUDIES = {
    "gaps": Study(
        "Who reaches what",
        "Areas that differ in one feature, such as income, are compared with areas that are alike in the others.",
        "Gaps are about areas, not about the people in them. Matching holds equal only what was measured, so "
        "something unmeasured may lie behind a gap.",
        findings.of_gaps,
    ),
    "crane": Study(
        "Which places serve whom",
        "CRANE puts areas, places and features in one space, so that a feature lies close to the places that it "
        "leads residents to, other things equal.",
        "The embeddings give the direction of a gap, not its size.",
        findings.of_crane,
    ),
    "communities": Study(
        "Who shares places with whom",
        "People who go to the same places form a community, wherever they live.",
        "A community is a pattern in visits: its people need not know each other, or have been anywhere at one time. "
        "Methods, and seeds of one method, draw the borders differently.",
        findings.of_communities,
    ),
    "lifestyles": Study(
        "How people live",
        "Each person's visits are described as a mix of a few behaviours that recur across the city.",
        "Behaviours are named after their most distinctive kinds of place. That a lifestyle goes with an outcome "
        "does not show that it causes it.",
        findings.of_lifestyles,
    ),
}
