"""How lifestyles go with demographics and outcomes, over all cities (Figures 3C and 4, Supplementary Tables 1 to 3)."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

import pandas as pd

from analytics.lifestyles.parameters import LifestyleParameters
from analytics.lifestyles.profiles import Profile
from analytics.lifestyles.regression import Design, Models, NotEstimableError, Regression, regress
from analytics.lifestyles.summaries import correlations

Question = tuple[str, pd.Series, Design]
"""What to call it in a note, the outcome, and its rows."""


@dataclass(frozen=True)
class Associations:
    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    models: dict[str, Models] = field(default_factory=dict)
    """statsmodels results, by outcome and model."""
    notes: list[str] = field(default_factory=list)


def associate(profiles: Sequence[Profile], reference: str, p: LifestyleParameters) -> Associations:
    """Correlations, then every regression that the data supports. `reference` is the behaviour left out."""
    found, regressions = Associations(), dict[str, Regression]()
    people, weights = _pooled([each.people for each in profiles]), _pooled([each.weights for each in profiles])
    demographics = _demographics(profiles, list(dict.fromkeys(p.demographic)), found.notes)
    pairs = (weights, demographics), (people[["exploration"]], people[["integration"]])
    found.tables["correlations"] = pd.concat(
        [correlations(*pair, people["panel_weight"]) for pair in pairs], ignore_index=True
    )

    questions = [
        *_of_people(profiles, people, weights, demographics, reference),
        *_of_tracts(profiles, list(demographics), reference, p),
    ]
    for subject, outcome, design in questions:
        if answer := _answer(subject, outcome, design, p.seed, found.notes):
            regressions[str(outcome.name)] = answer
    found.models.update({outcome: each.models for outcome, each in regressions.items()})
    for table in ("coefficients", "variance") if regressions else ():
        parts = {outcome: getattr(each, table) for outcome, each in regressions.items()}
        found.tables[table] = pd.concat(parts, names=["outcome"]).reset_index("outcome").reset_index(drop=True)
    if regressions.keys() - set(weights):
        found.notes.append(
            f"A coefficient is for weight moved from {reference} to its behaviour: an association, not an effect."
        )
    return found


def _answer(subject: str, outcome: pd.Series, design: Design, seed: int, notes: list[str]) -> Regression | None:
    """People without a home have no demographics. Where too few have one, their weights alone can still be fitted."""
    try:
        return regress(outcome, design, seed)
    except NotEstimableError as reason:
        notes.append(f"The regression of {subject} is not estimable: {reason}.")
    if design.unit == "people" and "weights" in design.groups:
        with suppress(NotEstimableError):
            alone = regress(outcome, replace(design, groups={"weights": design.groups["weights"]}), seed)
            notes[-1] += " It is fitted on the weights alone, with no control for demographics."
            return alone
    return None


def _pooled(frames: list[pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(frames, ignore_index=True)


def _demographics(profiles: Sequence[Profile], names: list[str], notes: list[str]) -> pd.DataFrame:
    """The eligible people's demographics, without those that some city with homes lacks."""
    frames = [
        pd.DataFrame({name: each.population.at_home(name) for name in names}, each.population.homes.index)[
            each.population.activity.eligible
        ]
        for each in profiles
    ]
    housed = [frame for frame in frames if frame.notna().any(axis=None)]
    usable = [name for name in names if housed and all(frame[name].notna().any() for frame in housed)]
    if lacking := [name for name in names if name not in usable]:
        notes.append(f"The regressions go without {', '.join(lacking)}, which the homes of a city lack.")
    return _pooled(frames)[usable]


def _of_people(
    profiles: Sequence[Profile], people: pd.DataFrame, weights: pd.DataFrame, demographics: pd.DataFrame, reference: str
) -> Iterator[Question]:
    city = pd.Series(
        pd.Index([each.population.city.name for each in profiles]).repeat([len(each.people) for each in profiles])
    )
    home = people.groupby([city, "block_group", "tract"], dropna=False).ngroup()
    cluster = home.where(people[["block_group", "tract"]].notna().any(axis=1), -1 - people.index.to_series())
    design = Design("people", {"demographics": demographics}, city, people["panel_weight"], cluster)
    if demographics.shape[1]:
        yield from (("weights on demographics", weight, design) for _, weight in weights.items())
    design = replace(design, groups=design.groups | {"weights": weights.drop(columns=reference)})
    yield from ((name, people[name], design) for name in ("integration", "exploration") if people[name].notna().any())


def _of_tracts(
    profiles: Sequence[Profile], demographics: list[str], reference: str, p: LifestyleParameters
) -> Iterator[Question]:
    if not p.outcome:
        return
    means = pd.concat({each.population.city.name: each.area_means("tract") for each in profiles})
    means = means[means["lifestyle_people"] >= p.min_residents]
    tracts = pd.concat({each.population.city.name: each.population.tracts for each in profiles}).reindex(means.index)
    weights, city = means[profiles[0].weights.columns.drop(reference)], means.index.to_frame().iloc[:, 0]
    for name in dict.fromkeys(p.outcome):
        groups = {"demographics": tracts[[other for other in demographics if other != name]], "weights": weights}
        subject = f"{name}, on tracts with {p.min_residents} or more sampled residents,"
        yield subject, tracts[name], Design("tracts", groups, city, means["lifestyle_people"])
