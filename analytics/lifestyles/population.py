"""One city's people as the study reads them from the graph: their activity, their homes, and who lives around them."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from analytics.lifestyles.activity import Activity, tally_activity
from analytics.lifestyles.parameters import LifestyleParameters
from graphstore.arrays import BoolArray
from graphstore.city import City
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.features import FEATURES
from graphstore.periods import Span, span

MAX_VISITS_OUTSIDE = 0.5
MANY_CATEGORIES_ABSENT = 0.25


@dataclass(frozen=True)
class Population:
    city: City
    activity: Activity
    locations: pd.Index
    homes: pd.DataFrame
    """`block_group` and `tract` of everyone, eligible or not."""
    block_groups: pd.DataFrame
    tracts: pd.DataFrame
    notes: list[str]

    def at_home(self, name: str) -> pd.Series:
        """An area property for everyone: their block group's, or their tract's if that is all that is known."""
        fine = self.homes["block_group"].map(self.block_groups[name]).astype(float)
        known = self.homes["block_group"].notna() & self.block_groups[name].notna().any()
        return fine.where(known, self.homes["tract"].map(self.tracts[name]).astype(float)).rename(name)

    def within(self, categories: pd.Index) -> Self:
        """The same people, for a model of these categories."""
        visits = pd.Series(self.activity.eligible @ self.activity.by_category, self.activity.categories)
        outside, absent = visits.drop(categories, errors="ignore"), ~categories.isin(visits.index)
        share, name, notes = outside.sum() / visits.sum(), self.city.name, list(self.notes)
        sentence = f"{share:.1%} of the visits in {name} are outside the model's {len(categories)} categories"
        if share == 1 or (share > MAX_VISITS_OUTSIDE and absent.any()):
            raise InputError(f"{sentence}, such as {outside.idxmax()!r}. Give all cities the same category names.")
        if share:
            notes.append(f"{sentence}.")
        if absent.mean() > MANY_CATEGORIES_ABSENT:
            notes.append(f"{name} lacks {absent.sum()} of the model's categories. Do the cities name them alike?")
        return replace(self, activity=self.activity.within(categories), notes=notes)

    def ledger(self) -> pd.DataFrame:
        """Visits and people: how many were kept, and how many were left out for each reason."""
        counts = {
            "visits": {"kept": int(self.activity.visits.sum())} | self.activity.visits_left_out,
            "people": {"kept": int(self.activity.eligible.sum())} | self.activity.people_left_out,
        }
        rows = [(unit, reason, count) for unit, reasons in counts.items() for reason, count in reasons.items()]
        return pd.DataFrame(rows, columns=["unit", "reason", "count"])


def read_population(city: City, p: LifestyleParameters) -> Population:
    days = _days(p.period)
    columns = list(dict.fromkeys(["median_income", "income", *p.demographic, *p.outcome]))
    block_groups, tracts = (city.areas(level, columns) for level in ("block_group", "tract"))
    notes = []
    if block_groups["median_income"].isna().all() and tracts["median_income"].isna().all():
        block_groups["median_income"], tracts["median_income"] = block_groups["income"], tracts["income"]
        if block_groups["income"].notna().any() or tracts["income"].notna().any():
            notes.append(f"{city.name} has no median_income, so income stands in for it.")
    locations, visits = city.locations(), city.visits()
    if visits.empty:
        raise MissingDataError(f"{city.name} has no visits by individuals. Load visits or pings first.")
    if not locations["poi"].any():
        raise MissingDataError(
            f"No public place in {city.name} has a category. Load places, or visits with a category column."
        )
    local_time = _local_time(city, visits["start"], days)
    activity = tally_activity(
        visits, locations["category"].where(locations["poi"]), local_time, _inside(local_time, days), p
    )
    if not activity.eligible.any():
        raise MissingDataError(_why_nobody_qualifies(city.name, activity))
    return Population(city, activity, locations.index, city.people(), block_groups, tracts, notes)


def require_columns(cities: list[City], p: LifestyleParameters) -> None:
    """Refuse a name that no city knows, before the slow steps."""
    of_tracts = {name for city in cities for name in city.area_columns("tract")}
    of_areas = of_tracts.union(FEATURES, *(city.area_columns("block_group") for city in cities))
    for role, names, known in (("tract", p.outcome, of_tracts), ("area", p.demographic, of_areas)):
        for name in names:
            if name not in known:
                raise InputError(f"There is no {role} property {name!r}. {nearest_name(name, known)}")


def _days(period: str | None) -> Span | None:
    days = None if period is None else span(period)
    if period is not None and days is None:
        raise InputError(f"The period {period!r} is not made of dates. Write it like 2020-03-01..2020-05-31.")
    return days


def _local_time(city: City, starts: pd.Series, days: Span | None) -> pd.DatetimeIndex:
    if starts.notna().any():
        return city.local_time(starts)
    if days:
        raise MissingDataError(f"The visits of {city.name} have no times. Leave out the period.")
    return pd.DatetimeIndex(starts.to_numpy().astype("datetime64[s]"))


def _inside(local_time: pd.DatetimeIndex, days: Span | None) -> BoolArray:
    if days is None:
        return np.ones(len(local_time), dtype=bool)
    return (local_time >= days.first) & (local_time < days.last + pd.Timedelta(days=1))


def _why_nobody_qualifies(city: str, activity: Activity) -> str:
    if not activity.visits.any():
        reasons = ", ".join(f"{count:,} are {reason}" for reason, count in activity.visits_left_out.items())
        return f"No visit in {city} counts: {reasons}. Widen period, min_minutes or max_minutes."
    reasons = ", ".join(f"{count:,} have {reason}" for reason, count in activity.people_left_out.items())
    return f"Nobody in {city} qualifies for a lifestyle: {reasons}. Lower min_visits or min_categories."
