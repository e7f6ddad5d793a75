"""Published results of DeepWalk and BiNE.

DeepWalk: Micro-F1 of one-against-the-rest logistic regression on BlogCatalog (Tang and Liu 2009), as the mean of
three random splits (published: ten), with the published 80 walks of 40, window 10 and 128 dimensions. The published
run, of the authors' code, leaves gensim at its default of five epochs over those walks. We keep no walks, so each of
our epochs draws 80 fresh ones; a single epoch is shown too. That run uses hierarchical softmax, and ours the default
five negatives.
BiNE: top-10 recommendation on the DBLP split of Gao et al. (2018), with the default parameters.
"""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy import io, sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.multiclass import OneVsRestClassifier

from analytics.communities.methods.bine import bine
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.embedding.node2vec import deepwalk
from analytics.embedding.parameters import EmbeddingParameters
from benchmarks.planted_access import SHARED

PUBLISHED_MICRO_F1 = {0.1: 0.3586, 0.5: 0.4151, 0.9: 0.4240}
PUBLISHED_RECOMMENDATION = {"F1": 0.1132, "MAP": 0.2041}
PUBLISHED_WALKS = EmbeddingParameters(walks=80, walk_length=40, window=10)
PUBLISHED_EPOCHS = 5
TOLERANCE = 0.01
TOP = 10


def micro_f1(vectors: np.ndarray, groups: np.ndarray, labelled: float, seed: int) -> float:
    """Each test node is given as many of its likeliest groups as it truly has."""
    train, test = np.split(np.random.default_rng(seed).permutation(len(vectors)), [int(labelled * len(vectors))])
    known = groups[train].any(axis=0)
    model = OneVsRestClassifier(LogisticRegression(solver="liblinear")).fit(vectors[train], groups[train][:, known])
    chances = np.zeros(groups[test].shape)
    chances[:, known] = model.predict_proba(vectors[test])
    ranks = np.argsort(np.argsort(-chances, axis=1), axis=1)
    return f1_score(groups[test], ranks < groups[test].sum(axis=1, keepdims=True), average="micro")


def blogcatalog(folder: Path, shares: list[float], splits: int, epochs: float) -> dict[float, float]:
    data = io.loadmat(folder / "blogcatalog.mat")
    walks = max(1, int(epochs * PUBLISHED_WALKS.walks))
    vectors = deepwalk(data["network"], PUBLISHED_WALKS.model_copy(update={"walks": walks}))
    groups = data["group"].toarray() > 0
    return {
        labelled: np.mean([micro_f1(vectors, groups, labelled, seed) for seed in range(splits)]) for labelled in shares
    }


def dblp(folder: Path, p: CommunityParameters) -> dict[str, float]:
    """Rank the test set's venues for each of its authors, by dot product; an unseen author or venue scores zero."""
    train, test = (
        pd.read_csv(folder / f"bine_dblp_rating_{part}.dat", sep="\t", names=["author", "venue", "papers"])
        for part in ("train", "test")
    )
    (rows, authors), (columns, venues) = pd.factorize(train["author"]), pd.factorize(train["venue"])
    network = Colocation.of(sparse.csr_array((train["papers"], (rows, columns))))
    vectors = pd.DataFrame(bine(network, p), index=authors.append(venues))
    author, venue = (vectors.reindex(test[side].unique(), fill_value=0) for side in ("author", "venue"))
    best = venue.index.to_numpy()[np.argsort(-author.to_numpy() @ venue.to_numpy().T, axis=1, kind="stable")[:, :TOP]]
    wanted = test.groupby("author")["venue"].agg(set)[author.index]
    hits = np.array([[name in own for name in names] for names, own in zip(best, wanted, strict=True)])
    sizes = wanted.map(len).to_numpy()
    precision, recall = hits.mean(), (hits.sum(axis=1) / sizes).mean()
    average_precision = (hits * hits.cumsum(axis=1) / np.arange(1, TOP + 1)).sum(axis=1) / sizes
    return {"F1": 2 * precision * recall / (precision + recall), "MAP": average_precision.mean()}


def row(result: str, ours: float, published: float) -> dict[str, str]:
    within = "yes" if ours >= published - TOLERANCE else "no"
    return {"Result": result, "Ours": f"{ours:.4f}", "Published": f"{published:.4f}", "Within 0.01 or above": within}


def run(scale: float = 1) -> list[dict[str, str]]:
    folder, rows = SHARED / "data" / "references", []
    for epochs in (scale * PUBLISHED_EPOCHS, scale):
        scores = blogcatalog(folder, list(PUBLISHED_MICRO_F1), max(1, int(scale * 3)), epochs)
        rows += [
            row(f"DeepWalk, epochs: {epochs:g}, Micro-F1 at {share:.0%} labelled", scores[share], published)
            for share, published in PUBLISHED_MICRO_F1.items()
        ]
    scores = dblp(folder, CommunityParameters())
    return rows + [
        row(f"BiNE, {name} at {TOP}", scores[name], value) for name, value in PUBLISHED_RECOMMENDATION.items()
    ]
