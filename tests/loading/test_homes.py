from collections import defaultdict

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from graphstore import InputError, MissingDataError
from graphstore.loading.homes import infer_homes
from graphstore.loading.options import HomeRule
from tests.graphs import EAST, NORTH, POINTS, WEST, load_town, snapshot, town_areas, town_places, town_visits, visits

PLACES = pd.DataFrame(
    {"block_group": ["a", "a", "b", None, None], "private": [True, False, True, True, True]}, list("pqrst")
)
ZONE = "America/Los_Angeles"
BEFORE_THE_CLOCKS_CHANGE = 1_583_452_800


def homes_by_walking_the_clock(rows, rule):
    nights = defaultdict(lambda: defaultdict(set))
    for user, place, start, minutes in rows:
        if minutes is None and not PLACES.at[place, "private"] and rule.night_visits == "private":
            continue
        for second in range(start, start + max(1, 60 * (minutes or 0)), 1800):
            clock = pd.Timestamp(second, unit="s", tz=ZONE).tz_localize(None) - pd.Timedelta(hours=rule.night_start)
            if clock.hour < (rule.night_end - rule.night_start) % 24:
                nights[user][PLACES["block_group"].fillna(place)[place]].add(clock.date())
    homes = {}
    for user, areas in nights.items():
        (most, area), *rest = sorted(((len(dates), area) for area, dates in areas.items()), reverse=True)
        if most >= rule.min_nights and area in "ab" and all(count < most for count, _ in rest):
            homes[user] = [area, most]
    return homes


@settings(max_examples=80)
@given(
    st.lists(
        st.tuples(
            st.sampled_from("uv"),
            st.sampled_from("pqrst"),
            st.integers(0, 300).map(lambda half_hours: BEFORE_THE_CLOCKS_CHANGE + 1800 * half_hours),
            st.sampled_from([None, 30, 600, 1800]),
        ),
        min_size=1,
        max_size=12,
    ),
    st.sampled_from([HomeRule(), HomeRule(night_visits="any", min_nights=1), HomeRule(night_start=0, night_end=5)]),
)
def test_homes_agree_with_walking_the_local_clock(rows, rule):
    found = infer_homes(pd.DataFrame(rows, columns=["user", "place", "start", "duration"]), PLACES, ZONE, rule)
    assert found.T.to_dict("list") == homes_by_walking_the_clock(rows, rule)


def test_nights_are_local_when_times_are_in_utc(new_city):
    city = new_city(timezone=ZONE)
    city.load_areas(town_areas())
    city.load_places(town_places())
    afternoons = [("u", "house_w", f"2020-01-0{day}T22:00:00Z") for day in (1, 2, 3)]
    evenings = [("u", "house_e", f"2020-01-0{day}T07:00:00Z") for day in (2, 3)]
    city.load_visits(visits(*afternoons, *evenings))
    assert city.people().at["u", "block_group"] == EAST


def test_a_given_home_wins_and_moves_the_flows(city):
    load_town(city).load_people(pd.DataFrame({"user": ["ann", "cy"], "home": [NORTH, NORTH[:11]]}))
    homes = city.people().fillna("")
    assert homes.to_numpy().tolist() == [[NORTH, NORTH[:11]], [EAST, EAST[:11]], ["", NORTH[:11]]]
    assert set(city.flows().table["block_group"]) == {NORTH, EAST}
    with pytest.raises(InputError, match="--replace"):
        city.load_people(pd.DataFrame({"user": ["ann"], "home": [WEST]}))


def test_a_home_point_needs_areas_and_is_stored_as_its_block_group(city):
    people = pd.DataFrame([("dee", *POINTS[EAST])], columns=["user", "latitude", "longitude"])
    with pytest.raises(MissingDataError, match="load areas"):
        city.load_people(people)
    city.load_areas(town_areas())
    city.load_people(people)
    (user,) = city.store.query("MATCH (u:User {city: $city}) RETURN properties(u) AS u", city=city.name)["u"]
    assert user == {"city": city.name, "id": "dee", "given_home": EAST}


def test_the_city_keeps_its_home_rule_for_later_loads(city):
    load_town(city).load_places(town_places(), min_nights=3)
    city.load_visits(visits(("cy", "cafe", "2020-05-01 12:00")))
    assert city.people()["block_group"].isna().all()
    assert city.loads()[-1]["parameters"]["min_nights"] == 3


def test_an_erased_person_leaves_the_graph_of_a_city_that_never_had_them(new_city):
    with_them, without = load_town(new_city()), new_city()
    without.load_areas(town_areas())
    without.load_places(town_places().query("id != 'house_w'"))
    without.load_visits(town_visits().query("user != 'ann'"))
    with_them.erase("ann")
    assert snapshot(with_them) == snapshot(without)
