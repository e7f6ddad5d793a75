"""The two rules against slow, obvious versions, and the cases that other tools got wrong."""

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from pyproj import Geod

from analytics import find_stays
from analytics.traces.kernels.geometry import keep_hull
from tests.traces.trips import START, A, B, at, degrees, spans, track

SPHERE = Geod(a=6_371_008.8, f=0)
NO_CLEANING = {"max_speed_kmh": 1e6}


def obvious_stays(pings, distance_m, minutes, gap_minutes, area_m2):
    """Project Lachesis as published, with every pairwise distance, and a gap and an area beside the diameter."""
    time = (pings["time"] - START).dt.total_seconds().to_numpy()
    latitude, longitude = pings["latitude"].to_numpy(), pings["longitude"].to_numpy()
    a, b = np.indices((len(time), len(time)))
    bearing, _, apart = SPHERE.inv(longitude[a], latitude[a], longitude[b], latitude[b])

    def hull(first, stop):
        angle, reach = np.radians(bearing[first, first:stop]), apart[first, first:stop]
        return shapely.multipoints(np.column_stack([reach * np.sin(angle), reach * np.cos(angle)])).convex_hull

    def holds(first, stop):
        close = apart[first:stop, first:stop].max() <= distance_m
        unbroken = (np.diff(time[first:stop]) <= 60 * gap_minutes).all()
        return close and unbroken and (area_m2 is None or hull(first, stop).area <= area_m2)

    found, first = [], 0
    while first < len(time):
        stop = first + 1
        while stop < len(time) and holds(first, stop + 1):
            stop += 1
        if time[stop - 1] - time[first] < 60 * minutes:
            first += 1
            continue
        centre = latitude[first:stop].mean()
        if area_m2:
            middle = hull(first, stop).centroid
            centre = degrees(middle.x, middle.y, (latitude[first], longitude[first]))[0]
        found.append((time[first] / 60, time[stop - 1] / 60, stop - first, centre))
        first = stop
    return found


@st.composite
def wanderers(draw):
    """People who drift, jitter, jump and fall silent, on scales around the thresholds."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    size = draw(st.integers(2, 220))
    drift, noise = draw(st.sampled_from([0, 2, 10, 40])), draw(st.sampled_from([1, 12, 20, 35]))
    steps = rng.normal(0, drift, (size, 2)) + 150 * (rng.random((size, 1)) < draw(st.sampled_from([0, 0.05])))
    pace = draw(st.sampled_from([5, 60, 400]))
    seconds = np.cumsum(rng.integers(1, 2 * pace, size) + 3_500 * (rng.random(size) < 0.01))
    origin = draw(st.sampled_from([(40.7, -74.0), (-33.9, 151.2), (60.0, 179.9995), (0.001, 32.6)]))
    spots = np.cumsum(steps, axis=0) + rng.normal(0, noise, (size, 2))
    return track(*zip(seconds / 60, spots, strict=True), origin=origin)


@pytest.mark.parametrize("areas", [st.none(), st.sampled_from([300, 2_000, 5_000])], ids=["diameter", "hull"])
@settings(max_examples=30)
@given(pings=wanderers(), minutes=st.sampled_from([1, 5, 20]), gap=st.sampled_from([10, 60]), data=st.data())
def test_the_rule_finds_what_the_obvious_version_finds(areas, pings, minutes, gap, data):
    area = data.draw(areas)
    rule = {"rule": "hull", "max_hull_area_m2": area} if area else {}
    stays = find_stays(pings, min_stay_minutes=minutes, max_gap_minutes=gap, **rule, **NO_CLEANING)
    found = [(*span, n, y) for span, n, y in zip(spans(stays), stays["pings"], stays["latitude"], strict=True)]
    # A plane and a sphere differ by millimetres, so a pair that close to 100 m may go either way.
    expected = (obvious_stays(pings, limit, minutes, gap, area) for limit in (100, 99.997, 100.003))
    assert any(len(e) == len(found) and np.allclose(e, found, rtol=0, atol=1e-7) for e in expected)


@given(st.lists(st.tuples(st.integers(-4, 4), st.integers(-4, 4)), min_size=1, max_size=30))
def test_the_hull_is_shapelys_also_for_repeated_and_collinear_points(points):
    ours = np.array([complex(*point) for point in points])
    corners = ours[: keep_hull(ours)]
    assert shapely.multipoints(np.c_[corners.real, corners.imag]).convex_hull.equals(
        shapely.multipoints(points).convex_hull
    )


CASES = {
    "one spot in 2007 and again in 2011": (
        [*at(A, 0, 10), *at(A, 2_000_000, 2_000_010)],
        [(0, 10), (2_000_000, 2_000_010)],
    ),
    "a stay does not last until the next ping": ([(165, A), (179, A), (225, B)], [(165, 179)]),
    "two pings 1 km apart": ([(0, A), (10, B)], []),
    "a minute at A and then B": ([(0, A), (1, A), (10, B)], []),
    "six minutes at A and B much later": ([*at(A, 0, 6, 2), (23, B)], [(0, 6)]),
    "the data ends": (at(A, 0, 30), [(0, 30)]),
    "the second stay starts at the first B": ([*at(A, 0, 10, 5), *at(B, 15, 25, 5)], [(0, 10), (15, 25)]),
    "one ping": ([(0, A)], []),
    "exactly the shortest stay and the longest gap": ([(0, A), (5, A), (100, B), (160, B)], [(0, 5), (100, 160)]),
    "near the first ping but not near each other": ([(0, A), (2, (70, 0)), (4, (-70, 0)), (6, (70, 0))], []),
}


@pytest.mark.parametrize("rule", ["diameter", "hull"])
@pytest.mark.parametrize("case", CASES)
def test_a_stay_runs_from_its_first_ping_to_its_last(case, rule):
    pings, expected = CASES[case]
    assert spans(find_stays(track(*pings), rule=rule)) == expected


@pytest.mark.parametrize("origin", [(60.0, 10.0), (60.0, 179.9995), (-17.0, 179.9997)])
def test_east_to_west_is_measured_in_metres_also_across_longitude_180(origin):
    stays = find_stays(track((0, A), (10, (83, 0)), origin=origin))
    assert stays["longitude"].tolist() == pytest.approx([degrees(41.5, 0, origin)[1]], abs=1e-7)
    assert find_stays(track((0, A), (10, (103, 0)), origin=origin)).empty


def test_a_straight_road_is_no_stay_although_it_has_no_area():
    assert find_stays(track(*((minute, (30 * minute, 0)) for minute in range(60))), rule="hull").empty


def test_the_hull_rule_gives_the_centroid_and_the_diameter_rule_the_mean():
    pings = track(*at(A, 0, 8, 1), (9, (0, 60)), (10, (60, 0)))
    found = [find_stays(pings, rule=rule)["latitude"].item() for rule in ("hull", "diameter")]
    assert found == pytest.approx([degrees(0, 20)[0], degrees(0, 60 / 11)[0]], abs=1e-9)


@pytest.mark.parametrize("rule", ["diameter", "hull"])
def test_a_week_of_one_second_pings_at_one_spot_is_one_stay(rule):
    """All pairs would be 2e11 distances, which the tests' time limit does not allow."""
    rng, size = np.random.default_rng(0), 7 * 86_400
    spots = 49.9 * np.sqrt(rng.random(size)) * np.exp(2j * np.pi * rng.random(size))
    latitude, longitude = degrees(spots.real, spots.imag)
    time = pd.date_range(START, periods=size, freq="s")
    pings = pd.DataFrame({"user": 1, "time": time, "latitude": latitude, "longitude": longitude})
    assert find_stays(pings, rule=rule, max_hull_area_m2=7_850)["pings"].tolist() == [size]
