from dataclasses import replace

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import analytics
from analytics.export.privacy import public_table, showable
from analytics.export.results import CityResults
from graphstore import InputError
from tests.graphs import EAST, NORTH, WEST, town_areas, town_places


@given(st.lists(st.tuples(st.integers(0, 9), st.sampled_from("abc")), min_size=1, max_size=12))
def test_neither_a_part_nor_what_subtraction_leaves_has_too_few_people(parts):
    people, whole = (pd.Series(column) for column in zip(*parts, strict=True))
    shown = showable(people, whole)
    assert (people[shown] >= 5).all()
    for _, members in people.groupby(whole):
        rest = members[~shown].sum()
        assert rest == 0 or rest >= 5 or members.sum() < 5
        assert (members[~shown] >= 5).sum() <= (0 < members[members < 5].sum() < 5)


@pytest.fixture(scope="module")
def town(new_city):
    """Six people live in WEST and one in EAST, which share a tract, and five in NORTH. One goes to the gym."""
    city, users = new_city(), [f"person{number}" for number in range(12)]
    city.load_areas(town_areas())
    city.load_places(town_places())
    city.load_people(pd.DataFrame({"user": users, "home": [WEST] * 6 + [EAST] + [NORTH] * 5}))
    trips = [(user, place) for user in users for place in ("cafe", "house_w")] + [(users[0], "gym")]
    city.load_visits(pd.DataFrame(trips, columns=["user", "place"]).assign(count=1))
    city.write("CBG", "score", [WEST, EAST, NORTH], [1.0, 2.0, 3.0])
    city.write("Location", "score", ["cafe", "gym", "house_w"], [1.0, 2.0, 3.0])
    return city


def test_one_resident_hides_their_block_group_and_the_one_that_would_give_it_away(town):
    assert analytics.export_table(town, "areas").set_index("id")["score"].dropna().to_dict() == {NORTH: 3.0}
    assert analytics.export_table(town, "areas", person_level=True)["score"].tolist() == [1.0, 2.0, 3.0]


def test_a_map_falls_back_to_the_mean_of_the_tract(town):
    results = CityResults(town)
    run = next(results.runs[each.run] for each in results.written if each.label == "CBG")
    layers = results.layers(run, "score")
    assert layers["tract"].to_dict() == pytest.approx({WEST[:11]: (6 * 1.0 + 2.0) / 7, NORTH[:11]: 3.0})
    assert layers["block_group"].to_dict() == {NORTH: 3.0}


def test_homes_and_places_of_one_visitor_are_not_listed(town):
    assert analytics.export_table(town, "places").set_index("id")["score"].dropna().to_dict() == {"cafe": 1.0}
    assert set(analytics.export_table(town, "places")["id"]) == {"cafe", "mall"}
    assert len(analytics.export_table(town, "places", person_level=True)) == len(town_places())


def test_people_have_to_be_asked_for_and_only_the_owner_may_read_them(town, tmp_path):
    with pytest.raises(InputError, match="--person-level"):
        analytics.export_table(town, "people", tmp_path / "people.csv")
    assert not list(tmp_path.iterdir())
    people = analytics.export_table(town, "people", tmp_path / "people.csv", person_level=True)
    assert people.set_index("id").loc["person6", "block_group"] == EAST
    assert (tmp_path / "people.csv").stat().st_mode & 0o077 == 0


def test_no_table_names_a_person_or_a_home_or_has_a_row_of_few_people(studied):
    secrets = {*studied.truth.people["user"], *studied.city.locations().query("private").index}
    names = analytics.list_exports(studied.city)["name"]
    assert {"areas", "gaps.pairs", "communities.community_places", "lifestyles.coverage_by_tract"} <= set(names)
    for name in names[names != "people"]:
        table = analytics.export_table(studied.city, name)
        assert secrets.isdisjoint(table.select_dtypes("str").to_numpy().ravel()), name
        counts = table.filter(regex="(^|_)people(_|$)").filter(regex="^(?!people_per)")
        assert not ((counts > 0) & (counts < 5)).any(axis=None), name


def test_matched_pairs_of_sampled_people_are_withheld(studied):
    assert analytics.export_table(studied.city, "gaps.pairs").empty
    assert len(analytics.export_table(studied.city, "gaps.pairs", person_level=True)) == len(studied.sampled.pairs) > 0


@pytest.mark.parametrize("role", ["outcome", "treatment", "covariate"])
def test_pairs_matched_on_a_result_of_sampled_people_are_withheld(studied, role):
    results, run = CityResults(studied.city), studied.gaps.run
    run = replace(run, tables=run.tables | {"pairs": studied.gaps.pairs})
    assert len(results.table(run, "pairs")) > 0
    assert results.table(replace(run, parameters=run.parameters | {role: ["integration"]}), "pairs").empty


def test_vendor_flows_count_as_aggregated(studied):
    areas = analytics.export_table(studied.city, "areas")
    assert areas["outcome_visits_per_100"].notna().all()
    assert areas["outcome_visits_per_100_sampled"].count() < len(studied.sampled.outcomes) / 2
    assert len(analytics.export_table(studied.city, "crane.top_places")) == len(studied.crane.top_places)


def test_a_top_place_of_sampled_people_needs_five_of_them(studied):
    tables = {"top_places": studied.crane.top_places[:4].assign(people=[0, 4, 5, 6])}
    assert public_table(replace(studied.crane.run, tables=tables), "top_places")["people"].tolist() == [5, 6]


def test_a_tract_shows_its_largest_community_only_if_five_residents_are_in_it(studied):
    sizes = pd.crosstab(studied.city.people()["tract"], studied.communities.labels["metis"])
    expected = sizes.idxmax(axis=1)[sizes.max(axis=1) >= 5]
    assert 0 < len(expected) < len(sizes)
    assert (
        CityResults(studied.city).largest_communities(studied.communities.run, "metis").to_dict() == expected.to_dict()
    )
