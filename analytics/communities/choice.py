"""Evidence on the number of communities: stability across seeds, and how well held-out links are predicted."""

from dataclasses import dataclass
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.communities.agreement import nmi
from analytics.communities.fitting import Method, fit
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from graphstore.arrays import FloatArray
from graphstore.errors import MissingDataError

HELD_OUT_SHARE = 0.1
MIXTURES = np.linspace(0, 0.95, 20)
"""Weights to try for a community's own places against everyone's."""


@dataclass(frozen=True)
class Holdout:
    kept: Colocation
    held: sparse.csr_array
    """The other links, in the shape of `kept.links`."""

    @classmethod
    def of(cls, network: Colocation, p: CommunityParameters) -> Self:
        network = network if p.weighted else network.unweighted()
        kept = network.without(np.random.default_rng(p.seed).random(network.links.nnz) < HELD_OUT_SHARE)
        core = kept.core
        rows, columns = network.people.get_indexer(core.people), network.locations.get_indexer(core.locations)
        held = (network.links - kept.links)[rows][:, columns]
        if np.count_nonzero(held.sum(axis=1)) < 2:
            raise MissingDataError("The network has too few links to hold some out.")
        return cls(core, held)

    def log_likelihoods(self, labels: pd.Series) -> FloatArray:
        """For each person, the log-chance of their held-out links if they go where their community goes."""
        community = labels.reindex(self.kept.people, fill_value=labels.max() + 1).to_numpy()
        members = sparse.csr_array((np.ones(len(community)), (community, np.arange(len(community)))))
        visits, (person, place) = members @ self.kept.links, self.held.tocoo().coords
        own = visits[community[person], place] / visits.sum(axis=1)[community[person]]
        everyone = visits.sum(axis=0)[place] / visits.sum()
        scores = (self.held.data * np.log(weight * own + (1 - weight) * everyone) for weight in MIXTURES)
        return np.bincount(person, max(scores, key=np.sum), minlength=len(community)).astype(float)


def stability(method: Method, model: Model, network: Colocation, ks: list[int], p: CommunityParameters) -> pd.DataFrame:
    """For each k, the mean and the lowest NMI between fits from different seeds. `model` is the first of them."""
    labels = {k: [model.partition(k).labels] for k in ks}
    for seed in np.random.default_rng(p.seed).integers(2**31, size=p.refits):
        other = fit(method, network, p.but(seed=int(seed)))
        for k in ks:
            labels[k].append(other.partition(k).labels)
    scores = np.array([[nmi(*pair) for pair in combinations(labels[k], 2)] for k in ks])
    return pd.DataFrame(
        {"k": ks, "seeds": p.refits + 1, "stability": scores.mean(axis=1), "lowest": scores.min(axis=1)}
    )


def suggest_k(method: Method, holdout: Holdout, stable: pd.DataFrame, p: CommunityParameters) -> pd.DataFrame:
    """Of the k within a standard error of the best held-out likelihood, the most stable, and then the smallest."""
    model = fit(method, holdout.kept, p)
    scores = np.array([holdout.log_likelihoods(model.partition(k).labels) for k in stable["k"]])
    shortfall = (scores[scores.sum(axis=1).argmax()] - scores) / holdout.held.sum()
    error = shortfall.std(axis=1, ddof=1) * np.sqrt(shortfall.shape[1])
    chosen = stable["stability"][shortfall.sum(axis=1) <= error].round(3).idxmax()
    return stable[["k", "stability"]].assign(
        log_likelihood=scores.sum(axis=1) / holdout.held.sum(), standard_error=error, suggested=stable.index == chosen
    )


def perplexity(holdout: Holdout, ks: list[int], p: CommunityParameters) -> pd.DataFrame:
    """LDA's perplexity for each k, on the links it was fitted to and on the held-out ones."""
    from analytics.communities.topics import topics

    fits = (topics(holdout.kept.links, k, p.iterations, p.seed) for k in ks)
    scores = [(one.perplexity(holdout.kept.links), one.perplexity(holdout.held)) for one in fits]
    return pd.DataFrame(scores, pd.Index(ks, name="k"), ["fitted", "held_out"]).reset_index()
