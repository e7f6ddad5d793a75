import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import sparse, stats

from analytics.embedding.draws import draw
from analytics.embedding.walks import canonical, memory_step, node2vec_bias, random_walks

# A triangle 0-1-2, with 3 and 4 hanging from 1.
KITE = np.array([[0, 1, 1, 0, 0], [1, 0, 2, 3, 1], [1, 2, 0, 0, 0], [0, 3, 0, 0, 0], [0, 1, 0, 0, 0]])


@given(seed=st.integers(0, 10**6), nodes=st.integers(1, 12), heaviest=st.sampled_from([1, 9]))
def test_a_step_takes_the_first_neighbour_whose_cumulative_weight_exceeds_the_draw(seed, nodes, heaviest):
    rng = np.random.default_rng(seed)
    weights = np.maximum(rng.integers(heaviest + 1, size=(nodes, nodes)), np.eye(nodes))
    at, draws = rng.integers(nodes, size=50, dtype=np.int32), np.append(rng.random(48), [0, np.nextafter(1, 0)])
    cumulative = weights.cumsum(axis=1)[at]
    expected = (cumulative > draws[:, None] * cumulative[:, -1:]).argmax(axis=1)
    assert memory_step(canonical(sparse.csr_array(weights)))(at, draws).tolist() == expected.tolist()


@pytest.mark.parametrize(("p", "q"), [(1, 1), (4, 0.5), (0.25, 2)])
def test_node2vec_steps_follow_the_published_second_order_law(p, q):
    graph = canonical(sparse.csr_array(KITE))
    starts, rng = np.zeros(40_000, dtype=np.int32), np.random.default_rng(0)
    walks = random_walks(memory_step(graph), starts, 3, rng, node2vec_bias(graph, p, q))
    third = walks[walks[:, 1] == 1, 2]
    law = KITE[1] * np.array([1 / p, 0, 1, 1 / q, 1 / q])
    assert np.bincount(third) / len(third) == pytest.approx(law / law.sum(), abs=0.012)


def test_draws_are_uniform_along_a_stream_and_across_streams():
    along, across = ([draw(*pair(i), 10) for i in range(5000)] for pair in (lambda i: (7, i), lambda i: (i, 7)))
    assert min(stats.chisquare(np.bincount(drawn, minlength=10)).pvalue for drawn in (along, across)) > 0.001
