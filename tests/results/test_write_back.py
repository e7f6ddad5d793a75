import numpy as np
import pandas as pd
import pytest

from analytics.parameters import AnalysisParameters
from graphstore import InputError
from tests.graphs import NORTH, WEST, load_town, snapshot, town_areas, visits


@pytest.fixture
def town(city):
    return load_town(city)


def group(city, members, seed=0):
    """Write, for each key, a community of the given people."""
    with city.store.running("grouping", [city], AnalysisParameters(seed=seed)) as run:
        city.visit_counts()
        for key, users in members.items():
            out = run.output(city, key)
            out.set("User", f"community_{key}", users, np.full(len(users), seed))
            out.nodes("Community", pd.DataFrame({"size": [len(users)]}, [f"{key}:{seed}"]))
            out.link(
                "MEMBER_OF", "User", users, "Community", [f"{key}:{seed}"] * len(users), probability=[1.0] * len(users)
            )
        run.tables["sizes"] = pd.DataFrame({"key": list(members), "size": [len(users) for users in members.values()]})
    return run.record


def test_vectors_are_stored_as_float32_that_cypher_can_compare(town):
    vectors = np.array([[1, 0.1], [0, 1]])
    run = town.write("User", "embedding_mine", ["bob", "ann"], vectors)
    assert np.array_equal(town.read("User", "embedding_mine"), vectors[::-1].astype(np.float32))
    found = town.store.query(
        """MATCH (u:User {city: $city, id: 'bob'}), (run:Run {id: $run})-[on:ON]->(:City {name: $city})
           RETURN u.embedding_mine[1], vector.similarity.cosine(u.embedding_mine, [10, 1]), on.properties""",
        city=town.name,
        run=run,
    )
    assert found.iloc[0].tolist() == [float(np.float32(0.1)), pytest.approx(1), ["User.embedding_mine"]]


def test_values_that_are_labelled_with_the_ids_go_by_label_and_others_by_position(city):
    city.load_people(pd.DataFrame({"user": ["0", "1"]}))
    for labels, expected in ((["0", "1"], [5, 6]), ([0, 1], [6, 5])):
        city.write("User", "x", ["1", "0"], pd.Series([5, 6], labels))
        assert city.read("User", "x").tolist() == expected


def test_a_run_replaces_its_own_keys_whole_and_no_others(store, town):
    first = group(town, {"a": ["ann", "bob"], "b": ["cy"]})
    group(town, {"a": ["cy"]}, seed=1)
    assert town.read("User", "community_a").to_dict() == {"cy": 1}
    assert town.read("User", "community_b").to_dict() == {"cy": 0}
    members = store.query(
        "MATCH (u:User {city: $city})-[:MEMBER_OF]->(c) RETURN u.id, c.id ORDER BY c.id", city=town.name
    )
    assert members.to_numpy().tolist() == [["cy", "a:1"], ["cy", "b:0"]]
    kept = store.run(first.id)
    assert (kept.keys, kept.whole) == (["b"], False)
    pd.testing.assert_frame_equal(kept.tables["sizes"], first.tables["sizes"])
    group(town, {"b": ["ann"]}, seed=2)
    assert first.id not in [run.id for run in store.runs(town.name)]


def test_repeating_a_run_gives_the_same_graph(town):
    group(town, {"a": ["ann"]})
    before = snapshot(town)
    group(town, {"a": ["ann"]})
    assert snapshot(town) == before


def test_a_run_is_stale_only_once_a_load_changes_what_it_read(store, town):
    grouping = group(town, {"a": ["ann"]})
    with store.running("summary", [town], AnalysisParameters()) as summary:
        summary.output(town, "mean").set("CBG", "mean", [WEST], [town.read("User", "community_a").mean()])
    load_town(town).load_areas(pd.DataFrame({"id": [WEST[:11], NORTH[:11]], "obesity": [20, 30]}))
    assert not any(run.stale for run in store.runs(town.name))
    town.load_visits(visits(("ann", "cafe", "2021-01-01 12:00")))
    assert store.run(grouping.id).stale
    assert store.run(summary.id).stale


def test_erasing_a_person_makes_their_runs_stale(store, town):
    run = group(town, {"a": ["ann", "cy"]})
    town.erase("cy")
    assert store.run(run.id).stale
    assert not any("cy" in row for row in snapshot(town, history=True))


@pytest.mark.parametrize(
    ("label", "name", "ids", "values", "cause"),
    [
        ("User", "x", ["ann", "zed"], [1, 2], "no User with the id 'zed'"),
        ("User", "x", ["ann", "ann"], [1, 2], "two values"),
        ("User", "x", ["ann"], [1, 2], "one value or one vector"),
        ("User", "x", ["ann"], [[1, np.nan]], "infinite or missing"),
        ("User", "x", ["ann"], np.ones((1, 5000)), "4,096"),
        ("User", "x", ["ann"], [{"a": 1}], "numbers or text"),
        ("User", "x", ["ann", "bob"], [[1, 2], [3]], "one length"),
        ("User", "x", "ann", [1], "list of ids"),
        ("User", "x", ["ann"], [2**70], "63 bits"),
        ("User", "id", ["ann"], ["b"], "loaded data"),
        ("CBG", "white_ratio", [WEST], [1], "loaded data"),
        ("Tract", "old_ratio", [WEST[:11]], [1], "loaded data"),
        ("User", "community_a", ["ann"], [1], "result of run"),
        ("Usr", "x", ["ann"], [1], "Did you mean 'User'"),
    ],
)
def test_a_bad_result_is_refused_and_changes_nothing(grouped, label, name, ids, values, cause):
    before = snapshot(grouped, history=True)
    with pytest.raises(InputError, match=cause):
        grouped.write(label, name, ids, values)
    assert snapshot(grouped, history=True) == before


@pytest.fixture(scope="module")
def grouped(new_city):
    city = load_town(new_city())
    group(city, {"a": ["ann"]})
    return city


def test_a_run_over_two_cities_outlives_one_of_them_as_stale(store, new_city):
    cities = [new_city(), new_city()]
    for city in cities:
        city.load_areas(town_areas())
    with store.running("pooled", cities, AnalysisParameters()) as run:
        for city in cities:
            run.output(city, "x").set("CBG", "x", [WEST], [1.0])
    store.drop(cities[0].name)
    assert store.run(run.id).stale
    store.drop(cities[1].name)
    assert run.id not in [record.id for record in store.runs()]
