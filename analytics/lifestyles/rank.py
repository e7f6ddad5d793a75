"""Choosing the number of behaviours (Supplementary Figure 5)."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.random import Generator
from scipy.sparse import csr_array
from sklearn.metrics import normalized_mutual_info_score

from analytics.lifestyles import nmf
from analytics.lifestyles.behaviors import Sample
from analytics.lifestyles.measures import normalized_entropy
from graphstore.arrays import BoolArray

HELD_OUT = 0.1
RESTARTS_PER_HOLDOUT = 3
MAX_PAIRS = 200


def compare_ranks(
    sample: Sample,
    ranks: Sequence[int],
    rng: Generator,
    *,
    restarts: int,
    holdouts: int,
    threads: int = 1,
    advance: Callable[[float], None] = lambda _: None,
) -> pd.DataFrame:
    """Loss, entropy, agreement and held-out error by rank, and the rank that the held-out error suggests."""
    splits = [_split(sample, rng) for _ in range(holdouts)]
    rows, errors = [], []
    for k in ranks:
        fits = nmf.factorize_repeatedly(sample.vectors, k, rng, restarts=restarts, threads=threads)
        rows.append({"rank": k, **_describe(fits, rng)})
        with ThreadPoolExecutor(threads) as pool:
            errors.append(list(pool.map(partial(held_out_error, sample.vectors, k), splits, rng.spawn(holdouts))))
        advance(1)
    return pd.DataFrame(rows).join(_judge(pd.DataFrame(errors)))


def held_out_error(matrix: csr_array, k: int, split: tuple[BoolArray, BoolArray], rng: Generator) -> float:
    """Bi-cross-validation: the loss per person on one block, predicted from the other three (Equation 5)."""
    rows, columns = split
    held, kept = matrix[rows], matrix[~rows]
    fit = nmf.factorize_repeatedly(kept[:, ~columns], k, rng, restarts=RESTARTS_PER_HOLDOUT)[0]
    weights = nmf.project(held[:, ~columns], fit.behaviors)
    behaviors = nmf.project(kept[:, columns].T.tocsr(), fit.weights.T).T
    return nmf.divergence(held[:, columns], weights, behaviors) / len(weights)


def _split(sample: Sample, rng: Generator) -> tuple[BoolArray, BoolArray]:
    """A tenth of the people and of the categories. A time column is never held out: the others give it away."""
    people, columns = sample.vectors.shape
    rows, categories = (rng.permutation(count) < HELD_OUT * count for count in (people, len(sample.categories)))
    return rows, np.pad(categories, (0, columns - len(categories)))


def _describe(fits: list[nmf.Factors], rng: Generator) -> dict[str, float]:
    labels = [fit.weights.argmax(axis=1) for fit in fits]
    pairs = rng.permutation(list(combinations(range(len(fits)), 2)))[:MAX_PAIRS]
    return {
        "loss": np.mean([fit.loss for fit in fits]) / len(labels[0]),
        "best_loss": fits[0].loss / len(labels[0]),
        "entropy": np.mean([normalized_entropy(fit.behaviors) for fit in fits], dtype=float),
        "agreement": pd.Series([normalized_mutual_info_score(labels[a], labels[b]) for a, b in pairs]).mean(),
    }


def _judge(errors: pd.DataFrame) -> pd.DataFrame:
    """Suggest the lowest rank within two standard errors of the best. Ranks share holdouts, so errors are paired."""
    excess = errors - errors.loc[errors.mean(axis=1).idxmin()]
    suggested = (excess.mean(axis=1) <= 2 * excess.sem(axis=1)).idxmax()
    return pd.DataFrame(
        {"held_out": errors.mean(axis=1), "held_out_se": excess.sem(axis=1), "suggested": errors.index == suggested}
    )
