"""A city's results on its nodes, each with the number of people behind it."""

from functools import cache, cached_property, partial

import pandas as pd

from analytics.export.privacy import MIN_PEOPLE, showable
from graphstore.city import City
from graphstore.errors import MissingDataError
from graphstore.export.results import Written, place_evidence, written_properties

Values = pd.Series | pd.DataFrame


class CityResults:
    """Reads each part once. Hold the city's lock while using it, so that all parts are of one state."""

    def __init__(self, city: City) -> None:
        city.store.require(city.name)
        self.city = city
        self.runs = {run.id: run for run in city.store.runs(city.name) if city.name in run.cities}
        self.written = written_properties(city)
        self.read = cache(city.read)
        self.areas = cache(partial(city.areas, columns=[], geometry=True))

    @cached_property
    def homes(self) -> pd.DataFrame:
        return self.city.people()

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """By location: `visitors`, `homes` and `vendor`."""
        return place_evidence(self.city, homes=any(run.analysis == "crane" for run in self.runs.values()))

    def find(self, run: str, label: str, name: str) -> Written | None:
        return next((each for each in self.written if (each.run, each.label, each.name) == (run, label, name)), None)

    def require(self, run: str) -> None:
        if run not in self.runs:
            raise MissingDataError(f"{self.city.name} holds no results of {run}. Give the city that it ran on.")

    def people(self, result: Written) -> pd.Series | None:
        """The individuals behind each value, or None if it comes from data that were aggregated already."""
        run, ids = self.runs[result.run], self.read(result.label, result.name).index
        if counted := self.find(run.id, result.label, self._count_name(result)):
            people = self.read(counted.label, counted.name)
        elif run.analysis == "gaps" or (run.analysis == "crane" and self._from_vendor(run.id)) or self.homes.empty:
            return None
        elif result.label == "Location":
            people = self.evidence["homes" if run.analysis == "crane" else "visitors"]
        else:
            people = self.homes["block_group" if result.label == "CBG" else "tract"].value_counts()
        return people.reindex(ids).fillna(0)

    def public(self, result: Written) -> Values:
        """The values of an area's or a place's result that may be shown."""
        values, people = self.read(result.label, result.name), self.people(result)
        if people is None:
            return values
        if result.label == "Location":
            return values[people >= MIN_PEOPLE]
        if result.label == "Tract":
            return values[showable(people, pd.Series(self.city.name, people.index))]
        by_tract = self.find(result.run, "Tract", result.name)
        whole = self.areas("block_group")["tract"].fillna("")
        return values[showable(people, whole, by_tract and self.people(by_tract))]

    def _count_name(self, result: Written) -> str:
        run = self.runs[result.run]
        if run.analysis == "lifestyles":
            stem = "integration" if result.name.startswith("integration") else "lifestyle"
            return "_".join(filter(None, [stem, "people", run.parameters["name"]]))
        counts = f"{result.name}_people"
        is_count = result.name.endswith("_people") and self.find(run.id, result.label, result.name[: -len("_people")])
        return result.name if is_count else counts

    def _from_vendor(self, run: str) -> bool:
        source = self.runs[run].parameters["source"]
        return source == "patterns" or (source is None and self.city.flow_sources() == ["patterns"])
