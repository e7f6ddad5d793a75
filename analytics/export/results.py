"""A city's results on its nodes, each with the number of people behind it."""

from functools import cache, cached_property, partial
from typing import TypeAlias

import pandas as pd

from analytics.export.privacy import MIN_PEOPLE, showable
from analytics.export.runs import current_table, named
from graphstore.arrays import among
from graphstore.city import City
from graphstore.errors import MissingDataError
from graphstore.export.results import Written, place_evidence, written_properties
from graphstore.results.records import RunRecord
from graphstore.schema import AREA_LABELS

Values: TypeAlias = pd.Series | pd.DataFrame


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
    def pois(self) -> pd.Index:
        return self.city.locations().query("poi").index

    @cached_property
    def evidence(self) -> pd.DataFrame:
        """By location: `visitors`, `homes` and `vendor`."""
        return place_evidence(self.city, homes=any(run.analysis == "crane" for run in self.runs.values()))

    def find(self, run: str, label: str, name: str) -> Written | None:
        return next((each for each in self.written if (each.run, each.label, each.name) == (run, label, name)), None)

    def require(self, run: RunRecord) -> None:
        if run.id not in self.runs or self.runs[run.id].at != run.at:
            raise MissingDataError(
                f"A later run has replaced the results of {run.id} in {self.city.name}. Use that one."
            )

    def table(self, run: RunRecord, name: str, *, person_level: bool = False) -> pd.DataFrame:
        """This city's rows of a run's table. A place that has become private since the run is no longer named."""
        table = current_table(run, name, self.city.name, person_level=person_level)
        for column in table.columns.intersection(["place", "poi"]) if run.stale and not person_level else ():
            table = table[among(table[column], self.pois)]
        return table.iloc[:0] if name == "pairs" and not person_level and self._matched_on_people(run) else table

    def layers(self, run: RunRecord, name: str) -> dict[str, Values]:
        """What may be shown of a run's property, by tract and then by block group, for the levels that have it."""
        found = {level: self.find(run.id, AREA_LABELS[level], name) for level in ("tract", "block_group")}
        layers = {level: self.public(result) for level, result in found.items() if result}
        if (fine := found["block_group"]) and not found["tract"] and (people := self.people(fine)) is not None:
            tract = self.areas("block_group")["tract"]
            totals = people.groupby(tract).sum()
            means = (self.read(fine.label, name) * people).groupby(tract).sum() / totals
            return {"tract": means[showable(totals)]} | layers
        return layers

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
            return values[showable(people)]
        by_tract = self.find(result.run, "Tract", result.name)
        whole = self.areas("block_group")["tract"].fillna("")
        return values[showable(people, whole, by_tract and self.people(by_tract))]

    def communities(self, run: RunRecord, method: str) -> pd.Series:
        """By person. Not for sharing as it is."""
        return self.read("User", f"community_{named(run, method)}").astype(int).rename("community")

    def largest_communities(self, run: RunRecord, method: str) -> pd.Series:
        """By tract, its largest community, where that has enough of its residents."""
        sizes = self.homes.join(self.communities(run, method), how="inner").groupby(["tract", "community"]).size()
        largest = sizes[sizes >= MIN_PEOPLE].sort_values(ascending=False, kind="stable").groupby("tract").head(1)
        return largest.reset_index("community")["community"]

    def _matched_on_people(self, run: RunRecord) -> bool:
        """Whether a run of gaps used another study's result that rests on individuals, such as integration."""
        used = {name for role in ("outcome", "treatment", "covariate") for name in run.parameters[role]}
        return any(
            result.name in used and result.label in AREA_LABELS.values() and self.people(result) is not None
            for result in self.written
        )

    def _count_name(self, result: Written) -> str:
        run = self.runs[result.run]
        if run.analysis == "lifestyles":
            stem = "integration" if result.name.startswith("integration") else "lifestyle"
            return named(run, f"{stem}_people")
        counts = f"{result.name}_people"
        is_count = result.name.endswith("_people") and self.find(run.id, result.label, result.name[: -len("_people")])
        return result.name if is_count else counts

    def _from_vendor(self, run: str) -> bool:
        source = self.runs[run].parameters["source"]
        return source == "patterns" or (source is None and self.city.flow_sources() == ["patterns"])
