import pandas as pd
import pytest

from analytics import find_stays
from graphstore.errors import InputError
from tests.traces.trips import A, at, spans, track

FAR = (50_000, 0)


def test_each_faulty_ping_is_dropped_and_counted_under_one_reason():
    good = track(*at(A, 0, 300, 1)).assign(accuracy=10.0)
    odd = good.assign(time=good["time"] + pd.Timedelta(seconds=30))
    faulty = [
        good[:7],
        odd[10:15].assign(latitude=0.0, longitude=0.0),
        odd[20:23].assign(accuracy=5_000.0, latitude=40.72),
        track((30.5, FAR)),
        odd[40:42].assign(user=None),
        odd[50:51].assign(latitude=None).astype({"latitude": float}),
        odd[60:61].assign(time=odd["time"].where(odd.index < 0)),
        odd[70:71].assign(latitude=91.0),
    ]
    stays = find_stays(pd.concat([good, *faulty]))
    assert stays["pings"].tolist() == [len(good)]
    assert stays.attrs["ledger"]["rows_read"] == len(good) + sum(map(len, faulty))
    assert stays.attrs["ledger"]["dropped"] == {
        "repeated": 7,
        "at (0, 0)": 5,
        "poor accuracy": 3,
        "impossible jump": 1,
        "no user": 2,
        "no coordinates": 1,
        "no time": 1,
        "coordinates out of range": 1,
    }


@pytest.mark.parametrize("minutes", [[-1], [31], [10.5], [10.2, 10.4, 10.6]])
def test_a_jump_is_dropped_wherever_it_lies(minutes):
    stays = find_stays(track(*at(A, 0, 30, 1), *((minute, FAR) for minute in minutes)))
    assert spans(stays) == [(0, 30)]
    assert stays.attrs["ledger"]["dropped"] == {"impossible jump": len(minutes)}


def test_the_pings_after_a_flight_are_kept():
    stays = find_stays(track(*at(A, 0, 30), *at((800_000, 0), 90, 120)))
    assert spans(stays) == [(0, 30), (90, 120)]
    assert stays.attrs["ledger"]["dropped"] == {}


def test_people_with_too_few_pings_are_left_out_and_counted():
    pings = pd.concat([track(*at(A, 0, 30)), track(*at(A, 0, 90), user="bob")])
    stays = find_stays(pings, min_pings=5)
    assert stays["user"].tolist() == ["bob"]
    assert stays.attrs["ledger"]["dropped"] == {"of a person with fewer than 5 pings": 4}
    with pytest.raises(InputError, match="fewer than 50 pings"):
        find_stays(pings, min_pings=50)


def test_the_callers_frame_is_left_as_it_was():
    pings = track(*at(A, 0, 30), (5, FAR), (10, A))[::-1].assign(time=lambda p: p["time"].dt.tz_localize(None))
    before = pings.copy(deep=True)
    find_stays(pings, timezone="Europe/Paris")
    pd.testing.assert_frame_equal(pings, before)
