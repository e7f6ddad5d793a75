import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.lifestyles.activity import most_visited, tally_activity
from analytics.lifestyles.parameters import LifestyleParameters

CATEGORY = pd.Series({"bar": "Bar", "gym": "Gym", "home": None, "pub": "Bar", "zoo": "Zoo"})
MONDAY = "2024-01-01 10:00"


def tally(rows, **parameters):
    visits = pd.DataFrame(rows, columns=["user", "place", "time", "duration", "count"]).astype({"duration": float})
    visits = visits.astype({"user": "category", "place": pd.CategoricalDtype(CATEGORY.index)})
    p = LifestyleParameters.of(**{"min_visits": 1, "min_categories": 1} | parameters)
    return tally_activity(visits, CATEGORY, pd.DatetimeIndex(visits["time"]), np.ones(len(visits), dtype=bool), p)


def test_a_vector_holds_shares_by_category_by_time_of_day_and_by_part_of_the_week():
    activity = tally(
        [
            ("a", "bar", "2024-01-06 02:00", 30, 1),
            ("a", "pub", "2024-01-05 18:00", 30, 1),
            ("a", "pub", "2024-01-05 17:59", 30, 1),
            ("a", "gym", "2024-01-01 05:00", 30, 1),
        ]
    )
    vector = activity.vectors(pd.Index(["Gym", "Spa", "Bar"]), np.array([0]), times=True).toarray()[0]
    assert vector.tolist() == [0.25, 0, 0.75, 0.25, 0.25, 0.5, 0.75, 0.25]


@given(st.datetimes(pd.Timestamp("1950"), pd.Timestamp("2100")))
def test_any_instant_falls_in_the_slots_that_the_calendar_gives(time):
    morning, afternoon, weekend = 5 <= time.hour < 12, 12 <= time.hour < 18, time.weekday() >= 5
    expected = [morning, afternoon, not (morning or afternoon), not weekend, weekend]
    assert tally([("a", "bar", time, 30, 1)]).by_time[0].tolist() == expected


def test_the_ledger_accounts_for_every_visit_and_person():
    activity = tally(
        [
            *(("kept", place, MONDAY, minutes, 1) for place, minutes in [("bar", 5), ("gym", 240), ("zoo", None)]),
            *(("few", place, MONDAY, minutes, 1) for place, minutes in [("bar", 4.9), ("gym", 241), ("zoo", 9)]),
            ("narrow", "bar", None, None, 7),
            ("narrow", "home", None, None, 3),
        ],
        min_visits=3,
        min_categories=2,
    )
    assert activity.eligible.tolist() == [False, True, False]
    assert activity.visits.tolist() == [1, 3, 7]
    assert activity.timed.tolist() == [True, True, False]
    assert activity.people_left_out == {"fewer than 3 visits": 1, "fewer than 2 categories": 1}
    assert activity.visits_left_out == {
        "not at a point of interest": 3,
        "shorter than 5 minutes": 1,
        "longer than 240 minutes": 1,
    }
    assert activity.minutes.sum(axis=1) == pytest.approx([9, 246, 7])


def test_the_top_categories_are_those_of_the_eligible_people_of_all_cities():
    first = tally([("a", "gym", None, None, 5), ("a", "zoo", None, None, 4), ("b", "bar", None, None, 4)], min_visits=5)
    second = tally([("a", "zoo", None, None, 2)])
    assert most_visited([first, second], 5).tolist() == ["Zoo", "Gym"]
    narrowed = second.within(pd.Index(["Gym"]))
    assert not narrowed.eligible.any()
    assert narrowed.people_left_out == {"no visit to a category of the model": 1}
