"""LINE (Tang et al. 2015): first- and second-order proximity by edge sampling."""

import numpy as np
from scipy import sparse

from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.skipgram import (
    CHUNK_TOKENS,
    Objective,
    Sentences,
    SkipGram,
    noise_table,
    shuffled_passes,
    unit_length,
)
from analytics.embedding.walks import canonical, memory_step, random_walks
from graphstore.arrays import FloatArray
from graphstore.progress import progress


def line(adjacency: sparse.sparray, p: EmbeddingParameters) -> FloatArray:
    """The two orders side by side, each of length one, for a symmetric weighted graph; zeros without edges.

    A walk that starts at a node in proportion to its strength crosses each edge in proportion to its weight at
    every step. So the edges are sampled as such walks and read with a window of one.
    """
    graph, rng = canonical(adjacency), np.random.default_rng(p.seed)
    step, strength = memory_step(graph), graph.sum(axis=1)
    noise, half = noise_table(strength), p.dimensions // 2
    orders = [
        (SkipGram(len(strength), size, p.walk_length, rng), Objective(noise, 1, p.negatives, tied=tied))
        for size, tied in ((half, True), (p.dimensions - half, False))
    ]
    with progress("Learning from edges", total=1) as advance:
        for chunk, done in shuffled_passes(np.flatnonzero(strength), p.walks, CHUNK_TOKENS // p.walk_length, rng):
            starts = rng.choice(len(strength), len(chunk), p=strength / strength.sum())
            edges = Sentences.of(random_walks(step, starts, p.walk_length, rng))
            for model, objective in orders:
                model.learn(edges, objective, done)
            advance(done[1] - done[0])
    return np.hstack([unit_length(model.vectors) for model, _ in orders]) * (strength > 0)[:, None]
