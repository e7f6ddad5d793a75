from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from analytics.lifestyles import behaviors, nmf
from analytics.lifestyles.behaviors import Model, apply_model, as_model, draw_sample, match_behaviors, name_behaviors
from analytics.lifestyles.lda import fit_lda
from analytics.lifestyles.rank import compare_ranks
from analytics.synthetic.city import make_city
from benchmarks.nmf_people import observe


def fitted(sample, k, seed=0):
    best = nmf.factorize_repeatedly(sample.vectors, k, np.random.default_rng(seed), restarts=20)[0]
    return best, as_model(sample, best.weights, best.behaviors)


@pytest.fixture(scope="module")
def tiny():
    town = make_city(size="tiny")
    activity, sample = observe(town)
    return town, activity, sample, *fitted(sample, 4)


@pytest.mark.parametrize(("seed", "k"), [(0, 6), (1, 6), (2, 6), (3, 3), (4, 9), (5, 12), (6, 16)])
def test_planted_behaviours_come_back_with_their_hours_and_weights(seed, k):
    town = make_city(seed=seed, behaviors=k, reach=1)
    activity, sample = observe(town)
    _, model = fitted(sample, k)
    pairs = match_behaviors(model.category_shares, town.behaviors)
    assert pairs["cosine"].mean() >= 0.95 and pairs["cosine"].min() >= 0.85
    rhythms = town.rhythms.loc[pairs["match"]]
    np.testing.assert_allclose(model.time_shares["morning"], rhythms[list(range(5, 12))].sum(axis=1), atol=0.1)
    np.testing.assert_allclose(model.time_shares["weekend"], rhythms["weekend"], atol=0.07)
    assert np.abs(apply_model(model, activity) - town.weights[pairs["match"]][activity.eligible]).mean(axis=None) < 0.05


@pytest.mark.parametrize("k", [3, 6, 10])
def test_the_suggested_rank_is_within_one_of_the_planted_rank(k):
    _, sample = observe(make_city(seed=k, behaviors=k, people=800, reach=1))
    table = compare_ranks(sample, range(max(2, k - 3), k + 4), np.random.default_rng(0), restarts=4, holdouts=10)
    table = table.set_index("rank")
    assert table["suggested"].sum() == 1 and abs(table["suggested"].idxmax() - k) <= 1
    assert table["best_loss"].is_monotonic_decreasing
    assert table["agreement"][k] > table["agreement"][k + 3]
    assert table["entropy"].between(0, 1).all()


def test_projecting_the_fitted_people_gives_their_fitted_weights(tiny):
    _, _, sample, best, _ = tiny
    assert np.abs(nmf.project(sample.vectors, best.behaviors) - best.weights).max() / 3 < 0.005


def test_names_and_order_do_not_depend_on_the_seed(tiny):
    _, activity, sample, _, model = tiny
    assert fitted(sample, 4, seed=1)[1].names.equals(model.names)
    assert (np.diff(apply_model(model, activity).mean(axis=0)) < 0).all()


def test_a_name_comes_from_distinctive_not_common_categories_and_is_unique():
    shares = pd.DataFrame([[0.6, 0.3, 0.1, 0], [0.6, 0.3, 0.1, 0], [0.6, 0, 0.15, 0.25]], columns=list("ABCD"))
    assert name_behaviors(shares, np.array([0.7, 0.1, 0.05, 0.15])).tolist() == ["B + C", "B + C (2)", "C + D"]


def test_a_model_survives_its_table(tiny):
    model = tiny[-1]
    for original in (model, Model(model.by_category, model.by_time.iloc[:, :0])):
        copy = Model.from_table(original.to_table())
        assert copy.by_category.equals(original.by_category)
        assert np.array_equal(copy.by_time, original.by_time)


def test_people_without_times_are_placed_by_their_categories_in_any_chunks(tiny, monkeypatch):
    _, activity, _, _, model = tiny
    timed = apply_model(model, activity)
    monkeypatch.setattr(behaviors, "CHUNK_PEOPLE", 50)
    assert np.array_equal(apply_model(model, activity, threads=3), timed)
    every_third_untimed = activity.by_time * (np.arange(len(activity.by_time)) % 3 > 0)[:, None]
    assert 0 < np.abs(apply_model(model, replace(activity, by_time=every_third_untimed)) - timed).max() < 0.1


def test_each_city_gives_at_most_the_sample_size(tiny):
    _, activity, sample, *_ = tiny
    small, _ = observe(make_city(size="tiny", people=20))
    pooled = draw_sample([activity, small], sample.categories, 100, np.random.default_rng(0))
    assert pooled.vectors.shape == (100 + small.eligible.sum(), len(sample.categories) + 5)


def test_lda_finds_the_planted_behaviours_too(tiny):
    town, _, sample, *_ = tiny
    assert match_behaviors(fit_lda(sample, 4, seed=0).category_shares, town.behaviors)["cosine"].mean() > 0.9
