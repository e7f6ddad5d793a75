import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import kl_div
from sklearn.decomposition import NMF

from analytics.lifestyles import nmf, nmf_kernel

ranks, seeds = st.integers(1, 16), st.integers(0, 1000)


def problem(seed, k, rows=30, columns=20):
    """Sparse counts, some rows and columns possibly empty, with the factors that they were drawn from."""
    rng = np.random.default_rng(seed)
    weights, behaviors = 20 * rng.dirichlet(np.full(k, 0.4), rows), rng.dirichlet(np.full(columns, 0.3), k)
    counts = rng.poisson(weights @ behaviors)
    counts[rng.integers(rows)] = 0
    return csr_array(counts.astype(np.float32)), weights + 0.01, (behaviors + 0.001) / (1 + 0.001 * columns)


@given(seeds, ranks)
def test_a_step_without_momentum_is_the_textbook_update(seed, k):
    matrix, weights, behaviors = problem(seed, k)
    ratio = matrix.toarray() / (weights @ behaviors)
    expected = behaviors * (weights.T @ ratio)
    ours = [nmf._padded(factor) for factor in (weights, weights, behaviors.T, behaviors.T)]
    nmf_kernel.descend(*nmf._arrays(matrix), *ours, 0.0, 1e-6, 1, nmf._blocks(k))
    np.testing.assert_allclose(ours[0][:, :k], weights * (ratio @ behaviors.T), rtol=1e-4)
    np.testing.assert_allclose(ours[2][:, :k].T, expected / expected.sum(axis=1, keepdims=True), rtol=1e-4)
    assert not ours[0][:, k:].any() and not ours[3][:, k:].any()


@given(seeds, ranks)
def test_the_loss_is_the_generalised_divergence(seed, k):
    matrix, weights, behaviors = problem(seed, k)
    expected = kl_div(matrix.toarray(), weights @ behaviors).sum()
    assert nmf.divergence(matrix, weights, behaviors) == pytest.approx(expected, rel=1e-4)


@given(seeds, ranks)
def test_a_fit_is_finite_and_reports_its_own_loss(seed, k):
    matrix, *_ = problem(seed, k)
    fit = nmf.factorize(matrix, k, np.random.default_rng(seed))
    assert (fit.weights >= 0).all() and (fit.behaviors >= 0).all()
    np.testing.assert_allclose(fit.behaviors.sum(axis=1), 1, rtol=1e-4)
    assert fit.loss == pytest.approx(kl_div(matrix.toarray(), fit.weights @ fit.behaviors).sum(), rel=1e-3)


@pytest.mark.parametrize("k", [3, 12, 19])
def test_the_best_fit_is_as_good_as_that_of_scikit_learn(k):
    matrix, *_ = problem(0, k, rows=200, columns=40)
    theirs = NMF(k, solver="mu", beta_loss="kullback-leibler", init="random", random_state=0, max_iter=1000)
    ours = nmf.factorize_repeatedly(matrix, k, np.random.default_rng(0), restarts=5)[0]
    assert ours.loss <= 1.001 * theirs.fit(matrix.toarray()).reconstruction_err_ ** 2 / 2


def test_an_exact_product_is_fitted_exactly():
    _, weights, behaviors = problem(0, 3)
    matrix = csr_array((weights @ behaviors).astype(np.float32))
    assert nmf.factorize_repeatedly(matrix, 3, np.random.default_rng(0), restarts=3)[0].loss < 1e-4 * matrix.sum()


@given(seeds, ranks)
def test_projection_reaches_the_minimum_that_a_general_optimiser_finds(seed, k):
    matrix, _, behaviors = problem(seed, k, rows=3)
    behaviors = behaviors * np.linspace(1, 3, k)[:, None]
    for row, ours in zip(matrix.toarray(), nmf.project(matrix, behaviors), strict=True):

        def loss(weights, row=row):
            return kl_div(row, weights @ behaviors).sum()

        assert loss(ours) <= minimize(loss, np.ones(k), bounds=[(1e-9, None)] * k).fun + 2e-4 * row.sum()


def test_a_column_that_no_behaviour_uses_gives_no_nan():
    weights = nmf.project(csr_array(np.float32([[1, 0, 1]])), np.array([[1.0, 0, 0], [0, 1, 0]]))
    assert weights[0] == pytest.approx([2, 0], abs=1e-3)


def test_threads_do_not_change_a_bit():
    matrix, *_ = problem(0, 5, rows=100)
    one, many = (nmf.factorize_repeatedly(matrix, 5, np.random.default_rng(0), restarts=4, threads=n) for n in (1, 3))
    assert all(np.array_equal(a.behaviors, b.behaviors) for a, b in zip(one, many, strict=True))
