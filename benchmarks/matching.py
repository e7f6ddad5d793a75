"""Propensity score and matching

One treatment of a synthetic city of 14,000 block groups, on six covariates with their squares and cubes. The peer is
statsmodels' `OrderedModel` (BFGS, stopped at the loosest tolerance that gives the coefficients to 1e-4) and a
vectorised search of all pairs, in blocks that stay in cache. Both searches are given the same scores for comparison.
"""

import numpy as np
from statsmodels.miscmodels.ordinal_model import OrderedModel

from analytics.access.matching import match_areas, nearest_matches
from analytics.access.propensity import centered_ranks, cubic_terms, fit_ordinal_logit
from benchmarks.planted_access import LARGEST_CITY, synthetic
from benchmarks.timing import timed, versus

BLOCK = 8


def statsmodels_fit(level, terms, gtol=1e-6):
    return OrderedModel(level, terms, distr="logit").fit(method="bfgs", gtol=gtol, maxiter=1000, disp=False)


def all_pairs_matches(level, score):
    match = np.empty(len(score), dtype=np.int64)
    for own in np.unique(level):
        rows, others = np.flatnonzero(level == own), np.flatnonzero(level != own)
        theirs, per_level = score[others], 1 / np.abs(level[others] - own)
        for block in np.array_split(rows, -(-len(rows) // BLOCK)):
            match[block] = others[(np.abs(score[block, None] - theirs) * per_level).argmin(axis=1)]
    return match


def run(scale: float = 1) -> list[dict]:
    table = synthetic(int(LARGEST_CITY * scale))
    level = table.levels("income").to_numpy()
    covariates = table.frame[[name for name in table.covariates if name != "income"]].to_numpy()
    ours_s, matching = timed(lambda: match_areas(level, covariates, np.random.default_rng(0)), repeats=5)

    terms = cubic_terms(centered_ranks(covariates))
    coefficients = fit_ordinal_logit(level, terms).coefficients
    for gtol in (1e-5, 1e-6, 1e-7):
        fit_s, fit = timed(lambda gtol=gtol: statsmodels_fit(level, terms, gtol))
        if (gap := np.abs(fit.params[: len(coefficients)] - coefficients).max()) <= 1e-4:
            break
    search_s, match = timed(lambda: all_pairs_matches(level, matching.score), repeats=2)
    same = np.mean(match == nearest_matches(level, matching.score))
    quality = f"coefficients differ by {gap:.0e}; {same:.1%} of the matches are the same"
    job = f"Propensity + matching, {len(level):,} areas"
    return [versus(job, ours_s, "statsmodels + all pairs", fit_s + search_s, 20, quality)]
