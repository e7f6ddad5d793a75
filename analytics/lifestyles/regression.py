"""Standardised regressions with city effects, each beside the models that have fewer groups of variables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from statsmodels.regression.linear_model import WLS

from graphstore.arrays import FloatArray, IntArray

ROWS_PER_TERM = 10
FOLDS = 5


class NotEstimableError(Exception):
    """The rows cannot support the model. The message says why."""


@dataclass(frozen=True)
class Design:
    """The rows of a regression: people or tracts. All parts share one index."""

    unit: str
    groups: dict[str, pd.DataFrame]
    """The variables, by the name of their group."""
    city: pd.Series
    weight: pd.Series
    cluster: pd.Series | None = None
    """Rows of one cluster may share their errors, and are held out together."""


@dataclass(frozen=True)
class _Rows:
    """The rows of a design that lack nothing."""

    y: pd.Series
    x: pd.DataFrame
    fixed: pd.DataFrame
    """City effects and the intercept."""
    weight: FloatArray
    cluster: IntArray
    is_clustered: bool

    @classmethod
    def of(cls, outcome: pd.Series, design: Design) -> Self:
        variables = pd.concat(design.groups.values(), axis=1)
        rows = outcome.notna() & variables.notna().all(axis=1)
        cluster = np.arange(rows.sum()) if design.cluster is None else pd.factorize(design.cluster[rows])[0]
        cities = pd.get_dummies(design.city[rows], prefix="city", prefix_sep=" ", drop_first=True, dtype=float)
        fixed, weight = cities.assign(intercept=1.0), design.weight[rows].to_numpy(dtype=float)
        return cls(outcome[rows], variables[rows], fixed, weight, cluster, design.cluster is not None)

    def fit(self, terms: list[str]) -> Any:
        model = WLS(_standardized(self.y), _standardized(self.x[terms]).join(self.fixed), self.weight)
        errors = ("cluster", {"groups": self.cluster}) if self.is_clustered else ("HC3", None)
        return model.fit("pinv", *errors, use_t=True)


class Models(Mapping[str, Any]):
    """statsmodels results, fitted again when asked for: each holds its rows four times, which adds up to gigabytes."""

    def __init__(self, outcome: pd.Series, design: Design, terms: dict[str, list[str]]) -> None:
        self._outcome, self._design, self._terms = outcome, design, terms

    def __getitem__(self, name: str) -> Any:
        return _Rows.of(self._outcome, self._design).fit(self._terms[name])

    def __iter__(self) -> Iterator[str]:
        return iter(self._terms)

    def __len__(self) -> int:
        return len(self._terms)

    def __repr__(self) -> str:
        return f"Models({', '.join(self)})"


@dataclass(frozen=True)
class Regression:
    models: Models
    """For each group alone, for "both", and for "cities" alone if there are several."""
    coefficients: pd.DataFrame
    variance: pd.DataFrame


def regress(outcome: pd.Series, design: Design, seed: int) -> Regression:
    """Fit every model to the same rows: those that lack nothing."""
    rows = _Rows.of(outcome, design)
    _require_support(rows.y, rows.x, rows.fixed, rows.cluster, design.unit)
    groups = {name: list(frame) for name, frame in design.groups.items() if frame.shape[1]}
    choices: dict[str, list[str]] = {"cities": []} if rows.fixed.shape[1] > 1 else {}
    choices |= groups | ({"both": list(rows.x)} if len(groups) > 1 else {})

    fold = np.random.default_rng(seed).permutation(rows.cluster.max() + 1)[rows.cluster] % FOLDS
    group_of = pd.Series({term: name for name, members in groups.items() for term in members})
    scale, tidy, variance = rows.y.std() / rows.x.std(), {}, []
    for name, terms in choices.items():
        fit = rows.fit(terms)
        variance.append({"model": name, "r2": fit.rsquared, "r2_cv": _held_out_r2(fit, fold)})
        if terms:
            tidy[name] = _tidy(fit, group_of[terms], scale)
        del fit
    return Regression(
        Models(outcome, design, choices),
        pd.concat(tidy, names=["model", "term"]).reset_index(),
        pd.DataFrame(variance).assign(rows=len(rows.y), unit=design.unit),
    )


def _require_support(y: pd.Series, x: pd.DataFrame, fixed: pd.DataFrame, cluster: IntArray, unit: str) -> None:
    terms = x.shape[1] + fixed.shape[1]
    if len(y) < ROWS_PER_TERM * terms:
        raise NotEstimableError(
            f"{terms} terms need {ROWS_PER_TERM * terms} {unit} with every value, and there are {len(y):,}"
        )
    if cluster.max() < terms:
        raise NotEstimableError(f"the {unit} live in only {cluster.max() + 1} areas, too few for {terms} terms")
    if constant := [
        str(name) for name, values in [(y.name, y), *x.items()] if np.allclose(values, values.iloc[0], 1e-9, 0)
    ]:
        raise NotEstimableError(f"{constant[0]} is the same for all {unit}")
    matrix = _standardized(x).join(fixed).to_numpy()
    if np.linalg.matrix_rank(matrix.T @ matrix, rtol=1e-10) < terms:
        raise NotEstimableError("some of the variables are determined by the others")


def _standardized(values: Any) -> Any:
    return (values - values.mean()) / values.std()


def _tidy(fit: Any, group: pd.Series, scale: pd.Series) -> pd.DataFrame:
    interval = fit.conf_int()
    columns = {"estimate": fit.params, "se": fit.bse, "low": interval[0], "high": interval[1], "p": fit.pvalues}
    return pd.DataFrame({"group": group, **columns, "per_unit": fit.params * scale}, index=group.index)


def _held_out_r2(fit: Any, fold: IntArray) -> float:
    x: FloatArray = fit.model.wexog
    y: FloatArray = fit.model.wendog
    gram, moment, error = x.T @ x, x.T @ y, 0.0
    for held in range(FOLDS):
        x_held, y_held = x[fold == held], y[fold == held]
        coefficients = np.linalg.lstsq(gram - x_held.T @ x_held, moment - x_held.T @ y_held)[0]
        error += np.sum((y_held - x_held @ coefficients) ** 2)
    return 1 - error / fit.centered_tss
