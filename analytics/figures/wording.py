"""Names and numbers as a reader who has not seen the code would say them."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from analytics.text import printable

LABELS = {
    "female_ratio": "Share female",
    "white_ratio": "Share white",
    "black_ratio": "Share Black",
    "bachelor_ratio": "Share with a degree",
    "disability_ratio": "Share with a disability",
    "young_ratio": "Share young",
    "old_ratio": "Share old",
    "poverty_ratio": "Share in poverty",
    "transit_ratio": "Share using transit",
    "visits_per_100": "Visits per 100 residents",
    "visit_reduction": "Reduction in visits",
    "lifestyle_entropy": "Entropy of weights",
    "integration": "Income integration",
    "integration_shuffled": "Integration, incomes shuffled",
    "gmm": "Gaussian mixture",
    "kmeans": "k-means",
    "bisecting": "Bisecting k-means",
    "sd": "Standard deviation",
    "r": "Correlation",
    **{name: f"{name}-value" for name in "pq"},
    **{name.lower(): name for name in ("DeepWalk", "node2vec", "LINE", "LocationTrails", "BiNE", "LDA", "BRIM")},
    **{name: name.upper() for name in ("crane", "nmi")},
}
GROUPS = {
    "all": "All",
    "white": "Mostly white",
    "black": "Mostly Black",
    "advantaged": "Low-poverty",
    "disadvantaged": "High-poverty",
}
PREFIXES = {"share": "Share of visits to", "lifestyle": "Weight of", "visits_per_100": "Visits per 100 residents to"}


def label(name: object) -> str:
    """A feature, outcome, method or column. A name that is not in lower case is the user's, and stays as it is."""
    text = str(name)
    prefix, _, rest = text.partition(":")
    if rest and prefix in PREFIXES:
        return f"{PREFIXES[prefix]} {rest}"
    return LABELS.get(text, text.replace("_", " ").capitalize() if text.islower() else text)


def short(text: object, letters: int = 24) -> str:
    """One line that fits beside an axis."""
    line = " ".join(printable(str(text)).replace("\ufffe", "").replace("\uffff", "").split())
    return line if len(line) <= letters else line[: letters - 1].rstrip() + "…"


def numbered(names: Iterable[str]) -> dict[str, str]:
    """Each name behind its position, by which the columns of a grid refer to it."""
    return {name: f"{position}. {name}" for position, name in enumerate(dict.fromkeys(names), 1)}


def place_names(places: pd.DataFrame, id: str) -> pd.Series:
    """A place without a name goes by its category and id."""
    return places["name"].astype("str").fillna(places["category"].astype("str") + " " + places[id].astype("str"))


def cell(value: Any) -> str:
    """Any value of a table. Numbers keep three significant digits."""
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, int | float | np.number):
        return f"{value:,.0f}" if abs(float(value)) >= 100 else f"{value:.3g}"
    return str(value)
