import numpy as np
import pytest
from scipy import sparse

from analytics.communities import choice
from analytics.communities.fitting import built_in, fit
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.communities.topics import Topics
from benchmarks.community_graphs import planted

QUICK = CommunityParameters(dimensions=16, walks=10, iterations=100, restarts=10, stability=2)
KS = [2, 3, 4, 5, 6, 8]


def stability(name, network, ks):
    return choice.stability(built_in(name), fit(built_in(name), network, QUICK), network, ks, QUICK)


@pytest.mark.parametrize(("name", "count"), [("deepwalk", 3), ("deepwalk", 5), ("brim", 5)])
def test_the_planted_number_of_communities_is_suggested(name, count):
    network = Colocation.of(planted(250, 400, count, stray=0.2)[0])
    table = choice.suggest_k(built_in(name), choice.Holdout.of(network, QUICK), stability(name, network, KS), QUICK)
    assert table.query("suggested")["k"].tolist() == [count]


def test_stability_is_high_with_communities_and_low_without():
    clear, noise = (Colocation.of(planted(200, 300, 4, stray=stray)[0]) for stray in (0.2, 1))
    assert stability("deepwalk", clear, [4])["lowest"].item() > 0.9
    assert stability("deepwalk", noise, [4])["stability"].item() < 0.4


def test_held_out_links_are_not_among_those_fitted():
    holdout = choice.Holdout.of(Colocation.of(planted(200, 300, 4)[0]), QUICK)
    assert (holdout.kept.links * holdout.held).nnz == 0
    assert holdout.held.nnz / holdout.kept.links.nnz == pytest.approx(1 / 9, abs=0.02)


def test_held_out_perplexity_falls_until_the_planted_number():
    holdout = choice.Holdout.of(Colocation.of(planted(300, 200, 4, stray=0.1)[0]), QUICK)
    two, four, twelve = choice.perplexity(holdout, [2, 4, 12], QUICK)["held_out"]
    assert four < min(two, twelve)


def test_perplexity_matches_a_value_worked_out_by_hand():
    model = Topics(np.array([[1, 0], [0.5, 0.5]]), np.array([[0.8, 0.2], [0.2, 0.8]]))
    assert model.perplexity(sparse.csr_array([[2, 0], [0, 1]])) == pytest.approx((0.8 * 0.8 * 0.5) ** (-1 / 3))
