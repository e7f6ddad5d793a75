"""A run's new behaviours, and the checks on them that were asked for."""

import numpy as np
import pandas as pd

from analytics.lifestyles import behaviors, nmf
from analytics.lifestyles.behaviors import Model, Sample
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.lifestyles.population import Population
from graphstore.errors import InputError
from graphstore.progress import progress
from graphstore.results.run import Run


def fit_model(
    run: Run, populations: list[Population], categories: pd.Index, p: LifestyleParameters, threads: int
) -> Model:
    sampling, fitting, ranking = np.random.default_rng(p.seed).spawn(3)
    sample = behaviors.draw_sample([each.activity for each in populations], categories, p.sample, sampling)
    _require_room(sample, p)
    with progress("Fitting behaviours"):
        best = nmf.factorize_repeatedly(sample.vectors, p.k, fitting, restarts=p.restarts, threads=threads)[0]
    model = behaviors.as_model(sample, best.weights, best.behaviors)
    people = len(sample.visits)
    run.notes.append(
        f"Fitted on {people:,} people and {len(categories)} categories; loss {best.loss / people:.4f} a person."
    )
    if model.by_time.empty:
        run.notes.append("Most people of a city have no timed visit, so the behaviours have no time profile.")
    if p.max_rank:
        _compare_ranks(run, sample, range(p.min_rank, p.max_rank + 1), ranking, p, threads)
    if p.lda:
        _compare_with_lda(run, sample, model, p)
    return model


def _require_room(sample: Sample, p: LifestyleParameters) -> None:
    for parameter, rank in (("k", p.k), ("max_rank", p.max_rank or 0)):
        for what, count in (("categories", len(sample.categories)), ("eligible people", len(sample.visits))):
            if rank > count:
                raise InputError(f"{rank} behaviours cannot be told apart with {count} {what}. Lower {parameter}.")


def _compare_ranks(
    run: Run, sample: Sample, ranks: range, rng: np.random.Generator, p: LifestyleParameters, threads: int
) -> None:
    from analytics.lifestyles.rank import compare_ranks

    with progress("Comparing ranks", len(ranks)) as advance:
        table = compare_ranks(
            sample, ranks, rng, restarts=p.restarts, holdouts=p.holdouts, threads=threads, advance=advance
        )
    run.tables["ranks"], suggested = table, table.loc[table["suggested"].idxmax(), "rank"]
    edge = " That is the highest rank tried: raise max_rank to look further." if suggested == ranks[-1] else ""
    run.notes.append(f"Bi-cross-validation suggests k = {suggested}; this run used k = {p.k}.{edge}")


def _compare_with_lda(run: Run, sample: Sample, model: Model, p: LifestyleParameters) -> None:
    from analytics.lifestyles.lda import fit_lda

    with progress("Fitting LDA"):
        topics = fit_lda(sample, p.k, p.seed)
    run.tables["lda"] = behaviors.match_behaviors(model.category_shares, topics.category_shares)
    run.tables["lda_components"] = topics.to_table()
