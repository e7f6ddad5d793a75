"""What is found for one city once the behaviours are known: by person, by place and by area."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.lifestyles import coverage, measures, summaries
from analytics.lifestyles.behaviors import Model, apply_model
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.lifestyles.population import Population
from graphstore.features import group_means, quantile_levels

MEASURES = ["lifestyle_entropy", "exploration", "integration", "integration_shuffled"]


@dataclass(frozen=True)
class Profile:
    population: Population
    weights: pd.DataFrame
    """Eligible people × behaviours."""
    people: pd.DataFrame
    """For the same people: `block_group`, `tract`, the MEASURES and `panel_weight`."""
    places: pd.DataFrame
    """`integration` and `integration_people` of each place that has visitors of known income."""
    coverage: dict[str, pd.DataFrame]
    """By "income" and by "tract"."""
    notes: list[str]

    def mean_weights(self) -> pd.Series:
        return self.people["panel_weight"] @ self.weights / len(self.weights)

    def area_means(self, level: str) -> pd.DataFrame:
        """Mean weights and measures of each "block_group" or "tract", and the number of people behind them."""
        area = self.people[level]
        means = group_means(self.weights.join(self.people[MEASURES]), area, self.people["panel_weight"])
        return means.assign(
            lifestyle_people=area.value_counts(), integration_people=self.people["integration"].groupby(area).count()
        )

    def tables(self) -> dict[str, pd.DataFrame]:
        weight = self.people["panel_weight"]
        return {
            "ledger": self.population.ledger(),
            "city_weights": summaries.describe(self.weights, weight, "behavior"),
            "measures": summaries.describe(self.people[MEASURES], weight, "measure"),
            "distributions": summaries.histograms(self.people[MEASURES]),
            "coverage_by_income": self.coverage["income"].rename_axis("quartile").reset_index(),
            "coverage_by_tract": self.coverage["tract"].rename_axis("tract").reset_index(),
        }


def profile_city(population: Population, model: Model, p: LifestyleParameters, threads: int) -> Profile:
    activity, income = population.activity, population.at_home("median_income")
    people = population.homes.assign(exploration=measures.exploration(activity.minutes, activity.visits))
    quartile = quantile_levels(income.where(activity.visits > 0).to_numpy(), measures.QUARTILES)
    if quartile.max() < measures.QUARTILES:
        quartile[:] = 0
    mixing = measures.income_integration(
        activity.minutes, quartile, np.random.default_rng(p.seed), own_time=p.own_time, shuffles=p.shuffles
    )
    people = people.assign(integration=mixing.people, integration_shuffled=mixing.people_shuffled)[activity.eligible]
    places = pd.DataFrame(
        {"integration": mixing.places, "integration_people": mixing.place_visitors}, population.locations
    )

    weights = pd.DataFrame(apply_model(model, activity, threads=threads), people.index, model.names)
    tables, panel_weight = _represent(population, people["tract"], income[activity.eligible], p.reweight)
    people = people.assign(lifestyle_entropy=measures.normalized_entropy(weights.to_numpy()), panel_weight=panel_weight)
    return Profile(
        population,
        weights,
        people,
        places.dropna(),
        tables,
        [*population.notes, *_gaps(population, model, people, tables, p.reweight)],
    )


def _represent(
    population: Population, tract: pd.Series, income: pd.Series, reweight: str
) -> tuple[dict[str, pd.DataFrame], pd.Series]:
    areas = population.block_groups if population.block_groups["median_income"].notna().any() else population.tracts
    strata = {
        "income": coverage.income_strata(areas.assign(income=areas["median_income"]), income),
        "tract": (tract, population.tracts["population"]),
    }
    tables = {by: coverage.coverage(*parts) for by, parts in strata.items()}
    if reweight == "none":
        return tables, pd.Series(1.0, tract.index)
    return tables, coverage.panel_weights(strata[reweight][0], tables[reweight])


def _gaps(
    population: Population, model: Model, people: pd.DataFrame, tables: dict[str, pd.DataFrame], reweight: str
) -> list[str]:
    """A sentence for each part of the result that the data cannot give."""
    name, activity, notes = population.city.name, population.activity, []
    if model.by_time.size and (untimed := (activity.eligible & ~activity.timed).sum()):
        notes.append(f"{untimed:,} people in {name} have no timed visit, and are placed by their categories alone.")
    if homeless := people[["block_group", "tract"]].isna().all(axis=1).sum():
        notes.append(
            f"{homeless:,} of {len(people):,} eligible people in {name} have no known home and are in no area's mean."
        )
    if people["integration"].isna().all():
        notes.append(
            f"Integration is not estimable in {name}: it needs homes in four quartiles of income, and shared places."
        )
    if reweight != "none":
        table = tables[reweight]
        reached = table.loc[table["people"] > 0, "residents"].sum() / max(table["residents"].sum(), 1)
        notes.append(
            f"In {name}, the weights by {reweight} stand for {reached:.0%} of residents; people outside them weigh 1."
        )
    return notes
