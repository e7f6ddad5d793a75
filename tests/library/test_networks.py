"""The queries about loaded data, on a town small enough to work out by hand."""

from collections import Counter
from itertools import pairwise

import numpy as np
import pandas as pd
import pytest

from tests.graphs import EAST, NORTH, POINTS, WEST, town_areas, town_places

WEST_TO_EAST_KM = 0.84
VISITS = {
    "ann": {"cafe": 6, "gym": 2, "bar": 1, "house_w": 9},
    "bob": {"cafe": 6, "gym": 6, "house_w": 1},
    "cy": {"cafe": 6, "spot": 4},
    "di": {"cafe": 0, "bar": 3},
}


def load(city, visits):
    city.load_areas(town_areas().assign(median_income=[30_000, 50_000, 90_000]))
    bar = pd.DataFrame([("bar", "Cafe", *POINTS[EAST])], columns=town_places().columns)
    places = pd.concat([town_places(), bar], ignore_index=True)
    city.load_places(places.assign(name="The " + places["id"]))
    city.load_people(pd.DataFrame({"user": ["ann", "bob", "cy", "di", "ed"], "home": [WEST, EAST, NORTH, WEST, None]}))
    rows = [(user, place, count) for user, counts in visits.items() for place, count in counts.items() if count]
    city.load_visits(pd.DataFrame(rows, columns=["user", "place", "count"]))
    city.load_patterns(pd.DataFrame({"cbg": [WEST], "poi": ["gym"], "visits": [50]}))
    return city


@pytest.fixture(scope="module")
def towns(new_city):
    """The town, and another with the same ids that no answer may draw on."""
    return load(new_city(), VISITS), load(new_city(), {user: {"cafe": 70, "mall": 80} for user in VISITS})


@pytest.fixture
def ask(store, towns):
    return lambda name, **parameters: [
        tuple(row.values()) for row in store.ask(name, {"city": towns[0].name} | parameters)[1]
    ]


def test_the_overview_counts_one_city(store, towns):
    assert store.query("overview", city=towns[0].name).iloc[0].to_dict() == {
        "tracts": 2,
        "block_groups": 3,
        "locations": 8,
        "pois": 4,
        "people": 5,
        "homes": 4,
        "person_place_pairs": 10,
        "flows": 7,
    }


def test_categories_come_by_their_number_of_pois_and_homes_are_none(ask):
    assert ask("categories") == [("Cafe", None, 2), ("Gym", None, 1), ("Mall", None, 1)]
    assert ask("categories", top=1) == [("Cafe", None, 2)]


def test_the_busiest_places_keep_the_two_sources_apart(ask):
    assert ask("busiest_places", category="Cafe") == [
        ("cafe", "The cafe", "visits", 18, 3),
        ("bar", "The bar", "visits", 4, 1),
    ]
    assert [row[2:4] for row in ask("busiest_places", category="Gym")] == [("patterns", 50), ("visits", 8)]


def test_a_catchment_gives_each_home_area_with_its_distance(ask):
    assert ask("catchment", place="gym") == [
        (WEST, "patterns", 50, WEST_TO_EAST_KM, 30_000),
        (EAST, "visits", 6, 0, 50_000),
        (WEST, "visits", 2, WEST_TO_EAST_KM, 30_000),
    ]


def test_the_distance_to_destinations_is_a_mean_over_visits(ask):
    assert ask("destinations", block_group=WEST) == [
        ("Gym", "patterns", 50, 1, WEST_TO_EAST_KM),
        ("Cafe", "visits", 10, 2, round(0.4 * WEST_TO_EAST_KM, 2)),
        ("Gym", "visits", 2, 1, WEST_TO_EAST_KM),
    ]


def test_mixing_runs_from_one_for_equal_shares_to_zero_for_a_single_level(ask):
    found = {(place, source): mixing for place, _, _, source, _, mixing in ask("mixing_places", min_visits=5)}
    # The gym's visits are 2, 6 and 0, which is 5/12 away from thirds, of at most 2/3.
    assert found == pytest.approx({("cafe", "visits"): 1, ("gym", "visits"): 3 / 8, ("gym", "patterns"): 0})
    assert [place for place, *_ in ask("mixing_places", min_visits=5, top=1)] == ["cafe"]


def test_a_persons_places_leave_out_their_home(ask):
    assert [(place, visits) for place, _, _, visits in ask("person_places", user="ann")] == [
        ("cafe", 6),
        ("gym", 2),
        ("bar", 1),
    ]


def test_co_visitors_come_with_the_jaccard_index_of_their_locations(ask):
    assert ask("co_visitors", user="ann") == [("bob", 3, 3 / 4), ("cy", 1, 1 / 5), ("di", 1, 1 / 4)]


def test_a_private_location_is_not_found_by_its_id(ask, towns):
    towns[0].write("Location", "embedding_homes", ["house_w", "cafe", "gym"], [[1, 0], [1, 0], [1, 1]])
    assert ask("catchment", place="house_w") == ask("similar_places", place="house_w", method="homes") == []
    assert ask("similar_places", place="cafe", method="homes") == [
        ("gym", "The gym", "Gym", pytest.approx(0.5**0.5, abs=1e-6), WEST_TO_EAST_KM)
    ]


def test_walks_follow_visits_and_hide_private_locations(ask):
    walks = [ids for _, ids in ask("sample_walks", user="ann", walks=50, steps=8)]
    assert {(ids[0], len(ids)) for ids in walks} == {("ann", 9)}
    steps = {frozenset(step) for ids in walks for step in pairwise(ids)}
    assert steps == {
        frozenset([user, None if place == "house_w" else place])
        for user, counts in VISITS.items()
        for place, count in counts.items()
        if count
    }


def test_walks_are_uniform_and_repeat_with_their_seed(ask):
    walks = ask("sample_walks", user="ann", walks=2000, steps=2, seed=10**9)
    assert walks == ask("sample_walks", user="ann", walks=2000, steps=2, seed=10**9)
    assert walks != ask("sample_walks", user="ann", walks=2000, steps=2)
    for (place, _), count in Counter(tuple(ids[1:]) for _, ids in walks).items():
        expected = 2000 / 4 / (3 if place == "cafe" else 2)
        assert abs(count - expected) < 4 * np.sqrt(expected)


def test_a_person_without_visits_has_no_walks(ask):
    assert ask("sample_walks", user="ed") == []


def test_similarity_stays_within_one_city_and_one_run_and_skips_vectors_of_zeros(ask, towns):
    people = ["ann", "bob", "cy", "di"]
    towns[1].write("User", "embedding_mine", people, np.ones((4, 2)))
    towns[0].write("User", "embedding_mine", people, [[1, 0], [-2, 0], [3, 4], [0, 0]])
    assert ask("similar_people", user="ann", method="mine") == [
        ("cy", pytest.approx(0.6, abs=1e-6), None),
        ("bob", pytest.approx(-1, abs=1e-6), None),
    ]
    assert ask("similar_people", user="di", method="mine") == []
    towns[0].write("User", "embedding_mine", ["ann", "bob"], [[0, 1], [0, 1]])
    assert [user for user, *_ in ask("similar_people", user="ann", method="mine")] == ["bob"]


def test_runs_are_listed_as_stale_once_their_input_has_changed(store, city):
    city.load_visits(pd.DataFrame({"user": ["ann"], "place": "cafe", "count": 1}))
    run = city.write("User", "score", ["ann"], [1.0])

    def listed():
        return store.query("runs", city=city.name)[["run", "keys", "stale"]].to_numpy().tolist()

    assert listed() == [[run, ["User.score"], False]]
    city.load_visits(pd.DataFrame({"user": ["bob"], "place": "cafe", "count": 1}))
    assert listed() == [[run, ["User.score"], True]]
