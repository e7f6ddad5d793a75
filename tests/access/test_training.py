from itertools import islice

import numpy as np
import pytest
import torch
from scipy.spatial.distance import pdist

from analytics.access import kernels
from analytics.access.loss import penalty_matrix, weigh_pairs
from analytics.access.parameters import CraneParameters
from analytics.access.training import add_gradient, fit_crane, training_steps
from analytics.access.walks import draw_walks, plan_walks
from analytics.threads import limited_threads
from benchmarks.crane_signs import slopes
from benchmarks.minibatch_crane import MinibatchCrane
from benchmarks.planted_access import philadelphia, plane_km

P = CraneParameters(walks=2_000, dimensions=16)


def walk(network, count, seed=0):
    return draw_walks(plan_walks(network, P), count, np.random.default_rng(seed))


def test_loss_and_gradient_from_pair_counts_are_those_of_equation_3_walk_by_walk(planted):
    network, walks = planted.network, walk(planted.network, 1_000)
    pairs, penalty = weigh_pairs(network, walks), penalty_matrix(network, P)
    oracle = MinibatchCrane(network, walks, penalty, P.dimensions, initial_sd=0.4)
    loss = oracle.walk_loss(torch.arange(walks.poi.size))
    (loss + oracle.penalty_loss()).backward()
    gradient = np.zeros_like(oracle.vectors())
    add_gradient(pairs, penalty, oracle.vectors(), gradient)
    assert pairs.loss(oracle.vectors()) == pytest.approx(loss.item(), rel=1e-5)
    np.testing.assert_allclose(gradient, torch.cat([oracle.places.grad, oracle.contexts.grad]), rtol=1e-3, atol=2e-5)


def test_the_steps_are_those_of_torchs_adam():
    rng, rates = np.random.default_rng(0), np.array([0.2, 0.01], np.float32)
    vectors, moments = rng.standard_normal((2, 8), np.float32), np.zeros((2, 2, 8), np.float32)
    rows = [torch.tensor(row) for row in vectors]
    groups = [{"params": [row], "lr": float(rate)} for row, rate in zip(rows, rates, strict=True)]
    oracle = torch.optim.Adam(groups, betas=kernels.BETAS, eps=kernels.EPSILON)
    for step in range(1, 20):
        gradient = rng.standard_normal((2, 8), np.float32) * np.float32(10.0) ** -np.arange(8, dtype=np.float32)
        gradient[:, -1] = 0
        kernels.adam_step(step, rates, gradient, moments, vectors)
        for row, slope in zip(rows, gradient, strict=True):
            row.grad = torch.tensor(slope)
        oracle.step()
    np.testing.assert_allclose(vectors, torch.stack(rows), atol=1e-5)


def test_the_penalty_is_the_papers_sum_over_nearby_areas_and_adjacent_levels(planted):
    network = planted.network
    areas, levels = (np.random.default_rng(0).random((n, 3)) for n in (len(network.areas), 25))
    km = pdist(plane_km(network.table))
    weights = np.exp(-(km**2) / (2 * 2.5**2)) / (2 * np.pi * 2.5**2) * (km < 2.5)
    spatial, adjacent = weights @ pdist(areas, "sqeuclidean"), (np.diff(levels.reshape(5, 5, 3), axis=1) ** 2).sum()
    vectors = np.vstack([areas, levels])
    for weight in (0, 1):
        penalty = penalty_matrix(network, CraneParameters(level_penalty=weight, spatial_penalty=1 - weight))
        assert (vectors * (penalty @ vectors)).sum() == pytest.approx(adjacent if weight else spatial, rel=0.02)


def test_without_penalties_a_category_and_a_level_meet_at_the_log_ratio_of_their_counts(planted):
    network, walks = planted.network, walk(planted.network, 5_000)
    p = CraneParameters(level_penalty=0, spatial_penalty=0, shrinkage=0, max_steps=150)
    *_, vectors = training_steps(network, walks, penalty_matrix(network, p), p)
    nodes = network.level_node_of
    observed = np.array([np.bincount(nodes[area].ravel()) for area in walks.area])
    countered = np.array([np.bincount(nodes[others, range(5)].ravel()) for others in walks.alternative])
    assert np.log(observed / countered).max() > 0.15
    np.testing.assert_allclose(vectors[:4] @ vectors[-25:].T, np.log(observed / countered), atol=0.03)


def test_training_gains_as_much_on_held_out_walks_as_minibatch_adam(planted):
    network, walks = planted.network, walk(planted.network, 10_000)
    judge, penalty = weigh_pairs(network, walk(network, 5_000, seed=1)), penalty_matrix(network, P)
    ours = min(map(judge.loss, islice(training_steps(network, walks, penalty, P), 60)))
    oracle = [
        judge.loss(m.vectors()) for m in MinibatchCrane(network, walks, penalty, P.dimensions).steps(2048, 0.02, 5)
    ]
    assert oracle[0] - ours >= 0.99 * (oracle[0] - min(oracle)) > 0.3


def test_the_vectors_depend_on_the_seed_and_not_on_the_threads(planted):
    def fit(threads, seed):
        with limited_threads(threads):
            return fit_crane(planted.network, CraneParameters(walks=2_000, dimensions=5, max_steps=10, seed=seed)).pois

    one = fit(1, 0)
    assert one.shape[1] == 5 and one.equals(fit(None, 0)) and not one.equals(fit(1, 1))


def test_training_stops_once_the_held_out_loss_has_settled(model):
    assert len(model.losses) < model.parameters.max_steps
    assert model.losses.iloc[-1] == pytest.approx(model.losses.min(), abs=0.05)


@pytest.mark.parametrize("seed", [0, 1])
def test_every_effect_planted_in_philadelphia_gets_its_sign_and_little_leaks(shared, seed):
    found = slopes(philadelphia(shared), seed, walks=50_000, max_steps=40)
    real, none = found[found["planted"] != 0], found[found["planted"] == 0]
    assert len(real) >= 5 and (real["slope"] * real["planted"] > 0).all()
    assert none["slope"].abs().mean() < 0.2 * real["slope"].abs().mean()
