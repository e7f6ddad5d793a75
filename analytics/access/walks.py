"""Counterfactual walks: category → POI → observed area, then one alternative area per treatment (Fig. 2)."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd

from analytics.access.network import AccessNetwork
from analytics.access.parameters import CraneParameters
from analytics.access.propensity import propensity_scores
from graphstore.arrays import FloatArray, IntArray
from graphstore.errors import InputError

MAX_STEPS = 200_000_000


@dataclass(frozen=True)
class WalkPlan:
    """What fixes the distribution of the walks."""

    network: AccessNetwork
    poi_weights: FloatArray
    """Categories × POIs."""
    strata: IntArray
    """Treatments × areas, numbered from 0. An alternative is drawn evenly from the observed area's stratum."""


@dataclass(frozen=True)
class Walks:
    """Positions in the network's POIs and areas, as categories × walks (× treatments)."""

    poi: IntArray
    area: IntArray
    alternative: IntArray


Sampler = Callable[[WalkPlan, int, FloatArray], tuple[IntArray, IntArray, IntArray]]
"""Turns a category and uniform numbers, one row per step and one column per walk, into the three parts of `Walks`."""


def plan_walks(network: AccessNetwork, p: CraneParameters) -> WalkPlan:
    """By default an area is reached in proportion to its accessibility, and compared with areas of like propensity."""
    if (steps := p.walks * len(network.categories) * (2 + network.levels.shape[1])) > MAX_STEPS:
        raise InputError(
            f"These walks have {steps:,} steps, and the limit is {MAX_STEPS:,}. "
            "Ask for fewer walks, categories or treatments."
        )
    paper = p.variant == "paper"
    strength = (network.visits if paper else network.access).sum(axis=1)
    random = np.random.default_rng(p.seed)
    strata = []
    for feature in network.levels:
        covariates = [name for name in network.table.covariates if name != feature]
        if paper or not covariates:
            quintiles = pd.DataFrame({name: network.table.levels(name) for name in covariates}, network.areas)
            strata.append(np.unique(quintiles.to_numpy(), axis=0, return_inverse=True)[1])
        else:
            score = propensity_scores(network.levels[feature].to_numpy(), network.features[covariates].to_numpy(float))
            rank = np.argsort(np.lexsort([random.random(len(score)), score]))
            strata.append(rank * max(len(score) // p.stratum_size, 1) // len(score))
    return WalkPlan(network, network.members.to_numpy().T * strength, np.array(strata))


def sample_in_memory(plan: WalkPlan, category: int, draws: FloatArray) -> tuple[IntArray, IntArray, IntArray]:
    """Each step inverts its cumulative weights."""
    weights = plan.poi_weights[category].cumsum()
    poi = np.searchsorted(weights, draws[0] * weights[-1], side="right")
    access = plan.network.access
    reach = np.concatenate([[0], access.data.cumsum()])
    first, end = access.indptr[poi], access.indptr[poi + 1]
    edge = np.searchsorted(reach, reach[first] + draws[1] * (reach[end] - reach[first]), side="right")
    area = access.indices[np.minimum(edge, end) - 1]
    alternatives = []
    for stratum, draw in zip(plan.strata, draws[2:], strict=True):
        sizes = np.bincount(stratum)
        start, size = (sizes.cumsum() - sizes)[stratum], sizes[stratum]
        alternatives.append(np.argsort(stratum, kind="stable")[start[area] + (draw * size[area]).astype(int)])
    return poi, area, np.stack(alternatives, axis=1, dtype=np.int32)


def draw_walks(plan: WalkPlan, count: int, random: np.random.Generator, sampler: Sampler = sample_in_memory) -> Walks:
    """`count` walks from each category, in the order of their POIs, which keeps the later steps in cache."""
    drawn = []
    for category in range(len(plan.poi_weights)):
        draws = random.random((2 + len(plan.strata), count))
        draws[0].sort()
        drawn.append(sampler(plan, category, draws))
    return Walks(*(np.stack(part, dtype=np.int32) for part in zip(*drawn, strict=True)))
