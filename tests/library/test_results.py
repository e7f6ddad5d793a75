"""The queries about results, against what the studies themselves returned."""

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

import analytics

EVERY = 10_000


def assert_top(found, ids, score, expected):
    """The rows are the highest of `expected`, each with its own score. Near ties may fall either way."""
    assert len(found) == 10
    assert found[score].tolist() == pytest.approx(expected.nlargest(10).tolist(), abs=1e-5)
    assert found[score].tolist() == pytest.approx(expected[found[ids]].tolist(), abs=1e-5)


def cosines(vectors):
    return vectors.iloc[1:].apply(lambda row: cosine_similarity([row], vectors.iloc[:1]).item(), axis=1)


def test_the_most_similar_people_have_the_highest_cosines(ask, studied):
    vectors = studied.communities.embeddings["deepwalk"]
    found = ask("similar_people", user=vectors.index[0])
    assert_top(found, "user", "cosine", cosines(vectors))
    assert found["community"].tolist() == studied.communities.labels["deepwalk"][found["user"]].tolist()


def test_the_most_similar_places_have_the_highest_cosines(ask, studied):
    vectors = studied.crane.model.pois
    assert_top(ask("similar_places", place=vectors.index[0], method="crane"), "place", "cosine", cosines(vectors))


@pytest.mark.parametrize(("feature", "level"), [("income", 1), ("income", 5), ("population", 2)])
def test_the_places_closest_to_a_level_have_the_highest_dot_products(ask, studied, feature, level):
    model = studied.crane.model
    found = ask("level_places", feature=feature, level=level)
    assert_top(found, "place", "proximity", model.pois @ model.levels.loc[feature, level])


def test_communities_are_listed_with_their_sizes(ask, studied):
    found = ask("communities").set_index("community")
    assert found["people"].to_dict() == studied.communities.labels["deepwalk"].value_counts().to_dict()
    assert found["categories"].map(len).eq(3).all()
    assert ask("communities", method="deep").empty


def test_a_communitys_places_are_the_pois_with_most_of_its_members(ask, studied):
    labels, places = studied.communities.labels["deepwalk"], studied.truth.places
    visits = studied.truth.visits[["user", "place"]].astype("str").drop_duplicates()
    visits = visits[visits["place"].isin(places["id"][places["name"].notna()])]
    members = visits["place"][visits["user"].isin(labels.index[labels == 1])].value_counts()
    found = ask("community_places", community=1, top=EVERY).set_index("place")
    assert found["members"].to_dict() == members[members > 1].to_dict()
    assert found["members"].is_monotonic_decreasing
    assert np.allclose(found["share_of_members"], found["members"] / (labels == 1).sum())
    assert np.allclose(found["share_of_visitors"], found["members"] / visits["place"].value_counts()[found.index])


def test_the_tracts_with_the_highest_affinity_are_the_studys(ask, studied):
    tracts, found = studied.communities.tract_affinity.set_index("tract"), ask("tract_affinity")
    assert_top(found, "tract", "affinity", tracts["affinity"])
    assert found["people"].tolist() == tracts["people"][found["tract"]].tolist()


@pytest.mark.parametrize("max_q", [1, 0.05])
def test_the_largest_gaps_are_ranked_within_each_outcome(ask, studied, max_q):
    effects = studied.gaps.effects.query("q <= @max_q").sort_values("estimate", key=abs, ascending=False)
    found = ask("largest_gaps", top=2, max_q=max_q)
    expected = effects.groupby("outcome").head(2).sort_values("outcome", kind="stable")[found.columns]
    assert len(found) > 1
    assert found.to_numpy().tolist() == expected.to_numpy().tolist()


def test_behaviours_are_listed_in_order_with_their_leading_categories(ask, studied):
    found, model = ask("behaviors"), studied.lifestyles.model
    assert found["name"].tolist() == model.names.tolist()
    assert found["categories"].str[0].tolist() == model.by_category.idxmax(axis=1).tolist()
    assert np.allclose(found["mean_weight"], studied.lifestyles.weights.mean())


def test_a_persons_lifestyle_pairs_each_weight_with_its_behaviour(ask, studied):
    weights = studied.lifestyles.weights.iloc[0]
    found = ask("person_lifestyle", user=weights.name[1]).set_index("name")["weight"]
    assert found.to_dict() == pytest.approx(weights.to_dict(), abs=1e-6)
    assert found.is_monotonic_decreasing


@pytest.fixture(scope="module", params=["lifestyle", "lifestyle_three"])
def lifestyles(request, studied):
    """A result's key and its people: the main result, and a variant beside it."""
    found = studied.lifestyles
    if request.param != "lifestyle":
        found = analytics.find_lifestyles(studied.city, k=3, restarts=1, min_visits=60, name="three")
    return request.param, found.people.assign(weight=found.weights.iloc[:, 1])


def test_a_behaviours_tracts_have_the_highest_mean_weights(ask, lifestyles):
    key, people = lifestyles
    means = people.groupby("tract")["weight"].agg(["mean", "count"]).query("count >= 3")["mean"]
    found = ask("behavior_tracts", behavior=1, result=key, min_people=3)
    assert_top(found, "tract", "weight", means)
    assert np.allclose(found["lift"], found["weight"] / people["weight"].mean())


def test_isolated_tracts_have_the_lowest_mean_integration(ask, lifestyles):
    key, people = lifestyles
    means = people.groupby("tract")["integration"].agg(["mean", "count"]).query("count >= 3")["mean"]
    found = ask("isolated_tracts", result=key, min_people=3)
    assert_top(found.assign(isolation=-found["integration"]), "tract", "isolation", -means)
