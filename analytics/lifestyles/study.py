"""Latent activity behaviours and lifestyles (Yang, Pentland and Moro), for one city or several pooled."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from analytics.cities import some_cities
from analytics.lifestyles import behaviors
from analytics.lifestyles.activity import most_visited
from analytics.lifestyles.associations import associate
from analytics.lifestyles.behaviors import Model
from analytics.lifestyles.fitting import fit_model
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.lifestyles.population import read_population, require_columns
from analytics.lifestyles.profiles import Profile, profile_city
from analytics.lifestyles.regression import Models
from analytics.lifestyles.writing import write_back
from analytics.result import Result
from analytics.threads import limited_threads
from graphstore.city import City
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.progress import progress
from graphstore.store import Store

ANALYSIS = "lifestyles"


@dataclass(frozen=True, repr=False)
class Lifestyles(Result):
    SHOWN = ("ledger", "behaviors", "measures", "variance", "ranks", "lda")

    model: Model
    weights: pd.DataFrame
    """(City, user) × behaviour."""
    people: pd.DataFrame
    """By city and user: home, entropy, exploration, integration and panel weight."""
    regressions: dict[str, Models]
    """statsmodels results, by outcome and model."""

    def shown(self) -> dict[str, pd.DataFrame]:
        tables = super().shown()
        tables["behaviors"] = self.behaviors.drop(columns=["categories", "weekday"], errors="ignore").round(3)
        if "variance" in tables:
            tables["variance"] = self.variance[~self.variance["outcome"].isin(self.model.names)]
        return {name: table for name, table in tables.items() if len(table)}


def find_lifestyles(cities: City | Iterable[City], **parameters: Any) -> Lifestyles:
    """Find the behaviours that people's visits are mixed from, and relate each person's mix to the city."""
    p, cities = LifestyleParameters.of(**parameters), some_cities(cities)
    store = cities[0].store
    with store.running(ANALYSIS, cities, p) as run, limited_threads(p.threads) as threads:
        require_columns(cities, p)
        model = _stored_model(store, p.model) if p.model else None
        populations = []
        with progress("Reading visits", len(cities) if len(cities) > 1 else None) as advance:
            for city in cities:
                populations.append(read_population(city, p))
                advance(1)
        categories = (
            model.categories if model else most_visited([each.activity for each in populations], p.top_categories)
        )
        populations = [each.within(categories) for each in populations]
        model = model or fit_model(run, populations, categories, p, threads)
        reference = _reference(model, p.reference)
        with progress("Measuring people and fitting regressions"):
            profiles = [profile_city(each, model, p, threads) for each in populations]
            associations = associate(profiles, reference, p)

        weights = pd.concat(
            {city.name: each.weights for city, each in zip(cities, profiles, strict=True)}, names=["city", "user"]
        )
        people = pd.concat([each.people for each in profiles]).set_axis(weights.index)
        mean_weight = sum(each.mean_weights() * len(each.weights) for each in profiles) / len(weights)
        run.tables |= {"behaviors": behaviors.summarize(model, mean_weight), "components": model.to_table()}
        run.tables |= _by_city(profiles) | associations.tables
        run.notes += [note for each in profiles for note in each.notes] + associations.notes
        for profile in profiles:
            write_back(run.output(profile.population.city, p.named("lifestyle")), profile, model, p)
    return Lifestyles(run.record, model, weights, people, associations.models)


def _stored_model(store: Store, run: str) -> Model:
    """A run goes once its results are replaced, but its behaviours live on in any run that applied them."""
    try:
        record = store.run(run)
    except MissingDataError:
        heirs = [each for each in store.runs() if each.analysis == ANALYSIS and each.parameters["model"] == run]
        if not heirs:
            raise
        record = heirs[-1]
    if record.analysis != ANALYSIS:
        raise InputError(f"{run} is a run of {record.analysis}. Give the id of a run of {ANALYSIS}.")
    return Model.from_table(record.tables["components"])


def _reference(model: Model, name: str | None) -> str:
    if name is not None and name not in model.names:
        raise InputError(f"There is no behaviour {name!r} to be the reference. {nearest_name(name, model.names)}")
    return name or model.names[-1]


def _by_city(profiles: list[Profile]) -> dict[str, pd.DataFrame]:
    tables = {each.population.city.name: each.tables() for each in profiles}
    return {
        name: pd.concat({city: own[name] for city, own in tables.items()}, names=["city"])
        .reset_index("city")
        .reset_index(drop=True)
        for name in next(iter(tables.values()))
    }
