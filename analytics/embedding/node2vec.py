"""DeepWalk (Perozzi et al. 2014) and node2vec (Grover and Leskovec 2016): skip-gram over random walks."""

import numpy as np
from scipy import sparse

from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.skipgram import CHUNK_TOKENS, Objective, Sentences, SkipGram, noise_table, shuffled_passes
from analytics.embedding.walks import Step, canonical, memory_step, node2vec_bias, random_walks
from graphstore.arrays import FloatArray
from graphstore.progress import progress


def node2vec(adjacency: sparse.sparray, p: EmbeddingParameters, step: Step | None = None) -> FloatArray:
    """A vector for each node of a symmetric weighted graph; zeros for a node without edges.

    `step` takes the walks' steps somewhere else than in memory.
    """
    graph, rng = canonical(adjacency), np.random.default_rng(p.seed)
    step, strength = step or memory_step(graph), graph.sum(axis=1)
    bias = None if p.p == p.q == 1 else node2vec_bias(graph, p.p, p.q)
    model, objective = (
        SkipGram(len(strength), p.dimensions, p.walk_length, rng),
        Objective(noise_table(strength), p.window, p.negatives),
    )
    with progress("Learning from walks", total=1) as advance:
        for starts, done in shuffled_passes(np.flatnonzero(strength), p.walks, CHUNK_TOKENS // p.walk_length, rng):
            model.learn(Sentences.of(random_walks(step, starts, p.walk_length, rng, bias)), objective, done)
            advance(done[1] - done[0])
    return model.vectors * (strength > 0)[:, None]


def deepwalk(adjacency: sparse.sparray, p: EmbeddingParameters, step: Step | None = None) -> FloatArray:
    """node2vec with unbiased walks."""
    return node2vec(adjacency, p.model_copy(update={"p": 1.0, "q": 1.0}), step)
