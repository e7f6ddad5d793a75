"""What a figure is drawn on: panels as narrow as a phone, and tables."""

from io import BytesIO
from math import ceil
from textwrap import fill
from typing import NamedTuple

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from analytics.figures.wording import label
from analytics.text import printable
from graphstore.errors import MissingDataError

PANEL_WIDTH_IN = 3.7
MAX_COLUMNS = 3
TITLE_LETTERS = 32
NAMING = ("method", "feature", "outcome", "measure", "term", "first", "second", "statistic")
"""Columns whose entries are names from the code."""


class Panel(NamedTuple):
    title: str
    axes: Axes
    height_in: float
    raster: bool
    """Whether it has too many shapes for a vector image."""


class _Displayed(Figure):
    """A notebook shows a plain Figure only once pyplot has drawn something."""

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png")
        return file.getvalue()


class Sheet:
    """Each panel is a matplotlib figure of its own, for a page to arrange, unless all are `shared` in one."""

    def __init__(self, *, shared: bool = False) -> None:
        self._shared = _Displayed(layout="constrained") if shared else None
        self.panels: list[Panel] = []
        self.tables: list[tuple[str, pd.DataFrame]] = []

    def panel(self, title: str, height_in: float = 2.5, *, raster: bool = False) -> Axes:
        axes = (self._shared or Figure((PANEL_WIDTH_IN, height_in))).add_subplot()
        self.panels.append(Panel(title, axes, height_in, raster))
        return axes

    def table(self, title: str, table: pd.DataFrame) -> None:
        """Only the report shows tables."""
        if len(table):
            named = table[table.columns.intersection(NAMING)].map(label)
            self.tables.append((title, table.assign(**named).rename(columns=label)))

    def arranged(self, title: str) -> Figure:
        """The shared figure, with its panels in a grid."""
        assert self._shared
        if not self.panels:
            raise MissingDataError(f"There is nothing to draw in {title!r}. The run's tables and notes say why.")
        rows = ceil(len(self.panels) / MAX_COLUMNS)
        columns = ceil(len(self.panels) / rows)
        for panel, cell in zip(self.panels, self._shared.add_gridspec(rows, columns), strict=False):  # type: ignore[call-overload]
            panel.axes.set_subplotspec(cell)
            panel.axes.set_title(fill(printable(panel.title), TITLE_LETTERS))
        height_in = max(panel.height_in for panel in self.panels) + 0.4
        self._shared.set_size_inches(max(columns, 1.4) * PANEL_WIDTH_IN, rows * height_in + 0.3)
        self._shared.suptitle(title, size=11)
        return self._shared
