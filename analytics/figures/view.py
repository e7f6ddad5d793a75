"""All that a figure may read.

`table`, `groups`, `graph.layers` and `graph.largest_communities` withhold what rests on too few people. The rest of
`graph` is as it is stored: a figure that sums it up applies `too_few`, and one that shows individuals asks `people`.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from analytics.export.privacy import MIN_PEOPLE, TooFewError
from analytics.export.results import CityResults
from analytics.export.runs import current_table
from analytics.figures.wording import label
from graphstore.errors import InputError, MissingDataError
from graphstore.results.records import RunRecord


@dataclass(frozen=True)
class View:
    run: RunRecord
    results: CityResults | None = None
    person_level: bool = False

    def __post_init__(self) -> None:
        if self.results and self.results.city.name not in self.run.cities:
            raise InputError(f"{self.run.id} ran on {', '.join(self.run.cities)}, not on {self.results.city.name}.")

    @property
    def graph(self) -> CityResults:
        if self.results is None:
            raise MissingDataError("This figure is drawn from the graph. Give the city too: plot(name, city).")
        self.results.require(self.run)
        return self.results

    @property
    def people(self) -> CityResults:
        """The graph, for a figure that shows individuals."""
        if not self.person_level:
            raise MissingDataError("This figure shows individuals. Ask for it with person_level=True.")
        return self.graph

    def has(self, name: str) -> bool:
        return name in self.run.tables and len(self._rows(name)) > 0

    def table(self, name: str) -> pd.DataFrame:
        """The rows of a run's table that may be shown, of which there is at least one."""
        if name not in self.run.tables:
            raise MissingDataError(f"{self.run.id} has no table {name!r}: it was not asked for, or the notes say why.")
        if (rows := self._rows(name)).empty:
            raise TooFewError(f"{self.run.id} has no row of {name!r} that rests on {MIN_PEOPLE} or more people.")
        return rows

    def groups(self, name: str, by: str) -> Iterator[tuple[str, pd.DataFrame]]:
        """A table in parts, each with a title, which names the city if there are several."""
        table = self.table(name)
        keys = [by, "city"] if "city" in table and table["city"].nunique() > 1 else [by]
        for (key, *city), rows in table.groupby(keys, sort=False):
            yield ", ".join([label(key), *city]), rows

    def _rows(self, name: str) -> pd.DataFrame:
        if self.results is None:
            return current_table(self.run, name, None)
        return self.results.table(self.run, name)
