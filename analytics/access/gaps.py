"""The accessibility-gap study: how much each demographic feature changes an area's mobility, other things equal."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import pandas as pd

from analytics.access.effects import AreaTable, estimate_effects, stacked, with_q_values
from analytics.access.inputs import PLURALS, CityInputs
from analytics.access.measures import Measure, read_measures
from analytics.access.parameters import AREA_LEVELS, GapParameters, Level
from analytics.cities import some_cities
from analytics.result import Result
from analytics.threads import limited_threads
from graphstore.city import City
from graphstore.results.output import Output
from graphstore.results.run import Run
from graphstore.schema import AREA_LABELS

CAVEAT = (
    "An estimate is the outcome's change per quintile of the feature, with a 95% interval. These are observational "
    "estimates about areas, not about people; `robustness` says how strong an unmeasured confounder would erase one."
)
PRINTED = [
    "city",
    "outcome",
    "feature",
    "estimate",
    "low",
    "high",
    "q",
    "correlation",
    "reverses",
    "robustness",
    "areas",
]


@dataclass(frozen=True, repr=False)
class Gaps(Result):
    """The tables `effects`, `balance` and `description`, and what is too large or too fine to store on the run."""

    SHOWN: ClassVar[tuple[str, ...]] = ("effects",)

    pairs: pd.DataFrame
    """Each area with its match, by city, outcome and feature."""
    outcomes: pd.DataFrame
    """Each area's value of each outcome."""

    def shown(self) -> dict[str, pd.DataFrame]:
        estimated = self.effects.dropna(subset="estimate")[PRINTED[len(self.run.cities) == 1 :]]
        return (
            {"effects": estimated.assign(reverses=estimated["reverses"].map({True: "yes", False: ""}))}
            if len(estimated)
            else {}
        )


def find_gaps(cities: City | Iterable[City], /, **parameters: Any) -> Gaps:
    """Estimate the gaps of one city, or of several side by side, and write them back as Effect nodes."""
    p, cities = GapParameters.of(**parameters), some_cities(cities)
    with cities[0].store.running("gaps", cities, p) as run, limited_threads(p.threads):
        found = [_one_city(run, CityInputs(city, p, run.notes), p) for city in cities]
        tables = {name: stacked([each[name] for each in found], found[0][name].columns) for name in found[0]}
        run.tables |= {name: tables[name] for name in ("effects", "balance", "description", *["pairs"] * p.pairs)}
        run.notes.append(CAVEAT)
    return Gaps(run.record, tables["pairs"], tables["outcomes"])


def _one_city(run: Run, inputs: CityInputs, p: GapParameters) -> dict[str, pd.DataFrame]:
    measures = read_measures(inputs, p)
    levels = [
        _one_level(inputs, level, chosen, p)
        for level in AREA_LEVELS
        if (chosen := [measure for measure in measures if measure.level == level])
    ]
    tables = {name: stacked([each[name] for each in levels], levels[0][name].columns) for name in levels[0]}
    effects = tables["effects"] = with_q_values(tables["effects"])
    for message, refused in effects[effects["message"] != ""].groupby("message"):
        features, outcomes = (", ".join(refused[column].unique()) for column in ("feature", "outcome"))
        inputs.note(f"No estimate for {features} on {outcomes}. {message}")
    for measure in measures:
        out = run.output(inputs.city, p.named(measure.name))
        _write_back(out, measure, effects[(effects["outcome"] == measure.name) & (effects["message"] == "")], p)
    return tables


def _one_level(inputs: CityInputs, level: Level, measures: list[Measure], p: GapParameters) -> dict[str, pd.DataFrame]:
    table = inputs.table(level)
    outcomes = pd.DataFrame({measure.name: measure.values for measure in measures}, table.frame.index)
    people = pd.DataFrame({measure.name: measure.people for measure in measures}, table.frame.index, dtype=float)
    for count, lacking in outcomes.isna().sum().loc[lambda counts: counts > 0].pipe(lambda c: c.groupby(c)):
        inputs.note(f"{count:,} {PLURALS[level]} have no {', '.join(lacking.index)} and are left out.")
    found = estimate_effects(table, outcomes, p, people)
    values = outcomes.rename_axis(index="area", columns="outcome").unstack().dropna().reset_index(name="value")
    properties = {measure.name: measure.property_name(p) for measure in measures}
    tables = {
        "effects": found.effects,
        "balance": found.balance,
        "description": describe(table, outcomes, people).assign(property=lambda t: t["measure"].replace(properties)),
        "pairs": found.pairs,
        "outcomes": values,
    }
    where = {"city": inputs.city.name, "level": level}
    return {name: frame.assign(**where)[[*where, *frame]] for name, frame in tables.items()}


def describe(table: AreaTable, outcomes: pd.DataFrame, people: pd.DataFrame) -> pd.DataFrame:
    """The paper's Table 1: the mean over areas of population, households, each feature and each outcome."""
    values = table.frame[list(dict.fromkeys(["population", "households", *table.features]))].dropna(axis=1, how="all")
    values[outcomes.columns] = outcomes
    # A state's polygons bring areas that the city's tables say nothing of.
    values = values[table.frame[table.features].notna().any(axis=1)]
    behind = people.where(outcomes.notna()).sum(min_count=1)
    summary = pd.DataFrame({"mean": values.mean(), "sd": values.std(), "areas": values.count()}).assign(people=behind)
    return summary.reset_index(names="measure")


def _write_back(out: Output, measure: Measure, effects: pd.DataFrame, p: GapParameters) -> None:
    if len(effects):
        nodes = effects.drop(columns=["city", "message"])
        out.nodes("Effect", nodes.set_axis(out.key + ":" + nodes["feature"]))
    if not measure.loaded:
        label, name = AREA_LABELS[measure.level], measure.property_name(p)
        out.set(label, name, measure.values.index, measure.values)
        if measure.people is not None:
            out.set(label, f"{name}_people", measure.values.index, measure.people[measure.values.index].astype(int))
