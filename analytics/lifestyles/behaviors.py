"""Behaviours: fitted on a sample of each city, named, ordered, and applied to everyone."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy import sparse
from scipy.optimize import linear_sum_assignment
from scipy.spatial.distance import cdist
from scipy.special import rel_entr

from analytics.lifestyles import nmf
from analytics.lifestyles.activity import TIMES, Activity
from analytics.lifestyles.parameters import LEADING_CATEGORIES
from graphstore.arrays import FloatArray

CHUNK_PEOPLE = 8192


@dataclass(frozen=True)
class Model:
    """Behaviours × columns, in two frames. A behaviour's entries sum to one over both."""

    by_category: pd.DataFrame
    by_time: pd.DataFrame
    """Has no columns if the visits had no times."""

    @property
    def names(self) -> pd.Index:
        return self.by_category.index

    @property
    def categories(self) -> pd.Index:
        return self.by_category.columns

    @property
    def category_shares(self) -> pd.DataFrame:
        return _shares(self.by_category)

    @property
    def time_shares(self) -> pd.DataFrame:
        """Shares of the day, and shares of the week."""
        return pd.concat([_shares(self.by_time.iloc[:, :3]), _shares(self.by_time.iloc[:, 3:])], axis=1)

    def to_table(self) -> pd.DataFrame:
        """One row per behaviour and column, from which `from_table` rebuilds the model."""
        parts = {"category": (self.by_category, self.category_shares), "time": (self.by_time, self.time_shares)}
        tables = [
            pd.DataFrame({"kind": kind, "value": values.stack(), "share": shares.stack()})
            for kind, (values, shares) in parts.items()
            if values.size
        ]
        return pd.concat(tables).rename_axis(["behavior", "component"]).reset_index()

    @classmethod
    def from_table(cls, table: pd.DataFrame) -> Self:
        names = pd.Index(table["behavior"].unique())
        parts = (table[table["kind"] == kind] for kind in ("category", "time"))
        return cls(
            *(
                pd.DataFrame(part["value"].to_numpy().reshape(len(names), -1), names, part["component"].unique())
                for part in parts
            )
        )


@dataclass(frozen=True)
class Sample:
    """The people that behaviours are fitted on."""

    categories: pd.Index
    vectors: sparse.csr_array
    visits: FloatArray


def draw_sample(activities: Sequence[Activity], categories: pd.Index, size: int, rng: Generator) -> Sample:
    """Up to `size` people of each city: those with times if every city has mostly such, else any, without times."""
    times = all(each.timed[each.eligible].mean() >= 0.5 for each in activities)
    vectors, visits = [], []
    for each in activities:
        rows = np.sort(rng.permutation(np.flatnonzero(each.eligible & each.timed if times else each.eligible))[:size])
        vectors.append(each.vectors(categories, rows, times=times))
        visits.append(each.visits[rows])
    return Sample(categories, sparse.vstack(vectors, format="csr").sorted_indices(), np.concatenate(visits))


def as_model(sample: Sample, weights: FloatArray, behaviors: FloatArray) -> Model:
    """Factors as a model, with the commonest behaviour first."""
    ordered, count = behaviors[np.argsort(-weights.sum(axis=0), kind="stable")].astype(float), len(sample.categories)
    by_category = pd.DataFrame(ordered[:, :count], columns=sample.categories)
    names = name_behaviors(_shares(by_category), sample.vectors.mean(axis=0)[:count])
    return Model(
        by_category.set_axis(names), pd.DataFrame(ordered[:, count:], names, TIMES[: ordered.shape[1] - count])
    )


def name_behaviors(shares: pd.DataFrame, overall: FloatArray) -> pd.Index:
    """The two categories that add most to a behaviour's divergence from the mean person."""
    distinction = rel_entr(shares.to_numpy(), np.maximum(overall, nmf.TINY))
    names = pd.Series([" + ".join(shares.columns[np.argsort(-row, kind="stable")[:2]]) for row in distinction])
    repeat = names.groupby(names).cumcount() + 1
    return pd.Index(names.where(repeat == 1, names + " (" + repeat.astype(str) + ")"))


def apply_model(model: Model, activity: Activity, *, threads: int = 1) -> FloatArray:
    """The weights of the eligible people, summing to one. People without times are placed by their categories alone."""
    rows = np.flatnonzero(activity.eligible)
    weights = np.empty((len(rows), len(model.names)))
    timed = activity.timed[rows] & (model.by_time.size > 0)
    behaviors = {True: np.hstack([model.by_category, model.by_time]), False: model.by_category.to_numpy()}

    def place(first: int) -> None:
        chunk = timed[first : first + CHUNK_PEOPLE]
        for times in np.unique(chunk).tolist():
            group = first + np.flatnonzero(chunk == times)
            found = nmf.project(activity.vectors(model.categories, rows[group], times=times), behaviors[times])
            weights[group] = found / found.sum(axis=1, keepdims=True)

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(place, range(0, len(rows), CHUNK_PEOPLE)))
    return weights


def summarize(model: Model, mean_weight: pd.Series) -> pd.DataFrame:
    """One row per behaviour: its weight, its leading categories and its time profile (Figure 2)."""
    leading = [", ".join(row.nlargest(LEADING_CATEGORIES).index) for _, row in model.category_shares.iterrows()]
    summary = model.time_shares.assign(categories=leading)
    summary.insert(0, "mean_weight", mean_weight)
    return summary.rename_axis("behavior").reset_index()


def match_behaviors(ours: pd.DataFrame, theirs: pd.DataFrame) -> pd.DataFrame:
    """Pair two sets of behaviours (behaviour × category) one to one, for the highest total cosine."""
    left, right = ours.align(theirs, axis=1, fill_value=0)
    cosine = 1 - cdist(left, right, "cosine")
    rows, columns = linear_sum_assignment(cosine, maximize=True)
    return pd.DataFrame({"behavior": ours.index[rows], "match": theirs.index[columns], "cosine": cosine[rows, columns]})


def _shares(amounts: pd.DataFrame) -> pd.DataFrame:
    return amounts.div(amounts.sum(axis=1).clip(lower=nmf.TINY), axis=0)
