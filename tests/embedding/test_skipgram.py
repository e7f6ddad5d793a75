import tracemalloc

import numba
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, special

from analytics.embedding import node2vec, skipgram
from analytics.embedding.line import line
from analytics.embedding.node2vec import deepwalk
from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.simd import descend
from analytics.embedding.skipgram import Objective, Sentences, SkipGram, noise_table, shuffled_passes
from analytics.embedding.walks import bipartite
from benchmarks.community_graphs import planted

QUICK = EmbeddingParameters(dimensions=20, walks=4)


@numba.njit
def one_step(matrix, targets, positives):
    descend(matrix, 0, targets, 0, positives, np.float32(0.1), np.float32(0.3))


@given(seed=st.integers(0, 10**6), positives=st.integers(0, 8), spread=st.sampled_from([0.1, 1, 4]))
def test_the_vector_step_is_the_gradient_of_logistic_loss(seed, positives, spread):
    before = np.random.default_rng(seed).normal(0, spread, (9, 24)).astype(np.float32)
    after, positive = before.copy(), np.arange(8) < positives
    one_step(after, np.arange(1, 9, dtype=np.int32), positives)
    amounts = (positive - special.expit(before[1:] @ before[0])) * np.where(positive, 0.1, 0.3)
    assert after - before == pytest.approx(
        np.vstack([amounts @ before[1:], np.outer(amounts, before[0])]), abs=0.003 * spread
    )


@pytest.mark.parametrize("embed", [deepwalk, line])
def test_the_bits_do_not_depend_on_the_number_of_workers(embed, monkeypatch):
    graph, results = bipartite(planted(150, 300, 3)[0]), []
    for workers in (1, 2, 3, 16):
        monkeypatch.setattr(skipgram.numba, "get_num_threads", lambda workers=workers: workers)
        results.append(embed(graph, QUICK).tobytes())
    assert len(set(results)) == 1
    assert embed(graph, QUICK.model_copy(update={"seed": 1})).tobytes() != results[0]


def test_dot_products_tend_to_the_shifted_mutual_information_of_pairs():
    """The optimum of negative sampling (Levy and Goldberg 2014)."""
    rng, negatives = np.random.default_rng(0), 2
    joint = rng.uniform(1, 6, (6, 6)) ** 2
    joint = (joint + joint.T) / (2 * joint.sum())
    pairs = np.column_stack(np.divmod(rng.choice(36, 200_000, p=joint.ravel()), 6))
    model = SkipGram(6, 16, 2, rng)
    model.learn(Sentences.of(pairs), Objective(noise_table(np.ones(6)), 1, negatives), (0, 1))
    optimum = np.log(joint / joint.sum(axis=1, keepdims=True) * 6 / negatives)
    assert model.vectors @ model._matrix[6:12].T == pytest.approx(optimum, abs=0.15)


@pytest.mark.parametrize("embed", [deepwalk, line])
def test_a_star_stays_finite_and_a_node_without_edges_gets_zeros(embed):
    star = sparse.block_diag([bipartite(sparse.csr_array(np.ones((3, 1)))), sparse.csr_array((1, 1))])
    vectors = embed(star, EmbeddingParameters(dimensions=5, walks=500))
    assert vectors.shape == (5, 5)
    assert np.abs(vectors).max() < 10
    assert vectors.any(axis=1).tolist() == [True, True, True, True, False]


def test_memory_does_not_grow_with_the_number_of_walks(monkeypatch):
    monkeypatch.setattr(node2vec, "CHUNK_TOKENS", 2**14)
    graph, peaks = bipartite(planted(150, 300, 3)[0]), []
    for walks in (1, 4, 40):
        tracemalloc.start()
        deepwalk(graph, QUICK.model_copy(update={"walks": walks}))
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.2 * peaks[1]


@given(items=st.integers(1, 30), passes=st.integers(1, 9), size=st.integers(1, 100))
def test_passes_give_each_item_equally_often_in_bounded_chunks(items, passes, size):
    chunks, done = zip(*shuffled_passes(np.arange(items), passes, size, np.random.default_rng(0)), strict=True)
    assert np.bincount(np.concatenate(chunks)).tolist() == [passes] * items
    assert max(map(len, chunks)) <= size
    assert (done[0][0], done[-1][1]) == (0, 1)


def test_a_sentence_longer_than_the_room_for_it_is_refused():
    model = SkipGram(4, 8, 3, np.random.default_rng(0))
    with pytest.raises(ValueError, match="longer"):
        model.learn(Sentences.of(np.arange(4)[None]), Objective(noise_table(np.ones(4)), 1, 1), (0, 1))
