"""From the names of outcomes to their values in a city's areas."""

from dataclasses import dataclass
from functools import cache, partial

import pandas as pd

from analytics.access.categories import slug
from analytics.access.inputs import CityInputs
from analytics.access.outcomes import FREQUENCY, GROUP_FREQUENCY, REDUCTION, SHARE, mobility_outcomes
from analytics.access.parameters import AREA_LEVELS, GapParameters, Level
from graphstore.errors import InputError, MissingDataError, nearest_name

LIFESTYLE = "lifestyle:"


@dataclass(frozen=True)
class Measure:
    """One outcome, by area."""

    name: str
    level: Level
    values: pd.Series
    people: pd.Series | None = None
    """The individuals behind each value, if it comes from individuals."""
    loaded: bool = False
    """Whether the areas already hold it as a property of this name."""

    def property_name(self, p: GapParameters) -> str:
        return self.name if self.loaded else p.named(f"outcome_{slug(self.name)}")


def read_measures(inputs: CityInputs, p: GapParameters) -> list[Measure]:
    """The named outcomes, or the paper's, each at the finest level at which it can be analysed."""
    level = p.level or _finest_level(inputs, p.treatment + p.covariate)
    mobility = cache(partial(_mobility, inputs, level))
    if not p.outcome and not inputs.city.flow_sources():
        raise MissingDataError(
            f"{inputs.city.name} has no flows. Load patterns, or visits by people whose home is known, or name an "
            "area property with --outcome."
        )
    measures = []
    for name in dict.fromkeys(p.outcome or (name for name in mobility() if not name.startswith(GROUP_FREQUENCY))):
        if name.startswith(LIFESTYLE):
            found = inputs.lifestyle(name.removeprefix(LIFESTYLE), level, p.lifestyles)
            measures.append(Measure(name, level, found["value"], found["people"]))
        elif not p.outcome or _names_flows(inputs, name):
            measures.append(_chosen(name, mobility()))
        else:
            measures.append(_property(inputs, name, level, p))
    return measures


def _finest_level(inputs: CityInputs, names: tuple[str, ...]) -> Level:
    fine, coarse = (inputs.properties(level, names) for level in AREA_LEVELS)
    only_by_tract = any(fine[name].isna().all() and coarse[name].notna().any() for name in names)
    return "tract" if only_by_tract or (fine.empty and not coarse.empty) else "block_group"


def _names_flows(inputs: CityInputs, name: str) -> bool:
    """A loaded column wins over an outcome of the same name."""
    loaded = any(name in inputs.city.area_columns(level) for level in AREA_LEVELS)
    return not loaded and (name in (FREQUENCY, REDUCTION) or name.startswith((SHARE, GROUP_FREQUENCY)))


def _mobility(inputs: CityInputs, level: Level) -> dict[str, Measure]:
    visits = inputs.visits
    unit = inputs.city.areas(columns=[])["tract"] if level == "tract" else visits.residents.index.to_series()
    people = visits.residents.groupby(unit).sum() if visits.sampled else None
    if visits.sampled:
        inputs.note(f"The flows are those of {visits.residents.sum():,.0f} people whose home block group is known.")
    outcomes = mobility_outcomes(visits, unit)
    return {name: Measure(name, level, outcomes[name].dropna(), people) for name in outcomes}


def _chosen(name: str, mobility: dict[str, Measure]) -> Measure:
    if name in mobility:
        return mobility[name]
    if name == REDUCTION:
        raise InputError(f"{REDUCTION} needs two periods: give --period NAME=FROM..TO twice.")
    raise InputError(f"There is no outcome {name!r}; --category defines the categories. {nearest_name(name, mobility)}")


def _property(inputs: CityInputs, name: str, level: Level, p: GapParameters) -> Measure:
    areas = inputs.properties(level, [name])
    if level == "block_group" and not _differs_within_tracts(areas[name], areas["tract"]):
        by_tract = inputs.properties("tract", [name])[name].dropna()
        if len(by_tract) and p.level:
            raise InputError(f"{name} is known only by tract, and is never copied down. Use --level tract.")
        if len(by_tract):
            inputs.note(f"{name} is known only by tract, so it is analysed by tract.")
            return Measure(name, "tract", by_tract, loaded=True)
        if areas[name].groupby(areas["tract"]).count().max() > 1 and areas[name].nunique() > 1:
            inputs.note(f"{name} never differs within a tract. If it is a tract's value, load it for tracts.")
    if areas[name].isna().all():
        raise inputs.missing(name, level, others=(FREQUENCY, REDUCTION))
    return Measure(name, level, areas[name].dropna(), loaded=True)


def _differs_within_tracts(values: pd.Series, tract: pd.Series) -> bool:
    """Whether block groups say more than their tracts do: a feature that they lack, they take from their tract."""
    by_tract = values.groupby(tract)
    return bool(values.notna().any() and (by_tract.count().le(1).all() or by_tract.nunique().gt(1).any()))
