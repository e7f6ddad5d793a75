import numpy as np
import pandas as pd
import pytest

from graphstore import InputError, Ledger, MissingDataError
from graphstore.parameters import Parameters
from tests.graphs import EAST, WEST, load_town, snapshot, town_places, town_visits, visits


@pytest.fixture(scope="module")
def town(new_city):
    return load_town(new_city())


def utc(local):
    return int(pd.Timestamp(local, tz="America/New_York").timestamp())


def visited(city):
    found = city.store.query(
        "MATCH (u:User {city: $city})-[v:VISITED]->(l) RETURN u.id + '>' + l.id AS pair, properties(v) AS v",
        city=city.name,
    )
    return dict(zip(found["pair"], found["v"], strict=True))


def test_a_link_keeps_its_count_sorted_starts_and_durations(town):
    links = visited(town)
    starts = [utc("2020-03-03 09:00"), utc("2020-04-03 09:00")]
    assert links["ann>cafe"] == {"visits": 2, "starts": starts, "durations": [30, 20]}
    assert links["bob>cafe"] == {"visits": 1, "starts": [utc("2020-03-06 10:00")]}


def test_residential_and_nameless_places_are_not_pois(town):
    pois = town.store.query("MATCH (p:POI {city: $city})-[:IN_CATEGORY]->(c) RETURN p.id, c.name", city=town.name)
    assert sorted(map(tuple, pois.to_numpy())) == [("cafe", "Cafe"), ("gym", "Gym"), ("mall", "Mall")]
    assert list(town.locations().query("private").index) == ["house_e", "house_far", "house_w"]


def test_places_join_block_groups_by_polygon_and_one_outside_is_kept(town):
    where = town.locations()["block_group"]
    assert (where["cafe"], where["gym"]) == (WEST, EAST)
    assert pd.isna(where["mall"])


def test_flows_roll_up_by_local_month_without_homes_or_working_days(town):
    flows = town.store.query(
        "MATCH (a:CBG {city: $city})-[f:FLOWS_TO]->(p) "
        "RETURN a.id, p.id, f.source, f.visits, f.periods, f.period_visits",
        city=town.name,
    )
    assert sorted(map(tuple, flows.to_numpy())) == [
        (WEST, "cafe", "visits", 2, ["2020-03", "2020-04"], [1, 1]),
        (WEST, "gym", "visits", 1, ["2020-03"], [1]),
        (EAST, "cafe", "visits", 1, ["2020-03"], [1]),
    ]
    assert town.flows(period="2020-04").table.to_numpy().tolist() == [[WEST, "cafe", 1]]
    assert town.flows().residents.dropna().to_dict() == {WEST: 1, EAST: 1}


def test_loading_again_changes_nothing_at_all(town):
    before = snapshot(town, history=True)
    load_town(town)
    assert snapshot(town, history=True) == before


def test_repeated_rows_are_dropped_and_counted(city):
    ledger = city.load_visits(pd.concat([town_visits(), town_visits().head(2)]))
    assert (ledger.rows_read, ledger.rows_kept, ledger.dropped) == (11, 9, {"repeats another row": 2})
    assert city.loads()[0]["ledger"] == ledger


def test_untimed_rows_sum_within_a_load_and_a_different_total_needs_replace(city):
    city.load_visits(pd.DataFrame({"user": ["a", "a"], "place": ["x", "x"], "count": [2, 3]}))
    city.load_visits(visits(("a", "x", "2020-01-01 12:00")))
    other = pd.DataFrame({"user": ["a"], "place": ["x"], "count": [7]})
    before = snapshot(city, history=True)
    with pytest.raises(InputError, match=r"5 untimed visits .* not 7.*--replace"):
        city.load_visits(other)
    assert snapshot(city, history=True) == before
    city.load_visits(other, replace=True)
    assert visited(city)["a>x"] == {"visits": 8, "starts": [utc("2020-01-01 12:00")]}
    assert city.visits()["count"].tolist() == [1, 7]


def test_timed_visits_need_a_time_zone_and_leave_no_city_without_one(store, new_city):
    city = new_city(timezone=None)
    with pytest.raises(MissingDataError, match="--timezone"):
        city.load_visits(visits(("a", "x", "2020-01-01T12:00:00Z")))
    assert city.name not in store.cities()


def test_a_category_made_private_leaves_pois_and_flows(city):
    load_town(city).load_places(town_places(), private="cafe")
    assert list(city.locations().query("poi").index) == ["gym", "mall"]
    assert city.flows().table["poi"].tolist() == ["gym"]
    assert city.store.query("MATCH (c:Category {city: $city, id: 'Cafe'}) RETURN c", city=city.name).empty


def test_a_place_follows_the_latest_load_but_a_missing_value_never_overwrites(city):
    load_town(city).load_places(pd.DataFrame({"id": ["cafe"], "latitude": [40.705], "longitude": [-74.005]}))
    cafe = city.locations().loc["cafe"]
    assert (cafe["category"], cafe["block_group"]) == ("Cafe", EAST)


def test_stays_that_overlap_or_touch_merge_across_loads(city):
    def load(*spans):
        stays = pd.DataFrame([("a", "x", 60 * start, minutes) for start, minutes in spans])
        stays.columns = ["user", "place", "start", "duration"]
        city.load_stays(stays, pd.DataFrame(index=pd.Index([], dtype="str")), Ledger("pings"), Parameters())

    load((0, 10), (20, 10), (100, 5))
    load((10, 12), (101, 1), (200, 5))
    assert np.array_equal(city.visits()[["start", "duration"]], [[0, 30], [6000, 5], [12000, 5]])


def test_text_that_looks_like_cypher_stays_text(store):
    hostile = "a`}) DETACH DELETE n //"
    city = store.city(hostile, "UTC")
    city.load_visits(visits((hostile, hostile, "2020-01-01 12:00")).assign(category=hostile))
    city.write("User", hostile, [hostile], [hostile])
    assert city.read("User", hostile).to_dict() == {hostile: hostile}
    assert city.locations()["category"].to_dict() == {hostile: hostile}
    store.drop(hostile)
