import pandas as pd
import pytest

from graphstore.errors import InputError


def test_rows_without_a_person_a_place_or_a_count_are_dropped_and_counted(read, write):
    found = read("visits", write("user,place,count\nann,a,3\n,a,1\nbo,NA,1\nbo,b,0\nbo,b,\n"))
    assert found.rows[["user", "place", "count"]].to_numpy().tolist() == [["ann", "a", 3]]
    assert found.ledger.dropped == {"no user": 1, "no place": 1, "a count of none": 2}
    assert list(found.places.index) == ["a"]


@pytest.mark.parametrize(
    ("cells", "message"),
    [("1.5,,", "whole number"), ("-1,,", "from 0"), ("3,2020-01-01,", "beside a time"), ("1,,-5", "in minutes")],
)
def test_impossible_counts_and_durations_are_refused(read, write, cells, message):
    with pytest.raises(InputError, match=f"row 2.*{message}"):
        read("visits", write(f"user,place,count,time,duration\nann,a,{cells}\n"))


def test_a_field_can_be_passed_over(read, write):
    path = write("user,place,count,time\nann,a,3,2020-01-01\n")
    assert read("visits", path, column={"time": ""}).rows["count"].tolist() == [3]


def test_a_place_described_in_two_ways_does_not_depend_on_order_or_repeats(read):
    rows = pd.DataFrame(
        {"user": "ann", "place": "a", "category": ["Pub", None, "Bar"], "lat": [2, 1, 1], "lon": [1, 3, 2]}
    )
    for order in ([0, 1, 2], [2, 1, 0, 0, 0]):
        place = read("visits", rows.iloc[order]).places.loc["a"]
        assert place[["category", "latitude", "longitude"]].tolist() == ["Bar", 1, 2]


def test_a_person_with_two_homes_is_refused(read, write):
    with pytest.raises(InputError, match="ann has two values of 'home'"):
        read("people", write("user,home\nann,a\nann,\nann,b\n"))


def test_new_yorks_check_ins_are_read_whole(read, shared):
    found = read("visits", shared / "data/nyc/checkins.csv.gz", column={"place": "venue_index"})
    assert (len(found.rows), found.rows["user"].nunique(), len(found.places)) == (147_938, 1_083, 5_135)
    assert len(found.rows.drop_duplicates()) == 147_480
