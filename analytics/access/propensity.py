"""The propensity score: an ordinal logit of a treatment's level on the covariates (the paper's Equation 1)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from graphstore.arrays import FloatArray, IntArray

MAX_NEWTON_STEPS = 50
MAX_HALVINGS = 30
TOLERANCE = 1e-9


@dataclass(frozen=True)
class OrdinalFit:
    """log odds(level ≤ k) = cut_points[k] − coefficients · x."""

    cut_points: FloatArray
    coefficients: FloatArray
    deviance: float


def centered_ranks(covariates: FloatArray) -> FloatArray:
    """Percentile ranks of each column, stretched over −1 to 1, which keeps their powers well conditioned."""
    return (2 * pd.DataFrame(covariates).rank().to_numpy() - 1) / len(covariates) - 1


def cubic_terms(ranks: FloatArray) -> FloatArray:
    """The ranks with their squares and cubes."""
    squares = ranks * ranks
    return np.hstack([ranks, squares, squares * ranks])


def propensity_scores(level: IntArray, covariates: FloatArray) -> FloatArray:
    """Each area's linear predictor, in log odds of a higher level."""
    terms = cubic_terms(centered_ranks(covariates))
    return terms @ fit_ordinal_logit(level, terms).coefficients


def fit_ordinal_logit(level: IntArray, terms: FloatArray) -> OrdinalFit:
    """Maximum likelihood by Newton's method. Where the terms separate the levels, the coefficients come out huge."""
    _, rank, counts = np.unique(level, return_inverse=True, return_counts=True)
    below = np.cumsum(counts)[:-1]
    fit = _evaluated(np.log(below / (len(level) - below)), np.zeros(terms.shape[1]), rank, terms)
    for _ in range(MAX_NEWTON_STEPS):
        gradient, information = _derivatives(fit, rank, terms)
        # Least squares, because the powers of a covariate with few values are collinear.
        step = np.linalg.lstsq(information, gradient, rcond=1e-12)[0]
        fit = _descend(fit, step, rank, terms)
        if step @ gradient < TOLERANCE:
            break
    return fit


def _bounds(cuts: FloatArray, score: FloatArray, rank: IntArray) -> tuple[FloatArray, FloatArray]:
    edges = np.concatenate([[-np.inf], cuts, [np.inf]])
    return edges[rank] - score, edges[rank + 1] - score


def _evaluated(cuts: FloatArray, coefficients: FloatArray, rank: IntArray, terms: FloatArray) -> OrdinalFit:
    lower, upper = _bounds(cuts, terms @ coefficients, rank)
    # This product equals σ(upper) − σ(lower) without the cancellation; cut points out of order give NaN.
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        deviance = -2 * np.log(expit(upper) * expit(-lower) * -np.expm1(lower - upper)).sum()
    return OrdinalFit(cuts, coefficients, float(deviance))


def _descend(fit: OrdinalFit, step: FloatArray, rank: IntArray, terms: FloatArray) -> OrdinalFit:
    cuts = len(fit.cut_points)
    for halvings in range(MAX_HALVINGS):
        move = step / 2**halvings
        trial = _evaluated(fit.cut_points + move[:cuts], fit.coefficients + move[cuts:], rank, terms)
        if trial.deviance <= fit.deviance + TOLERANCE:
            return trial
    return fit


def _derivatives(fit: OrdinalFit, rank: IntArray, terms: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Gradient and negative Hessian of the log likelihood, cut points first."""
    lower, upper = _bounds(fit.cut_points, terms @ fit.coefficients, rank)
    under, over = expit(lower), expit(-upper)
    lower_density, upper_density = under * (1 - under), over * (1 - over)
    member = np.eye(len(fit.cut_points) + 1)[:, rank]
    as_upper, as_lower = member[:-1], member[1:]

    # The factor 1 − exp(lower − upper) depends on the width of a level alone.
    widths = np.diff(np.eye(len(fit.cut_points)), axis=0)
    odds = np.exp(-np.diff(fit.cut_points)) / -np.expm1(-np.diff(fit.cut_points))
    push = member[1:-1].sum(axis=1) * odds

    gradient = np.concatenate([as_upper @ over - as_lower @ under + push @ widths, (under - over) @ terms])
    density = as_upper * upper_density + as_lower * lower_density
    cuts = np.diag(density.sum(axis=1)) + (widths.T * push * (1 + odds)) @ widths
    mixed = -density @ terms
    slopes = (terms.T * (lower_density + upper_density)) @ terms
    return gradient, np.block([[cuts, mixed], [mixed.T, slopes]])
