"""Colours that colour-blind readers can tell apart, and the look of every panel."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib.style
from matplotlib.rcsetup import cycler

BLUE, ORANGE, GREEN, RED, PURPLE, SKY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9"
"""Okabe and Ito's palette."""
INK, GREY, PALE = "#1f2933", "#697684", "#e4e7eb"
SERIES = (BLUE, ORANGE, GREEN, RED, PURPLE, SKY, INK)
MUTED = ("#332288", "#88ccee", "#44aa99", "#ddcc77", "#cc6677", "#117733", "#aa4499", "#999933", "#882255")
"""Paul Tol's palette, for more kinds than SERIES has. Marks and hatches tell its repeats apart."""
MARKERS = "osD^vPX<>*"
SEQUENTIAL, SHADES, DIVERGING = "viridis", "Blues", "PuOr_r"

_SETTINGS: dict[Any, Any] = {
    "font.size": 8.5,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titley": 1.0,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": GREY,
    "axes.axisbelow": True,
    "axes.formatter.useoffset": False,
    "axes.prop_cycle": cycler(color=SERIES),
    **dict.fromkeys(("text.color", "axes.labelcolor", "xtick.labelcolor", "ytick.labelcolor"), INK),
    **dict.fromkeys(("xtick.color", "ytick.color"), GREY),
    "grid.color": PALE,
    "lines.markersize": 5,
    "legend.frameon": False,
    "legend.fontsize": 8,
    "legend.columnspacing": 0.8,
    "legend.handletextpad": 0.4,
    "hatch.linewidth": 0.5,
    # A name with two dollar signs is not a formula.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "urbangraph",
}


@contextmanager
def styled() -> Iterator[None]:
    """Our settings in place of the user's, for the length of a block."""
    with matplotlib.style.context(["default", _SETTINGS]), warnings.catch_warnings():
        # Text stays text in SVG, and the reader's browser has the letters that matplotlib's font lacks.
        warnings.filterwarnings("ignore", "Glyph .* missing from")
        yield
