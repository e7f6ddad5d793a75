"""What an analysis returns: its run, whose tables print, show in a notebook and plot."""

from dataclasses import dataclass
from html import escape
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from graphstore.results.records import RunRecord

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphstore import City

SHOWN_ROWS = 60
SIGNIFICANCE = 0.05
"""Under this p- or q-value, tables, figures and the report call a result clear."""


@dataclass(frozen=True, repr=False)
class Result:
    """Each of the run's tables is also an attribute."""

    SHOWN: ClassVar[tuple[str, ...]] = ()
    """The tables that are printed."""

    run: RunRecord

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return self.run.tables

    @property
    def notes(self) -> list[str]:
        return self.run.notes

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name == "run" or name not in self.run.tables:
            raise AttributeError(f"{type(self).__name__} has no attribute or table {name!r}")
        return self.run.tables[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self.run.tables]

    def shown(self) -> dict[str, pd.DataFrame]:
        """The tables as they are printed."""
        return {name: self.tables[name] for name in self.SHOWN if len(self.tables.get(name, ()))}

    def plot(self, figure: str | None = None, city: "City | None" = None, *, person_level: bool = False) -> "Figure":
        """Draw the run's main figure, or the named one. A map needs the city."""
        from analytics.figures.catalog import draw

        return draw(self.run, figure, city, person_level=person_level)

    def __repr__(self) -> str:
        tables = [
            f"{name}\n{table.to_string(index=False, max_rows=SHOWN_ROWS, float_format=_number, na_rep='')}"
            for name, table in self.shown().items()
        ]
        return "\n\n".join(filter(None, [self._title(), *tables, "\n".join(self.notes), self._others()]))

    def _repr_html_(self) -> str:
        tables = [
            f"<h4>{escape(name)}</h4>{table.to_html(index=False, max_rows=SHOWN_ROWS, float_format=_number, na_rep='')}"
            for name, table in self.shown().items()
        ]
        notes = [f"<p>{escape(note)}</p>" for note in (*self.notes, self._others())]
        return "".join([f"<h3>{escape(self._title())}</h3>", *tables, *notes])

    def _title(self) -> str:
        return f"{self.run.analysis} in {', '.join(self.run.cities)} (run {self.run.id})"

    def _others(self) -> str:
        others = [name for name in self.tables if name not in self.SHOWN]
        return f"Further tables: {', '.join(others)}." if others else ""


def _number(value: float) -> str:
    return f"{value:,.0f}" if abs(value) >= 1000 else f"{value:.3g}"
