"""The few kinds of chart that the figures are made of."""

from collections.abc import Iterable
from math import ceil
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.colors import Normalize
from matplotlib.patches import Patch
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import offset_copy

from analytics.figures.sheet import Sheet
from analytics.figures.style import BLUE, DIVERGING, GREY, INK, MARKERS, MUTED, PALE, SERIES, SHADES
from analytics.figures.wording import label, short

ROW_IN = 0.21
LEGEND_ROW_IN = 0.2
MAX_WRITTEN_COLUMNS = 7
MAX_NUMBERED_COLUMNS = 12
LUMA = (0.3, 0.59, 0.11)


def row_panel(sheet: Sheet, title: str, names: Iterable[object], xlabel: str = "", *, extra_in: float = 0) -> Axes:
    """A panel with a named row at y = 0, 1, … from the top."""
    labels = [short(label(name)) for name in names]
    axes = sheet.panel(title, 0.6 + ROW_IN * max(len(labels), 2) + extra_in)
    axes.set_yticks(range(len(labels)), labels)
    axes.set(ylim=(len(labels) - 0.5, -0.5), xlabel=xlabel)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
    axes.xaxis.set_major_locator(MaxNLocator(3, steps=[1, 2, 5, 10]))
    axes.grid(axis="x")
    return axes


def intervals(axes: Axes, rows: pd.DataFrame, value: str, firm: Any = True) -> None:
    """A dot on a line from `low` to `high` for each row. The dot is hollow where it is not `firm`."""
    at = np.arange(len(rows))
    axes.axvline(0, color=GREY, linewidth=0.8)
    axes.hlines(at, rows["low"], rows["high"], color=BLUE)
    axes.scatter(rows[value], at, facecolor=np.where(firm, BLUE, "white").tolist(), edgecolor=BLUE, zorder=3)


def dots(sheet: Sheet, title: str, table: pd.DataFrame, xlabel: str) -> None:
    """A row for each row of the table, with a differently marked dot for each column."""
    table = table.dropna(axis=1, how="all")
    count, rows = table.shape[1], np.arange(len(table))
    extra_in = LEGEND_ROW_IN * ceil(count / 2) + 0.04 * table.size
    axes = row_panel(sheet, title, table.index, xlabel, extra_in=extra_in)
    for position, (name, values) in enumerate(table.items()):
        # Each series has its own height within the row, so that equal values do not hide each other.
        shift = 0.7 * (position - (count - 1) / 2) / count
        axes.plot(values, rows + shift, linestyle="", label=short(name), **series(position))
    for row in rows[1::2]:
        axes.axhspan(row - 0.5, row + 0.5, color=PALE, alpha=0.4, linewidth=0, zorder=0)
    axes.axvline(0, color=GREY, linewidth=0.8)
    legend(axes)


def lines(sheet: Sheet, title: str, table: pd.DataFrame, xlabel: str, ylabel: str) -> Axes:
    """A line over the table's whole-numbered index for each column, with a legend if there are several."""
    several = table.shape[1] > 1
    axes = sheet.panel(title, 2.2 + several * LEGEND_ROW_IN * ceil(table.shape[1] / 2))
    for position, (name, values) in enumerate(table.items()):
        if len(values := values.dropna()):
            axes.plot(values, label=short(label(name)), markersize=4, **series(position))
    axes.set(xlabel=xlabel, ylabel=ylabel)
    axes.xaxis.set_major_locator(MaxNLocator(6, integer=True))
    axes.yaxis.set_major_locator(MaxNLocator(4))
    axes.grid(axis="y")
    if several:
        legend(axes)
    return axes


def heatmap(sheet: Sheet, title: str, table: pd.DataFrame, scale: Normalize, meaning: str) -> None:
    """Shaded cells, diverging if the scale goes below zero. Few columns hold their values; many get a colour bar."""
    names = [short(label(name), 20) for name in table.columns]
    slanted, written = max(map(len, names)) > 3, table.shape[1] <= MAX_WRITTEN_COLUMNS and len(table) <= 20
    axes = row_panel(sheet, title, table.index, extra_in=0.5 * slanted + 0.4 * (not written))
    axes.grid(False)
    axes.spines["bottom"].set_visible(False)
    colors, values = colormaps[DIVERGING if (scale.vmin or 0) < 0 else SHADES], table.to_numpy(float)
    image = axes.imshow(values, colors, scale, aspect="auto", interpolation="none")
    slant = {"rotation": 40, "ha": "right", "rotation_mode": "anchor"} if slanted else {"size": 7}
    step = 1 if slanted else ceil(len(names) / MAX_NUMBERED_COLUMNS)
    axes.set_xticks(range(0, len(names), step), names[::step], **slant)
    axes.tick_params(length=0)
    if not written:
        color_bar(axes, image, meaning, 0.85 if slanted else 0.3, "max" if (values > scale.vmax).any() else "neither")
        return
    axes.set_xlabel(meaning)
    for row, column in np.argwhere(np.isfinite(values)):
        dark = np.dot(colors(scale(values[row, column]))[:3], LUMA) < 0.55
        text = f"{values[row, column]:.2f}".replace("-", "−")
        axes.text(column, row, text, ha="center", va="center", size=7, color="white" if dark else INK, in_layout=False)


def color_bar(axes: Axes, shaded: Any, meaning: str, below_in: float = 0.15, extend: str = "neither") -> None:
    lowered = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-below_in)
    inset = axes.inset_axes((0.1, 0, 0.8, 0.08 / axes.figure.bbox.height * axes.figure.dpi), transform=lowered)
    bar = axes.figure.colorbar(shaded, inset, orientation="horizontal", extend=extend, ticks=MaxNLocator(3))
    bar.set_label(meaning)
    bar.outline.set_visible(False)


def legend(axes: Axes, handles: list[Patch] | None = None, columns: int = 2, below_in: float = 0.45) -> None:
    """Below the panel, where it hides nothing."""
    lowered = offset_copy(axes.transAxes, axes.get_figure(root=True), y=-below_in)
    # A panel with named rows has its free width to the left of the axes.
    corner, x = ("upper center", 0.5) if columns > 2 else ("upper right", 1)
    length = 1.4 if columns < len(MUTED) else 0.9
    place: dict[str, Any] = {"loc": corner, "bbox_to_anchor": (x, 0), "bbox_transform": lowered, "borderaxespad": 0}
    axes.legend(handles=handles or axes.get_legend_handles_labels()[0], ncols=columns, handlelength=length, **place)


def series(position: int) -> dict[str, Any]:
    """A colour and a marker, so that a series is told by either."""
    return {"color": SERIES[position % len(SERIES)], "marker": MARKERS[position % len(MARKERS)]}
