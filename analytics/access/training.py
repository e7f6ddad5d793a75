"""CRANE's embeddings: full-batch Adam steps on the pair weights, stopped on held-out walks."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.access import kernels
from analytics.access.effects import estimate_effects
from analytics.access.loss import PairWeights, penalty_matrix, weigh_pairs
from analytics.access.network import AccessNetwork
from analytics.access.parameters import CraneParameters
from analytics.access.walks import Sampler, WalkPlan, Walks, draw_walks, plan_walks, sample_in_memory
from analytics.embedding.simd import aligned_zeros
from analytics.result import SIGNIFICANCE
from graphstore.arrays import FloatArray
from graphstore.progress import progress

# A fixed number of shards, summed in order, gives the same bits on any number of threads.
SHARDS = 8
INITIAL_SD = 0.01
RATES = (0.03, 0.2, 0.015, 0.0006)
"""For categories, POIs, areas and levels. The penalties keep areas and levels small, so POIs must travel furthest."""
HELD_OUT_SHARE = 0.1
PATIENCE = 15
MIN_PROGRESS = 0.005


@dataclass(frozen=True)
class CraneModel:
    """The vectors of every node, with the walks' plan and the parameters that led to them."""

    plan: WalkPlan
    parameters: CraneParameters
    categories: pd.DataFrame
    pois: pd.DataFrame
    areas: pd.DataFrame
    levels: pd.DataFrame
    losses: pd.Series
    """The held-out loss after each step; the vectors are those of its minimum."""

    @property
    def network(self) -> AccessNetwork:
        return self.plan.network

    @cached_property
    def matched_shares(self) -> pd.DataFrame:
        """Matching's estimate of each feature's effect on each category's share, by category and then by feature."""
        effects = estimate_effects(self.network.table, self.network.shares, self.parameters).effects
        names = {"outcome": "category", "feature": "feature", "estimate": "effect", "p": "effect_p"}
        return effects[list(names)].rename(columns=names).assign(significant=effects["p"] < SIGNIFICANCE)


def fit_crane(network: AccessNetwork, p: CraneParameters, sampler: Sampler = sample_in_memory) -> CraneModel:
    """Draw the walks, train, and keep the step with the lowest loss on further walks."""
    random = np.random.default_rng(p.seed)
    plan = plan_walks(network, p)
    walks, held_out = (draw_walks(plan, count, random, sampler) for count in (p.walks, int(p.walks * HELD_OUT_SHARE)))
    judge = weigh_pairs(network, held_out)
    losses: list[float] = []
    with progress("Training CRANE") as advance:
        for vectors in training_steps(network, walks, penalty_matrix(network, p), p):
            losses.append(judge.loss(vectors))
            if losses[-1] == min(losses):
                best = vectors[:, : p.dimensions].copy()
            if _has_settled(losses):
                break
            advance(1)
    nodes = _nodes(network)
    categories, pois, areas, levels = map(pd.DataFrame, np.split(best, np.cumsum([*map(len, nodes[:-1])])), nodes)
    return CraneModel(plan, p, categories, pois, areas, levels, pd.Series(losses, np.arange(len(losses)) + 1))


def _nodes(network: AccessNetwork) -> tuple[pd.Index, ...]:
    return network.categories, network.pois.index, network.areas, network.level_nodes


def _has_settled(losses: list[float]) -> bool:
    """Whether the latest steps have added next to nothing to the gain of all steps."""
    return len(losses) > 2 * PATIENCE and min(losses[:-PATIENCE]) - min(losses) <= MIN_PROGRESS * (
        losses[0] - min(losses)
    )


def training_steps(
    network: AccessNetwork, walks: Walks, penalty: sparse.csr_array, p: CraneParameters
) -> Iterator[FloatArray]:
    """The vectors of categories, POIs, areas and levels after each step. The next step overwrites them."""
    pairs, sizes = weigh_pairs(network, walks), [len(nodes) for nodes in _nodes(network)]
    # The columns that fill up the last lanes stay zero.
    room = aligned_zeros(5 * sum(sizes), p.dimensions).reshape(5, sum(sizes), -1)
    (vectors, gradient, average), moments = room[:3], room[3:]
    start = np.random.default_rng(p.seed).standard_normal((sum(sizes), p.dimensions), np.float32)
    vectors[:, : p.dimensions] = INITIAL_SD * start
    rates = np.repeat(np.array(RATES, np.float32), sizes)
    # A departure from the paper: a POI or area on few walks would otherwise learn those walks by heart.
    shrinkage = np.repeat(np.array([0, 1, 1, 0], np.float32) * (p.shrinkage / walks.poi.size), sizes)[:, None]
    for step in range(1, p.max_steps + 1):
        np.multiply(vectors, shrinkage, out=gradient)
        add_gradient(pairs, penalty, vectors, gradient)
        kernels.adam_step(step, rates, gradient, moments, vectors)
        # Steps this long overshoot back and forth; the running mean lies between them.
        average += vectors
        average /= 2
        yield average


def add_gradient(pairs: PairWeights, penalty: sparse.csr_array, vectors: FloatArray, gradient: FloatArray) -> None:
    """Add the gradient of the loss and its penalties at `vectors`: places, then contexts."""
    places, contexts = pairs.sides(vectors)
    place_gradient, context_gradient = pairs.sides(gradient)
    shards = np.searchsorted(pairs.indptr, np.linspace(0, len(pairs.indices), SHARDS + 1))
    parts = np.empty((SHARDS, *contexts.shape), np.float32)
    kernels.pair_gradients(
        pairs.indptr, pairs.indices, pairs.positive, pairs.total, places, contexts, shards, place_gradient, parts
    )
    context_gradient += parts.sum(axis=0)
    kernels.add_product(penalty.indptr, penalty.indices, penalty.data, 2 * contexts, context_gradient)
