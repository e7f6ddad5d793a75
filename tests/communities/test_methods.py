from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.metrics import normalized_mutual_info_score as nmi

from analytics.communities.clustering import cluster
from analytics.communities.fitting import built_in, fit
from analytics.communities.methods.bine import projection_step
from analytics.communities.network import Colocation, daily_trails
from analytics.communities.parameters import METHODS, CommunityParameters
from analytics.synthetic.city import make_city
from analytics.threads import limited_threads
from benchmarks.community_graphs import planted
from graphstore.errors import InputError, MissingDataError

QUICK = CommunityParameters(k=4, dimensions=32, walks=20, iterations=100, restarts=20)


def with_trails(visits):
    """The network, with each link visited once at a random time of one week."""
    network = Colocation.of(visits)
    start = np.random.default_rng(0).uniform(0, 7 * 86_400, network.links.nnz)
    return replace(network, trails=daily_trails(*network.ends(), start, pd.to_datetime(start, unit="s")))


def labels_of(method, network, p=QUICK):
    return fit(built_in(method), network, p).partition(p.k).labels


@pytest.mark.parametrize("method", METHODS)
def test_every_method_recovers_clear_communities_alike_on_any_number_of_threads(method):
    visits, truth = planted(200, 400, communities=4, stray=0.15)
    labels = labels_of(method, with_trails(visits))
    with limited_threads(1):
        assert labels_of(method, with_trails(visits)).equals(labels)
    assert nmi(truth, labels) > 0.9
    assert labels.value_counts().sort_index().is_monotonic_decreasing


@pytest.mark.parametrize("method", sorted(set(METHODS) - {"locationtrails"}))
def test_weights_reveal_communities_that_the_links_alone_do_not(method):
    truth = np.arange(40) % 2
    network = Colocation.of(sparse.csr_array(1 + 30 * (truth[:, None] == np.arange(30) % 2)))
    weighted, unweighted = (labels_of(method, network, QUICK.but(k=2, weighted=flag)) for flag in (True, False))
    assert nmi(truth, weighted) == pytest.approx(1)
    assert nmi(truth, unweighted) < 0.5


@pytest.mark.parametrize("method", METHODS)
def test_pieces_are_kept_apart_and_a_person_who_shares_nothing_is_left_out(method):
    network = with_trails(sparse.block_diag([np.ones((12, 9)), np.ones((12, 9)), np.ones((1, 3))]))
    labels = labels_of(method, network, QUICK.but(k=2))
    assert labels.index.tolist() == list(range(24))
    assert nmi(np.arange(24) // 12, labels) == pytest.approx(1)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(2, 1), (9, 1), (3, 5)])
def test_the_smallest_networks_give_finite_results_and_print_nothing(method, shape, capfd):
    model = fit(built_in(method), with_trails(sparse.csr_array(np.ones(shape))), QUICK)
    partition = model.partition(shape[0])
    assert partition.labels.between(0, shape[0] - 1).sum() == shape[0]
    assert np.isfinite(partition.confidence()).all()
    assert model.person_vectors is None or np.isfinite(model.person_vectors).all(axis=None)
    assert capfd.readouterr().out == ""


@pytest.mark.parametrize("seed", [0, 1, 2])
def test_the_defaults_find_the_synthetic_citys_communities_where_home_tracts_do_not(seed):
    city = make_city(seed=seed)
    person, place = (city.visits[side].cat.codes for side in ("user", "place"))
    network = Colocation.of(sparse.coo_array((np.ones(len(person)), (person, place))))
    labels = labels_of("deepwalk", network, CommunityParameters(k=city.communities.nunique()))
    assert nmi(city.communities, labels) >= 0.8
    assert nmi(city.communities, city.homes.map(city.areas.set_index("id")["tract"])) < 0.5


@pytest.mark.parametrize("clusterer", ["gmm", "kmeans", "bisecting"])
def test_clusterers_group_by_direction_whatever_the_length(clusterer):
    rng, truth = np.random.default_rng(0), np.arange(150) % 5
    vectors = (np.eye(8)[truth] + rng.normal(0, 0.08, (150, 8))) * rng.lognormal(0, 2, (150, 1))
    found = cluster(pd.DataFrame(vectors), 5, clusterer, seed=0)
    assert nmi(truth, found.labels) == pytest.approx(1)
    if clusterer == "gmm":
        assert found.probabilities.idxmax(axis=1).equals(found.labels)


def test_bine_walks_the_projection_without_building_it():
    weights = np.array([[3, 1, 0], [1, 0, 2], [0, 1, 1], [1, 1, 1]])
    step = projection_step(Colocation.of(sparse.csr_array(weights)).adjacency())
    reached = step(np.zeros(40_000, dtype=np.int32), np.random.default_rng(0).random(40_000))
    projection = (weights @ weights.T)[0]
    assert np.bincount(reached) / len(reached) == pytest.approx(projection / projection.sum(), abs=0.01)


def test_a_trail_is_one_persons_local_day_in_order():
    local = pd.to_datetime(["2020-01-01 23:00", "2020-01-02 01:00", "2020-01-01 08:00", "2020-01-01 09:00"])
    trails = daily_trails(np.array([0, 0, 0, 1]), np.array([5, 6, 7, 8]), local.astype("int64").to_numpy(), local)
    assert trails.groupby("trail")["place"].agg(list).tolist() == [[7, 5], [6], [8]]


def test_no_method_has_a_name_that_another_methods_variant_could_take():
    assert [name for name in METHODS if "_" in name] == []


def test_all_methods_start_with_the_default():
    assert CommunityParameters.of(method="all").method[:1] == CommunityParameters().method


def test_what_a_method_lacks_is_named():
    with pytest.raises(MissingDataError, match="Load visits with a time"):
        labels_of("locationtrails", Colocation.of(sparse.csr_array(np.ones((3, 3)))))
    with pytest.raises(MissingDataError, match="No two people"):
        labels_of("deepwalk", Colocation.of(sparse.eye_array(3)))
    with pytest.raises(InputError, match="Run it unweighted"):
        labels_of("lda", Colocation.of(sparse.csr_array(np.full((3, 3), 10**8))), QUICK.but(weighted=True))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"k": 1}, "k = 1"),
        ({"method": "DeepWalk"}, "lower case"),
        ({"method": "line_mine"}, "kept for a variant"),
        ({"sweep_k": [4, 5000]}, "k = 5000"),
        ({"method": "metis", "sweep_window": 3}, "needs the method deepwalk"),
    ],
)
def test_bad_parameters_are_refused_by_name(given, message):
    with pytest.raises(InputError, match=message):
        CommunityParameters.of(**given)
