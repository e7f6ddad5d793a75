"""From pings to the graph."""

import numpy as np
import pandas as pd
import pytest

from analytics import find_stays, load_pings, stay_sensitivity
from analytics.traces.parameters import PingParameters
from graphstore.errors import InputError, MissingDataError
from graphstore.reading.pings import ping_files
from tests.traces.trips import ORIGIN, START, A, B, C, at, degrees, nights, square, track

WEST, EAST = "360610001001", "360610001002"
HOME = (200, 300)


def with_areas(city):
    """A and HOME lie in the western block group, B in the eastern one, and C in neither."""
    polygons = [square(A, 500).wkt, square(B, 500).wkt]
    city.load_areas(pd.DataFrame({"id": [WEST, EAST], "population": 500, "geometry": polygons}))
    return city


@pytest.fixture
def town(city):
    return with_areas(city)


def visits(city):
    """User, place, first and last minute."""
    found = city.visits().astype({"user": "str", "place": "str"}).sort_values(["user", "start"])
    first = (found["start"] - START.timestamp()) / 60
    return list(zip(found["user"], found["place"], first, first + found["duration"], strict=True))


def test_a_stay_goes_to_its_polygon_else_to_the_nearest_place_else_to_a_shared_location(town):
    spots = {"mall": A, "kiosk": (130, 0), "near": B, "next": (1_045, 0)}
    latitude, longitude = degrees(*np.array(list(spots.values())).T)
    places = pd.DataFrame({"id": list(spots), "category": "Shop", "latitude": latitude, "longitude": longitude})
    town.load_places(places.assign(geometry=[square(A, 120).wkt, None, None, None]))
    ann = track(*at((115, 0), 600, 630), *at((1_015, 0), 660, 690), *at((1_000, 300), 720, 750))
    ledger = load_pings(town, ann, track(*at((1_020, 300), 900, 930), user="bob"))
    assert [place for _, place, *_ in visits(town)] == ["mall", "near", "stay:1", "stay:1"]
    assert town.locations().loc["stay:1", ["block_group", "poi"]].tolist() == [EAST, False]
    assert ledger.joined["stays at a POI"] == 0.5


def test_a_home_is_a_block_group_and_its_point_is_not_in_the_graph(town):
    load_pings(town, track(*nights(HOME, 0, 1), *at(B, 2_100, 2_600)))
    assert town.people()["block_group"].to_dict() == {"ann": WEST}
    home = town.locations().query("private")
    assert home[["latitude", "longitude"]].to_numpy().ravel().tolist() == pytest.approx(ORIGIN, abs=1e-6)


def test_a_home_loses_its_point_when_the_areas_arrive_later(city):
    ledger = load_pings(city, track(*nights(HOME, 0, 1)))
    assert any("exact points" in note for note in ledger.notes)
    assert with_areas(city).people()["block_group"].to_dict() == {"ann": WEST}
    assert city.locations()["latitude"].tolist() == pytest.approx([ORIGIN[0]], abs=1e-6)


def test_nights_are_local_although_the_pings_are_in_utc(new_city):
    city, start = with_areas(new_city("America/Los_Angeles")), pd.Timestamp("2024-01-08", tz="America/Los_Angeles")
    days = [ping for day in (0, 1440) for ping in [*at(A, day + 840, day + 960), *at(B, day + 1380, day + 1410)]]
    load_pings(city, track(*days, start=start))
    assert city.people()["block_group"].to_dict() == {"ann": EAST}


def test_people_without_enough_nights_in_one_area_have_no_home(town):
    people = {"by day": at(A, 600, 700), "once": nights(B, 0), "torn": [*nights(A, 0, 1), *nights(B, 2, 3)]}
    people |= {"outside": [*nights(C, 0, 1, 2), *nights(A, 3, 4)], "settled": nights(B, 0, 1)}
    load_pings(town, pd.concat([track(*pings, user=user) for user, pings in people.items()]))
    assert town.people()["block_group"].dropna().to_dict() == {"settled": EAST}


def test_one_stray_ping_does_not_split_a_visit(town):
    pings = track(*at((-10, 0), 600, 630), (635, (-98, 0)), *at((10, 0), 640, 670))
    assert len(find_stays(pings)) == 2
    load_pings(town, pings)
    assert visits(town) == [("ann", "stay:1", 600, 670)]


LIFE = track(*at(B, 600, 900), *nights(HOME, 0, 1), *at(B, 3_500, 3_800), *nights(HOME, 2), *at(C, 5_000, 5_100))


@pytest.mark.parametrize(
    "pieces",
    [[(0, 10), (10, None)], [(37, None), (0, 37)], [(0, 50), (20, 70), (5, None)], [(0, None), (12, 40)]],
    ids=["abutting", "earlier month second", "overlapping", "contained"],
)
def test_pings_loaded_in_pieces_give_the_visits_of_one_load(town, pieces):
    known = pd.Index([])
    for first, stop in pieces:
        load_pings(town, LIFE[first:stop])
        assert known.isin(known := town.locations().index).all()
    _, places, *times = zip(*visits(town), strict=True)
    assert times == [(600, 1_380, 2_820, 3_500, 4_260, 5_000), (900, 1_740, 3_180, 3_800, 4_620, 5_100)]
    assert pd.factorize(np.array(places))[0].tolist() == [0, 1, 1, 0, 1, 2]
    assert len(known) == 3
    assert town.people()["block_group"].to_dict() == {"ann": WEST}


def test_a_newcomer_joins_an_existing_location_and_ids_do_not_change(town):
    load_pings(town, track(*at(B, 600, 700)))
    before = town.locations()
    load_pings(town, track(*at(A, 500, 550), *at((1_030, 0), 600, 700), user="abe"))
    assert [place for _, place, *_ in visits(town)] == ["stay:2", "stay:1", "stay:1"]
    pd.testing.assert_frame_equal(town.locations().loc[["stay:1"]], before)


def test_files_are_known_as_loaded_and_loading_them_again_changes_nothing(town, tmp_path):
    LIFE.to_csv(tmp_path / "a.csv", index=False)
    files, given = ping_files([tmp_path]), {"min_stay_minutes": 10}
    load_pings(town, tmp_path, threads=1, **given)
    assert town.has_loaded("pings", files, PingParameters.of(**given))
    assert not town.has_loaded("pings", files, PingParameters.of())
    assert town.loads()[-1]["parameters"].items() >= (given | {"max_gap_minutes": 60}).items()
    before = visits(town), town.locations().to_json()
    load_pings(town, tmp_path, **given)
    assert (visits(town), town.locations().to_json()) == before


def test_one_bad_file_among_good_ones_loads_nothing(town, tmp_path):
    LIFE.to_csv(tmp_path / "a.csv", index=False)
    (tmp_path / "b.parquet").write_bytes(LIFE.to_parquet()[:-100])
    with pytest.raises(InputError, match=r"b\.parquet"):
        load_pings(town, tmp_path)
    assert town.people().empty
    assert [load["kind"] for load in town.loads()] == ["areas"]


def test_coordinates_that_fit_the_city_only_when_swapped_are_refused(city):
    city.load_places(pd.DataFrame({"id": ["louvre"], "latitude": 48.86, "longitude": 2.34}))
    with pytest.raises(InputError, match="swapped"):
        load_pings(city, track(*at(A, 0, 30), origin=(2.35, 48.85)))


def test_pings_without_a_stay_load_nobody_and_say_so(town):
    assert any("No stay" in note for note in load_pings(town, track((0, A), (10, B))).notes)
    assert town.people().empty


def test_a_city_needs_a_time_zone(new_city):
    with pytest.raises(MissingDataError, match="time zone"):
        load_pings(new_city(None), LIFE)


def test_the_sensitivity_table_shows_what_each_threshold_changes_and_writes_nothing(town):
    evenings = [ping for day in (0, 1440) for ping in at(B, day + 1_210, day + 1_300)]
    pings = track(*nights(HOME, 0, 1), *evenings, (600, C), (608, C), (700, (0, 2_000)), (710, (150, 2_000)))
    table = stay_sensitivity(
        town, pings, try_distance_m=200, try_stay_minutes=10, try_gap_minutes=15, try_night="20-22"
    )
    assert table[["parameter", "stays", "locations", "homes", "same_home"]].to_numpy().tolist() == [
        ["as given", 5, 3, 1, 1],
        ["roaming_distance_m", 6, 4, 1, 1],
        ["min_stay_minutes", 4, 2, 1, 1],
        ["max_gap_minutes", 3, 2, 0, 0],
        ["night", 5, 3, 1, 0],
    ]
    assert table["hours"][0] == pytest.approx(15 + 8 / 60)
    assert town.people().empty


def test_the_stays_of_one_file_under_two_thresholds_are_never_merged(town, tmp_path):
    for user in ("ann", "bob"):
        track(*at(A, 600, 630), user=user).to_parquet(tmp_path / f"{user}.parquet")
    load_pings(town, tmp_path / "ann.parquet")
    load_pings(town, tmp_path / "ann.parquet", min_nights=3)
    load_pings(town, tmp_path / "bob.parquet", min_stay_minutes=20)
    with pytest.raises(InputError, match=r"min_stay_minutes = 5.*Drop the city"):
        load_pings(town, tmp_path / "ann.parquet", min_stay_minutes=20)
