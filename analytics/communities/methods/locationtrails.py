"""LocationTrails (Gurukar et al. 2021): skip-gram over real daily trails, which the person's vector also predicts.

This follows the method's description in the co-location paper, not its own paper.
"""

import numpy as np

from analytics.communities.clustering import embedded
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from analytics.embedding.skipgram import CHUNK_TOKENS, Objective, Sentences, SkipGram, noise_table, shuffled_passes
from graphstore.arrays import IntArray
from graphstore.errors import MissingDataError
from graphstore.progress import progress

RATE = 0.05
"""Twice that of walks: a person's vector is trained once in a trail, not at every other step."""


def fit(network: Colocation, p: CommunityParameters) -> Model:
    if network.trails.empty:
        raise MissingDataError(
            "LocationTrails needs the order of visits, and none has a time. Load visits with a time, "
            "or choose another method."
        )
    rows, rng = _sentences(network, p.walk_length), np.random.default_rng(p.seed)
    frequency = np.bincount(rows[rows >= 0], minlength=sum(network.links.shape))
    is_location = np.arange(len(frequency)) >= len(network.people)
    objective = Objective(noise_table(frequency * is_location), p.window, p.negatives, RATE, headed=True)
    model = SkipGram(len(frequency), p.dimensions, rows.shape[1], rng)
    # As many tokens as walks would give, so that short records are learned as well as long ones.
    passes = -(-p.walks * p.walk_length * int(np.count_nonzero(frequency)) // int(frequency.sum()))
    with progress("Learning from trails", total=1) as advance:
        for chunk, done in shuffled_passes(np.arange(len(rows)), passes, CHUNK_TOKENS // rows.shape[1], rng):
            model.learn(Sentences.of(rows[chunk]), objective, done)
            advance(done[1] - done[0])
    return embedded(network, model.vectors * (frequency > 0)[:, None], p)


def _sentences(network: Colocation, longest: int) -> IntArray:
    """Rows of a person and up to `longest` locations of one of their trails, padded with -1."""
    column = network.trails.groupby("trail").cumcount().to_numpy() % longest
    row = np.cumsum(column == 0) - 1
    rows = np.full((row[-1] + 1, column.max() + 2), -1, dtype=np.int32)
    rows[row, 0] = network.trails["person"]
    rows[row, column + 1] = network.trails["place"] + len(network.people)
    return rows
