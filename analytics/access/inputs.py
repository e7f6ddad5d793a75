"""What the accessibility studies read from a city."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cached_property, partial

import pandas as pd

from analytics.access.categories import Group, choose_groups, require_visits
from analytics.access.effects import AreaTable
from analytics.access.outcomes import AreaVisits
from analytics.access.parameters import AREA_LEVELS, COVARIATES, TREATMENTS, AccessParameters, Level
from analytics.parameters import with_variant
from graphstore.city import City
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.export.flows import Flows
from graphstore.export.networks import Network
from graphstore.features import MIN_POPULATION, in_city
from graphstore.periods import span
from graphstore.reading.limits import MAX_NUMBER
from graphstore.schema import AREA_LABELS

PLURALS: dict[Level, str] = {"block_group": "block groups", "tract": "tracts"}


class CityInputs:
    """Reads each part of a city when it is first needed, and notes what is lacking or left out."""

    def __init__(self, city: City, p: AccessParameters, notes: list[str], groups: Sequence[Group] = ()) -> None:
        self.city, self._p, self._notes, self._groups = city, p, notes, list(groups)

    def note(self, sentence: str) -> None:
        self._notes.append(f"{self.city.name}: {sentence}")

    def properties(self, level: Level, names: Sequence[str]) -> pd.DataFrame:
        """The areas of a level, with these properties as numbers."""
        with suppress(TypeError, ValueError):
            if {"id", "tract"}.isdisjoint(names):
                areas = self.city.areas(level, names)
                if not (areas[list(names)].abs() > MAX_NUMBER).any(axis=None):
                    return areas
        raise InputError(
            f"Treatments, covariates and outcomes must be numbers up to {MAX_NUMBER:g}, and one of {', '.join(names)} "
            "is not."
        )

    def missing(self, name: str, level: Level, others: Sequence[str] = ()) -> MissingDataError:
        """The error for a property that no area of the level has."""
        for other in AREA_LEVELS:
            if other != level and name in self.city.area_columns(other):
                mend = f"Only its {PLURALS[other]} do: use `gaps --level {other}`, or load it for {PLURALS[level]}."
                break
        else:
            mend = nearest_name(
                name, {*others, *(c for each in AREA_LEVELS for c in self.city.area_columns(each))} - {name}
            )
        return MissingDataError(f"No {PLURALS[level]} of {self.city.name} have {name!r}. {mend}")

    def table(self, level: Level) -> AreaTable:
        """The city's own areas with enough residents, and those of the treatments and covariates that they have."""
        p = self._p
        treatments, covariates = p.treatment or TREATMENTS, p.covariate or COVARIATES
        frame = self._placed(self.properties(level, [*dict.fromkeys((*treatments, *covariates, "households"))]), level)
        if frame.empty:
            raise MissingDataError(f"{self.city.name} has no {PLURALS[level]}. Load them with `urbangraph load areas`.")
        small = frame["population"] < MIN_POPULATION
        if small.all():
            raise MissingDataError(f"All {PLURALS[level]} of {self.city.name} have under {MIN_POPULATION} residents.")
        lacking = [name for name in dict.fromkeys(treatments + covariates) if frame[name][~small].isna().all()]
        if named := [name for name in lacking if name in p.treatment + p.covariate]:
            raise self.missing(named[0], level)
        table = AreaTable(
            frame[~small],
            *(
                tuple(dict.fromkeys(name for name in names if name not in lacking))
                for names in (treatments, covariates)
            ),
        )
        self._check(table, level)
        if lacking:
            self.note(f"The data lack {', '.join(lacking)}: neither estimated nor held equal.")
        if small.any():
            self.note(f"{small.sum():,} {PLURALS[level]} have under {MIN_POPULATION} residents and are left out.")
        return table

    def _placed(self, areas: pd.DataFrame, level: Level) -> pd.DataFrame:
        placed = in_city(areas["latitude"].to_numpy())
        if areas["latitude"].isna().all():
            self.note(f"The {PLURALS[level]} have no coordinates, so the intervals ignore that neighbours are alike.")
        if not placed.all():
            self.note(f"{(~placed).sum():,} {PLURALS[level]} have no polygon or coordinates and are left out.")
        return areas[placed]

    def _check(self, table: AreaTable, level: Level) -> None:
        if not table.treatments:
            raise MissingDataError(
                f"The {PLURALS[level]} of {self.city.name} have none of {', '.join(TREATMENTS)}. Load them with "
                "`urbangraph load areas`, or name another property with --treatment."
            )
        for name in self._p.treatment:
            if table.levels(name).max() < 2:
                raise InputError(f"{name} has one level in all of {self.city.name}, so it cannot be a treatment.")
        if incomplete := table.frame[table.features].isna().any(axis=1).sum():
            self.note(f"{incomplete:,} {PLURALS[level]} lack a treatment or covariate and are left out.")

    @cached_property
    def visits(self) -> AreaVisits:
        dated = [days for period in self._p.period.values() if (days := span(period))]
        if len(dated) == 2 and dated[0].overlaps(dated[1]):
            raise InputError(f"The periods {' and '.join(self._p.period)} share days. Give two that do not overlap.")
        first, *later = self.city.flows_by_period([*self._p.period.values()] or [None], self._p.source)
        network = Network.of(first.table)
        pois = self.city.locations().loc[network.columns].assign(visits=network.matrix.sum(axis=0))
        if self._p.category:
            pois["parent_category"] = self.city.read("Location", "parent_category")
        if self._groups:
            require_visits(self._groups, pois[pois["visits"] > 0])
        groups, notes = (self._groups, []) if self._groups else choose_groups(self._p.category, pois)
        for sentence in dict.fromkeys([*(note for flows in (first, *later) for note in flows.notes), *notes]):
            self.note(sentence)
        second = self._second_period(first, later[0]) if later else None
        return AreaVisits(network.matrix, first.residents, pois, groups, first.source, second)

    def _second_period(self, first: Flows, second: Flows) -> pd.Series:
        visits = second.table.groupby("block_group", observed=False)["visits"].sum().set_axis(first.residents.index)
        if first.days and second.days and first.days != second.days:
            self.note(f"The periods cover {first.days} and {second.days} days, so the reduction is of visits per day.")
            return visits * first.days / second.days
        return visits

    def lifestyle(self, behavior: str, level: Level, variant: str | None) -> pd.DataFrame:
        """Each area's mean weight of a behaviour, given by its name or index, and the people behind that mean."""
        named = partial(with_variant, variant=variant)
        behaviors = self.city.nodes("Behavior", key=named("lifestyle"))
        if behaviors.empty:
            raise self._no_lifestyles()
        found = behaviors["index"][(behaviors["name"] == behavior) | (behaviors["index"].astype(str) == behavior)]
        if found.empty:
            raise InputError(f"There is no behaviour {behavior!r}. {nearest_name(behavior, behaviors['name'])}")
        weights = self.city.read(AREA_LABELS[level], named("lifestyle"))
        if weights.empty:
            raise MissingDataError(f"Nobody with a lifestyle has a home in the {PLURALS[level]} of {self.city.name}.")
        people = self.city.read(AREA_LABELS[level], named("lifestyle_people"))
        return pd.DataFrame({"value": weights[found.iloc[0]].astype(float), "people": people})

    def _no_lifestyles(self) -> MissingDataError:
        names = [key.partition("_")[2] for key in self.city.nodes("Behavior")["key"].unique()]
        if not names:
            return MissingDataError(f"{self.city.name} has no lifestyles yet. Run `urbangraph lifestyles` first.")
        ways = " or ".join(f"give --lifestyles {name}" if name else "leave out --lifestyles" for name in names)
        return MissingDataError(f"{self.city.name} has its lifestyles under another name: {ways}.")
