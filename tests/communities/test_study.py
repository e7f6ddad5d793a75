import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import normalized_mutual_info_score as nmi

import analytics
from analytics.communities.sample import Sample
from benchmarks.community_graphs import planted
from graphstore.errors import InputError, MissingDataError
from tests.graphs import load_town, snapshot, visits

QUICK = {"k": 3, "dimensions": 16, "walks": 10, "iterations": 50, "restarts": 5}


@pytest.fixture(scope="module")
def village(new_city):
    """Three communities, with visits that have no time and people who have no home."""
    counts, truth = planted(90, 120, communities=3, stray=0.1)
    person, place = counts.tocoo().coords
    city = new_city()
    city.load_visits(pd.DataFrame({"user": [*person, 90], "place": [*place, 999], "count": [*counts.data, 1]}))
    return city, pd.Series(truth, np.arange(90).astype(str))


@pytest.fixture(scope="module")
def found(demo_city):
    return analytics.find_communities(demo_city.city, method=["deepwalk", "metis"], k=8, walks=10, name="study")


def test_the_synthetic_citys_communities_come_back_through_the_graph(demo_city, found):
    stored = demo_city.city.read("User", "community_deepwalk_study")
    assert stored.to_dict() == found.labels["deepwalk"].to_dict()
    assert nmi(demo_city.truth.communities[stored.index], stored) >= 0.8
    assert found.method_agreement.query("group == 'all'")["nmi"].item() > 0.6
    assert len(found.clusterer_agreement.query("group == 'all' and nmi > 0.8")) == 3


def test_plain_cypher_finds_each_result_and_the_same_affinity(demo_city, found):
    city = demo_city.city
    tracts = city.store.query(
        """MATCH (t:Tract {city: $city})<-[:IN_TRACT]-(:CBG)<-[:LIVES_IN]-(u:User)
           MATCH (u)-[:MEMBER_OF]->(c:Community {key: 'deepwalk_study'})
           WITH t, c, count(u) AS n
           WITH t, sum(n) AS people, sum(n * (n - 1)) AS pairs WHERE people >= 5
           RETURN t.affinity_deepwalk_study AS stored, 1.0 * pairs / (people * (people - 1)) AS counted""",
        city=city.name,
    )
    assert tracts["stored"].tolist() == pytest.approx(tracts["counted"].tolist())
    row = found.affinity.query("method == 'deepwalk' and network == 'all'").iloc[0]
    assert (row["tracts"], row["affinity"], row["p"]) == pytest.approx(
        (len(tracts), tracts["counted"].mean(), 1 / 1001)
    )
    assert city.nodes("Community", "deepwalk_study")["size"].sum() == len(found.labels)
    assert np.array_equal(city.read("User", "embedding_deepwalk_study"), found.embeddings["deepwalk"])
    assert city.read("User", "membership_deepwalk_study").sum(axis=1).to_numpy() == pytest.approx(1, abs=1e-5)


def test_the_synthetic_city_has_both_contrasts_and_affinity_without_homes(found):
    assert found.contrasts["estimable"].all()
    assert (found.contrasts.query("first == 'advantaged'")["high"] < 0).all(), "poor tracts are planted more alike"
    assert found.affinity["network"].tolist() == ["all", "without homes"] * 2


def test_the_drill_down_names_only_pois_that_enough_members_visit(demo_city, found):
    places, labels = found.community_places.query("method == 'deepwalk'"), found.labels["deepwalk"]
    visitors = demo_city.truth.visits.astype({"user": "str", "place": "str"}).drop_duplicates(["user", "place"])
    members = visitors.groupby([visitors["user"].map(labels), "place"]).size()
    assert places["people"].tolist() == members[zip(places["community"], places["place"], strict=True)].tolist()
    assert len(places) == 80
    assert places["people"].min() >= 5
    assert places["lift"].min() > 2
    assert demo_city.city.locations().loc[places["place"], "poi"].all()


def test_network_statistics_count_the_loaded_visits_and_their_local_days(demo_city, found):
    loaded, statistics = demo_city.truth.visits, found.network.set_index("statistic")["value"]
    days = loaded.groupby(["user", loaded["time"].dt.tz_convert(demo_city.truth.timezone).dt.normalize()]).size()
    assert statistics[["visits", "trails", "mean trail length"]].tolist() == [len(loaded), len(days), days.mean()]
    assert found.trail_lengths.set_index("length")["trails"].to_dict() == days.value_counts().to_dict()


def test_a_communitys_lifestyle_is_the_mean_of_its_members(demo_city, found):
    city = demo_city.city
    with pytest.raises(MissingDataError, match="Run lifestyles first"):
        analytics.lifestyle_profiles(city, "deepwalk_study", "lifestyle_profiled")
    analytics.find_lifestyles(city, k=3, restarts=1, name="profiled")
    profile = analytics.lifestyle_profiles(city, "deepwalk_study", "lifestyle_profiled")
    counted = city.store.query(
        """MATCH (u:User {city: $city}), (b:Behavior {city: $city, key: 'lifestyle_profiled'})
           WHERE u.lifestyle_profiled IS NOT NULL
           RETURN u.community_deepwalk_study AS community, b.index AS index, b.name AS behavior,
                  avg(u.lifestyle_profiled[b.index]) AS weight, count(u) AS people
           ORDER BY community, index""",
        city=city.name,
    )
    pd.testing.assert_frame_equal(profile[counted.columns], counted, check_dtype=False)
    assert np.average(profile["lift"], weights=profile["people"]) == pytest.approx(1)


def test_home_links_lead_to_private_places_in_ones_own_block_group(city):
    load_town(city).load_visits(visits(("ann", "house_e", "2020-03-08 12:00")))
    sample = Sample.read(city)
    person, place = (end[sample.home_links()] for end in sample.network.ends())
    pairs = zip(sample.network.people[person], sample.network.locations[place], strict=True)
    assert list(pairs) == [("ann", "house_w"), ("bob", "house_e")]


@pytest.mark.parametrize(("method", "weighted"), [("deepwalk", False), ("node2vec", True)])
def test_walks_in_cypher_give_the_same_vectors_as_in_memory(village, method, weighted):
    given = QUICK | {"method": method, "weighted": weighted, "walks": 2, "walk_length": 5}
    here, there = (analytics.find_communities(village[0], sampler=where, **given) for where in ("memory", "cypher"))
    assert here.embeddings[method].equals(there.embeddings[method])


def test_ones_own_vectors_are_clustered_and_left_as_they_are(village):
    city, truth = village
    city.write("User", "embedding_mine", truth.index[5:], np.eye(3)[truth[5:]])
    mine = analytics.find_communities(city, method="mine", k=3)
    assert nmi(truth[mine.labels.index], mine.labels["mine"]) == pytest.approx(1)
    assert "mine leaves out 5 people" in str(mine)
    assert city.read("User", "embedding_mine").shape == (85, 3)


def test_a_community_that_holds_most_people_is_noted(village):
    city, truth = village
    city.write("User", "embedding_lopsided", truth.index, np.eye(3)[np.repeat([0, 1, 2], [72, 9, 9])])
    notes = analytics.find_communities(city, method=["lopsided", "metis"], k=3).notes
    assert [note.partition(" of ")[0] for note in notes if "in one community" in note] == ["lopsided puts 80%"]


def test_one_call_gives_the_sweeps_and_says_who_is_left_out(village):
    sweeps = {"sweep_k": [2, 5, 500], "sweep_window": [2, 3], "suggest_k": True, "stability": 1}
    result = analytics.find_communities(village[0], method=["deepwalk", "lda", "leiden"], **QUICK, **sweeps)
    assert result.k_choice.query("suggested")[["method", "k"]].to_numpy().tolist() == [["deepwalk", 3], ["lda", 3]]
    assert result.perplexity["k"].tolist() == [2, 3, 5]
    assert result.walk_sweep["window"].tolist() == [2, 3]
    assert result.stability.query("method == 'leiden'")["k"].tolist() == [3]
    for note in ("1 of 91 people share no location", "nobody has a home", "leaves out k = 500"):
        assert note in str(result)
    assert "NaN" not in str(result)


@pytest.mark.parametrize(
    ("given", "error", "message"),
    [
        ({"k": 91}, InputError, "more communities than people"),
        ({"method": ["metis", "locationtrails"]}, MissingDataError, "none has a time"),
        ({"method": "deepwlak"}, InputError, "Did you mean 'deepwalk'"),
    ],
)
def test_a_run_that_cannot_be_done_says_why_and_changes_nothing(village, given, error, message):
    before = snapshot(village[0])
    with pytest.raises(error, match=message):
        analytics.find_communities(village[0], **QUICK | given)
    assert snapshot(village[0]) == before
