"""The effect of one treatment level, with an interval that allows for reused matches and similar neighbours."""

import numpy as np
import pandas as pd
from scipy import sparse, stats

from analytics.access.matching import Matching
from analytics.access.propensity import centered_ranks, cubic_terms
from graphstore.arrays import FloatArray

UPPER_QUANTILE = 0.975
AREAS_PER_PRODUCT = 20


def matched_effects(
    matching: Matching, covariates: FloatArray, outcomes: FloatArray, kernel: sparse.csr_array
) -> pd.DataFrame:
    """One row per column of `outcomes`: the change per level, its 95% interval, p-value and robustness.

    This departs from Equation 2 in removing, by regression, the covariate imbalance that matching leaves.
    """
    controls = _control_terms(covariates)
    terms = np.hstack([matching.level[:, None] == np.unique(matching.level), controls])
    solver = np.linalg.pinv(terms, rcond=1e-10)
    weights = matching.weights - (matching.weights @ controls) @ solver[-controls.shape[1] :]
    estimate = weights @ outcomes
    residuals = outcomes - terms @ (solver @ outcomes)
    leverage = np.einsum("ij,ji->i", terms, solver)
    error = np.sqrt(_variance((weights / np.maximum(1 - leverage, 1e-6))[:, None] * residuals, kernel))
    freedom = min(_degrees_of_freedom(weights, kernel), len(terms) - terms.shape[1])
    margin = stats.t.ppf(UPPER_QUANTILE, freedom) * error
    free_level = matching.level - controls @ np.linalg.lstsq(controls, matching.level, rcond=1e-10)[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        scale = free_level.std() / residuals.std(axis=0)
        return pd.DataFrame(
            {
                "estimate": estimate,
                "low": estimate - margin,
                "high": estimate + margin,
                "p": 2 * stats.t.sf(np.abs(estimate) / error, freedom),
                "standard_error": error,
                "robustness": robustness_value(np.abs(estimate) * scale),
                "robustness_interval": robustness_value(np.maximum(np.abs(estimate) - margin, 0) * scale),
            }
        )


def paired_effects(matching: Matching, outcomes: FloatArray) -> pd.DataFrame:
    """Equation 2 as published, with the interval that takes the pairs for independent."""
    slopes = (outcomes - outcomes[matching.match]) / matching.level_gap[:, None]
    estimate = slopes.mean(axis=0)
    margin = stats.norm.ppf(UPPER_QUANTILE) * slopes.std(axis=0, ddof=1) / np.sqrt(len(slopes))
    return pd.DataFrame(
        {"unadjusted": estimate, "unadjusted_low": estimate - margin, "unadjusted_high": estimate + margin}
    )


def raw_correlations(treatment: FloatArray, outcomes: FloatArray) -> pd.DataFrame:
    """Pearson's r of the treatment's value with each outcome, and its two-sided p-value (the paper's Table 2)."""
    pearson = stats.pearsonr(treatment[:, None], outcomes, axis=0)
    return pd.DataFrame({"correlation": pearson.statistic, "correlation_p": pearson.pvalue})


def covariate_balance(matching: Matching, covariates: FloatArray) -> pd.DataFrame:
    """Standard deviations by which each covariate rises per level, among all areas and within matched pairs."""
    spread = np.where(np.ptp(covariates, axis=0) > 0, covariates.std(axis=0), np.inf)
    standard, level = (covariates - covariates.mean(axis=0)) / spread, matching.level - matching.level.mean()
    return pd.DataFrame({"before": level @ standard / (level @ level), "after": matching.weights @ standard})


def robustness_value(cohens_f: FloatArray) -> FloatArray:
    """Share of the unexplained variance of both level and outcome that a confounder needs to erase an effect.

    Cinelli and Hazlett's robustness value, from the effect's partial Cohen's f.
    """
    return 2 / (1 + np.sqrt(1 + 4 / cohens_f**2))


def _control_terms(covariates: FloatArray) -> FloatArray:
    """A constant, the propensity model's terms and, where the areas are enough, products of two ranks."""
    ranks = centered_ranks(covariates)
    first, second = np.triu_indices(ranks.shape[1], 1)
    products = [ranks[:, first] * ranks[:, second]] if len(ranks) >= AREAS_PER_PRODUCT * len(first) else []
    return np.hstack([np.ones((len(ranks), 1)), cubic_terms(ranks), *products])


def _variance(influence: FloatArray, kernel: sparse.csr_array) -> FloatArray:
    """Conley's variance of each column's sum. Neighbours may widen an interval but never narrow it."""
    between = 2 * np.einsum("ij,ij->j", influence, kernel @ influence)
    return np.einsum("ij,ij->j", influence, influence) + np.maximum(between, 0)


def _degrees_of_freedom(weights: FloatArray, kernel: sparse.csr_array) -> float:
    """Satterthwaite's approximation: few when a few areas carry the estimate or the kernel spans the city."""
    squares = weights**2
    return float(squares.sum() ** 2 / (squares @ squares + 2 * squares @ (kernel.power(2) @ squares)))
