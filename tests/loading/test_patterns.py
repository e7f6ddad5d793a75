import json

import pandas as pd
import pytest

from graphstore.errors import InputError, MissingDataError

A, B, C = "360610001001", "360610001002", "360610002001"
FIRST, SECOND = "2020-03-02..2020-03-08", "2020-03-09..2020-03-15"
AREAS = pd.DataFrame({"id": [A, B, C], "population": [1000, 600, 0]})


def row(place, day, homes, ratio=1, **more):
    dates = {
        "date_range_start": f"2020-03-{day:02}T00:00:00-05:00",
        "date_range_end": f"2020-03-{day + 7:02}T00:00:00-04:00",
    }
    counts = {"raw_visit_counts": 50 * ratio, "raw_visitor_counts": 50, "visitor_home_cbgs": json.dumps(homes)}
    return {"placekey": place, "top_category": "Shops"} | dates | counts | more


ROWS = pd.DataFrame(
    [
        row("mall", 2, {A: 20, B: 4}, ratio=2),
        row("shop", 2, {A: 5, B: 10}, parent_placekey="mall"),
        row("mall", 9, {A: 10}),
        row("shop", 9, {A: 4, "CA:59310027": 4}, parent_placekey="mall"),
    ]
)


@pytest.fixture
def city(city):
    city.load_areas(AREAS)
    return city


def stored(city):
    return (
        city.store.query(
            """MATCH (area:CBG {city: $city})-[flow:FLOWS_TO]->(place)
           RETURN area.id, place.id, flow.source, flow.visits, flow.periods, flow.period_visits
           ORDER BY area.id, place.id""",
            city=city.name,
        )
        .to_numpy()
        .tolist()
    )


EXPECTED = [
    [A, "mall", "patterns", 50, [FIRST, SECOND], [40, 10]],
    [A, "shop", "patterns", 9, [FIRST, SECOND], [5, 4]],
    [B, "mall", "patterns", 8, [FIRST], [8]],
    [B, "shop", "patterns", 10, [FIRST], [10]],
]


def exported(city, period=None):
    return city.flows(period=period).table.set_index(["block_group", "poi"])["visits"].to_dict()


def test_a_flow_keeps_its_total_and_each_period(city):
    city.load_patterns(ROWS)
    assert stored(city) == EXPECTED
    assert city.locations()["parent"].dropna().to_dict() == {"shop": "mall"}


@pytest.mark.parametrize("transaction_rows", ["300000", "3"])
def test_overlapping_loads_in_any_order_give_the_graph_of_one(city, monkeypatch, transaction_rows):
    monkeypatch.setenv("URBANGRAPH_TRANSACTION_ROWS", transaction_rows)
    monkeypatch.setattr("graphstore.loading.patterns.BATCH_FLOWS", 2)
    city.load_patterns(ROWS[2:], ROWS[3:])
    city.load_patterns(ROWS[:3])
    assert stored(city) == EXPECTED
    assert "unchanged" in str(city.load_patterns(ROWS))
    assert len(city.loads()) == 3


def test_a_parents_children_count_once_and_weeks_add_up_into_named_periods(city):
    city.load_patterns(ROWS)
    assert exported(city) == {(A, "mall"): 35 + 6, (A, "shop"): 9, (B, "shop"): 10}
    assert exported(city, "2020-03") == exported(city)
    assert exported(city, "2020-03-09..2020-04-30") == {(A, "mall"): 6, (A, "shop"): 4}
    assert "who carries a tracked phone" in city.flows().notes[0]
    with pytest.raises(InputError, match=f"no flows in the period '2019'.*{FIRST}"):
        city.flows(period="2019")


@pytest.mark.parametrize(
    ("visits", "own"),
    [
        ({"airport": 100, "hall": 30, "cafe": 10}, {"airport": 70, "hall": 20, "cafe": 10}),
        ({"airport": 100, "cafe": 10}, {"airport": 90, "cafe": 10}),
        ({"airport": 100, "hall": 4, "cafe": 10}, {"airport": 90, "cafe": 10}),
        ({"airport": 100, "hall": 30}, {"airport": 70, "hall": 30}),
        ({"hen": 5, "egg": 5}, {"hen": 5, "egg": 5}),
    ],
)
def test_a_visit_counts_once_in_nested_places_whichever_of_them_a_period_lacks(city, visits, own):
    parents = {"hall": "airport", "cafe": "hall", "hen": "egg", "egg": "hen"}
    city.load_places(pd.DataFrame({"id": list(parents), "parent": list(parents.values()), "category": "Shops"}))
    city.load_patterns(pd.DataFrame({"cbg": A, "poi": list(visits), "visits": list(visits.values())}))
    assert exported(city) == {(A, place): count for place, count in own.items()}


def test_a_period_that_the_flows_do_not_fill_gets_a_note(city):
    city.load_patterns(ROWS)
    assert "has 31 days, but the flows that stand for it cover 14" in city.flows(period="2020-03").notes[-1]
    assert city.flows(period="2020-03-01..2020-03-16").notes == city.flows().notes


def test_each_period_is_scaled_by_its_own_residents_per_device(city):
    city.load_panel(
        pd.DataFrame({"id": [A, A, B, C], "devices": [100, 50, 200, 5], "period": [FIRST, SECOND, FIRST, FIRST]})
    )
    city.load_patterns(ROWS)
    expected = {(A, "mall"): 35 * 10 + 6 * 20, (A, "shop"): 5 * 10 + 4 * 20, (B, "shop"): 10 * 3}
    assert exported(city) == pytest.approx(expected)
    assert city.flows().residents.dropna().to_dict() == {A: 1000, B: 600}


def test_patterns_plus_is_never_scaled_again_nor_added_to_other_layouts(city):
    names = {"placekey": "ID_STORE", "raw_visit_counts": "VISIT_COUNTS", "raw_visitor_counts": "VISITOR_COUNTS"}
    plus = ROWS[2:3].rename(columns=names)
    with pytest.raises(InputError, match="cannot be added"):
        city.load_patterns(plus, ROWS[:1])
    city.load_patterns(plus)
    assert "not applied" in str(city.load_panel(pd.DataFrame({"id": [A, B], "devices": 10})))
    assert exported(city) == {(A, "mall"): 10}
    with pytest.raises(InputError, match="cannot be added"):
        city.load_patterns(ROWS[:1])


def test_a_restated_row_needs_replace_and_then_replaces_its_place_and_period_whole(city):
    city.load_patterns(ROWS)
    restated = pd.DataFrame([row("mall", 2, {A: 7, C: 4})])
    with pytest.raises(InputError, match=r"has 40 visits.*not 7.*--replace"):
        city.load_patterns(restated)
    assert stored(city) == EXPECTED
    city.load_patterns(restated, replace=True)
    mall = [[A, "mall", "patterns", 17, [FIRST, SECOND], [7, 10]], [C, "mall", "patterns", 4, [FIRST], [4]]]
    assert stored(city) == [mall[0], EXPECTED[1], EXPECTED[3], mall[1]]


def test_plain_rows_of_one_place_may_come_in_separate_loads(city):
    for area in (A, B):
        city.load_patterns(pd.DataFrame({"cbg": [area], "poi": "gym", "visits": 2.5}))
    assert exported(city) == {(A, "gym"): 2.5, (B, "gym"): 2.5}


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (row("new", 5, {A: 4}), "overlap"),
        (row("new", 16, {"360619999001": 4}), "2010 against 2020"),
        (row("new", 16, {}) | {"visitor_home_cbgs": "{"}, "JSON"),
        (row("new", 16, {}) | {"visitor_home_cbgs": f'{{"{A}":4,"{A}":5}}'}, "twice"),
    ],
)
def test_bad_patterns_change_nothing(city, bad, message):
    city.load_patterns(ROWS)
    before = city.properties()
    with pytest.raises(InputError, match=message):
        city.load_patterns(pd.DataFrame([bad]))
    assert (stored(city), len(city.locations()), city.properties()) == (EXPECTED, 2, before)


def test_a_private_place_gets_no_flows_whichever_is_loaded_first(city):
    home = pd.DataFrame({"id": ["shop"], "category": "Home (private)"})
    city.load_patterns(ROWS[:2].drop(columns="top_category"))
    city.load_places(home)
    ledger = city.load_patterns(ROWS[2:].drop(columns="top_category"))
    assert ledger.counts["flows to private places, left out"] == 1
    assert stored(city) == [EXPECTED[0], EXPECTED[2]]


def test_patterns_and_the_panel_are_refused_without_areas(new_city):
    empty = new_city()
    for load in (empty.load_patterns, empty.load_panel):
        with pytest.raises(MissingDataError, match="load areas"):
            load(ROWS)
    assert empty.name not in empty.store.cities()


def test_safegraphs_own_files_load_although_a_spreadsheet_spoilt_their_poi_cbg(new_city, shared):
    city, path = new_city(), shared / "data/formats/safegraph_weekly_patterns.csv.gz"
    table = pd.read_csv(path)
    cells = table["visitor_home_cbgs"].map(json.loads)
    homes = sorted({home for cell in cells for home in cell if home.isdigit()})
    city.load_areas(pd.DataFrame({"id": homes, "population": 1000}))
    city.load_places(shared / "data/formats/safegraph_core_places.csv.gz")
    city.load_patterns(path)
    visitors = cells.map(lambda cell: sum(count for home, count in cell.items() if home.isdigit()))
    expected = (visitors * table["raw_visit_counts"] / table["raw_visitor_counts"]).sum()
    assert sum(flow[3] for flow in stored(city)) == pytest.approx(expected)
