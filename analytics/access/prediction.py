"""Predicting the accessibility of areas that the walks never reached, from their features and the embeddings."""

import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.access.network import AccessNetwork
from analytics.access.parameters import CraneParameters
from analytics.access.training import CraneModel, fit_crane
from analytics.embedding.line import line
from analytics.embedding.node2vec import node2vec
from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.walks import bipartite
from graphstore.errors import InputError, MissingDataError
from graphstore.progress import progress

TRAINING_SHARE = 0.8
HIDDEN_LAYERS = (32, 16)
BASELINE_WALKS = 20
MIN_AREAS = 100
MIN_EXPLAINED = 0.05
"""Under this, a ratio to the raw features' explained variance is mostly noise."""


def prediction(model: CraneModel) -> pd.DataFrame:
    """Table 4: explained variance on 20% of the areas, with walks, embeddings and regressor fitted on the other 80%."""
    network, p = model.network, model.parameters
    require_areas(network)
    random, scores = np.random.default_rng(p.seed), []
    with progress("Predicting", p.splits) as advance:
        for _ in range(p.splits):
            order = random.permutation(len(network.areas))
            known, unseen = map(network.among, np.split(order, [int(TRAINING_SHARE * len(order))]))
            scores.append(_explained_variance(known, unseen, _levels_by_cuts(known, unseen), p))
            advance(1)
    return _summary(scores)


def transfer(source: AccessNetwork, target: AccessNetwork, p: CraneParameters) -> pd.DataFrame:
    """Table 5: explained variance in the target city, with embeddings and regressor fitted on the source city."""
    require_areas(source)
    theirs, ours = ([*network.categories, *network.levels] for network in (source, target))
    if theirs != ours:
        raise InputError(
            f"Transfer needs the same categories and treatments in both cities, but the source has {', '.join(theirs)} "
            f"and the target {', '.join(ours)}. Choose them with --category and --treatment."
        )
    return _summary([_explained_variance(source, target, target.levels, p)]).drop(columns="sd")


def require_areas(network: AccessNetwork) -> None:
    if len(network.areas) < MIN_AREAS:
        raise MissingDataError(f"A regressor needs {MIN_AREAS} block groups with visits, not {len(network.areas)}.")


def level_descriptions(known: AccessNetwork, p: CraneParameters) -> dict[str, pd.DataFrame]:
    """For each method, the numbers (one per category) with which it describes each feature level."""
    if len(unvisited := known.categories[known.shares.sum() == 0]):
        raise MissingDataError(f"Too few block groups visit {unvisited[0]} to predict its share. Leave it out.")
    at_level = known.at_level
    counts = at_level.sum(axis=0)[:, None]
    means = np.where(counts > 0, at_level.T @ known.shares.to_numpy() / np.maximum(counts, 1), known.shares.mean())
    # An area's links to categories weigh, on average, as much as each link to a level.
    links = sparse.csr_array(np.hstack([known.shares / known.shares.mean(axis=None), at_level]))
    settings = EmbeddingParameters.of(dimensions=p.dimensions, walks=BASELINE_WALKS, seed=p.seed)
    dots = {}
    for name, embed in (("line", line), ("node2vec", node2vec)):
        _, categories, levels = np.split(
            embed(bipartite(links), settings), np.cumsum([len(known.areas), len(known.categories)])
        )
        dots[name] = levels @ categories.T
    crane = fit_crane(known, p)
    tables = {
        "raw": means[:, :0],
        "level_means": means,
        **dots,
        "crane": (crane.levels @ crane.categories.T).to_numpy(),
    }
    return {name: pd.DataFrame(table, known.level_nodes) for name, table in tables.items()}


def _levels_by_cuts(known: AccessNetwork, unseen: AccessNetwork) -> pd.DataFrame:
    """The unseen areas' levels, by the quintiles of the known ones."""
    tops = {name: known.features[name].groupby(level).max().to_numpy() for name, level in known.levels.items()}
    return pd.DataFrame({name: np.searchsorted(top[:-1], unseen.features[name]) + 1 for name, top in tops.items()})


def _inputs(network: AccessNetwork, levels: pd.DataFrame, description: pd.DataFrame) -> np.ndarray:
    """The raw treatments, and the description of each one's level. Another city may have fewer levels."""
    columns = [network.features[list(levels)].to_numpy(np.float64)]
    for feature, level in levels.items():
        rows = description.loc[feature].to_numpy(np.float64)
        columns.append(rows[np.minimum(level, len(rows)) - 1])
    return np.hstack(columns)


def _explained_variance(
    known: AccessNetwork, unseen: AccessNetwork, levels: pd.DataFrame, p: CraneParameters
) -> pd.DataFrame:
    """Categories × methods. `levels` are those of the unseen areas."""
    from sklearn.metrics import explained_variance_score

    scores = {}
    for method, description in level_descriptions(known, p).items():
        regressor = _fit_regressor(_inputs(known, known.levels, description), known.shares.to_numpy(), p.seed)
        predicted = regressor.predict(_inputs(unseen, levels, description))
        scores[method] = explained_variance_score(unseen.shares, predicted, multioutput="raw_values")
    return pd.DataFrame(scores, known.categories)


def _fit_regressor(inputs: np.ndarray, shares: np.ndarray, seed: int) -> Any:
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.neural_network import MLPRegressor
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import StandardScaler

    perceptron = MLPRegressor(
        hidden_layer_sizes=HIDDEN_LAYERS,
        activation="logistic",
        learning_rate_init=0.01,
        # With one batch to an epoch, a small city would stop before the slowest method has started to learn.
        batch_size=min(len(inputs) // 10, 200),
        early_stopping=True,
        n_iter_no_change=20,
        max_iter=500,
        random_state=seed,
    )
    regressor = TransformedTargetRegressor(make_pipeline(StandardScaler(), perceptron), transformer=StandardScaler())
    # Early stopping keeps the best epoch, so running out of epochs leaves nothing for the user to mend.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        return regressor.fit(inputs, shares.squeeze())


def _summary(scores: list[pd.DataFrame]) -> pd.DataFrame:
    """Mean and spread over the splits, and the relative improvement on the raw features."""
    splits = pd.concat(scores).rename_axis(index="category", columns="method").stack()
    table = splits.groupby(["category", "method"], sort=False).agg(explained_variance="mean", sd="std").reset_index()
    raw = table["category"].map(table[table["method"] == "raw"].set_index("category")["explained_variance"])
    return table.assign(improvement=table["explained_variance"] / raw.where(raw >= MIN_EXPLAINED) - 1)
