"""BiNE (Gao et al. 2018): an edge term, and skip-gram on each side's one-mode projection."""

from itertools import pairwise

import numpy as np
from scipy import sparse

from analytics.communities.clustering import embedded
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.partition import Model
from analytics.embedding.skipgram import CHUNK_TOKENS, Objective, Sentences, SkipGram, noise_table
from analytics.embedding.walks import Step, canonical, memory_step, random_walks
from graphstore.arrays import FloatArray, IntArray
from graphstore.progress import progress

EDGE_RATE = 0.1
PROJECTION_RATE = 0.01
EDGES_PER_WALK = 16
"""So many edges give about as many pairs as a walk. The rates weigh the terms only if their samples are as large."""
STOP_PROBABILITY = 0.15
MOST_WALKS = 32
NEGATIVES = 4
HITS_ITERATIONS = 50


def fit(network: Colocation, p: CommunityParameters) -> Model:
    return embedded(network, bine(network, p), p)


def bine(network: Colocation, p: CommunityParameters) -> FloatArray:
    """Vectors in the order of `network.adjacency()`, for a network in which every node has a link."""
    graph, rng = network.adjacency(), np.random.default_rng(p.seed)
    step, strength = projection_step(graph), graph.sum(axis=1)
    is_person = np.arange(len(strength)) < len(network.people)
    sides = [
        (side, Objective(noise_table(strength * side), p.window, NEGATIVES, PROJECTION_RATE))
        for side in (is_person, ~is_person)
    ]
    edge_term = Objective(noise_table(strength), window=1, negatives=0, rate=EDGE_RATE, tied=True)
    edges = np.column_stack(graph.tocoo().coords)
    model = SkipGram(len(strength), p.dimensions, p.walk_length, rng)
    starts = np.repeat(np.arange(len(strength)), _walks_each(network))
    size = min(len(edges), CHUNK_TOKENS // p.walk_length * EDGES_PER_WALK)
    with progress("Learning from edges and projections", total=1) as advance:
        for done in pairwise(np.linspace(0, 1, 1 + -(-p.walks * len(edges) // size))):
            chunk = rng.choice(starts, -(-size // EDGES_PER_WALK))
            for side, objective in sides:
                if side[chunk].any():
                    model.learn(_stopping_walks(step, chunk[side[chunk]], p.walk_length, rng), objective, done)
            model.learn(Sentences.of(rng.choice(edges, size, p=graph.data / graph.data.sum())), edge_term, done)
            advance(done[1] - done[0])
    return model.vectors


def projection_step(graph: sparse.csr_array) -> Step:
    """A step on the projections of a bipartite graph W, with weights W·Wᵀ, taken as two steps on W itself."""
    out, back = memory_step(canonical(graph * graph.sum(axis=0))), memory_step(graph)

    def step(nodes: IntArray, draws: FloatArray) -> IntArray:
        # The high and the low half of a draw's bits are two independent draws.
        return back(out(nodes, draws), draws * 2**26 % 1)

    return step


def _stopping_walks(step: Step, starts: IntArray, longest: int, rng: np.random.Generator) -> Sentences:
    walks = random_walks(step, starts, longest, rng)
    walks[np.arange(longest) > rng.geometric(STOP_PROBABILITY, (len(starts), 1))] = -1
    return Sentences.of(walks)


def _walks_each(network: Colocation) -> IntArray:
    """From 1 to `MOST_WALKS` for each node, in proportion to its HITS score on its side."""
    hubs = np.ones(len(network.people))
    for _ in range(HITS_ITERATIONS):
        authorities = hubs @ network.links
        hubs = network.links @ (authorities / authorities.max())
        hubs /= hubs.max()
    return np.ceil(MOST_WALKS * np.concatenate([hubs, authorities / authorities.max()])).clip(1).astype(np.int64)
