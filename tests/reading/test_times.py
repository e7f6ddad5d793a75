import pandas as pd
import pytest

from graphstore.errors import InputError, MissingDataError
from graphstore.ledger import Ledger
from graphstore.reading.options import ReadOptions
from graphstore.reading.visits import read_visits

INSTANT = 1333476009
LOCAL_NOTE = "Times without a zone were read as America/Los_Angeles time."


def visits(read, times, **options):
    return read("visits", pd.DataFrame({"user": "ann", "place": "a", "time": times}), **options)


ZONED = [
    "2012-04-03T18:00:09Z",
    "2012-04-03T14:00:09.750-04:00",
    "2012-04-03 18:00:09 UTC",
    "2012-04-03 13:00:09 -0500",
    "Tue Apr 03 18:00:09 +0000 2012",
    "1333476009",
    "1333476009000",
    "1333476009.5",
]
LOCAL = ["2012-04-03 11:00:09", "2012/04/03 11:00:09", "2012-04-03 11:00:09 AM", "3 Apr 2012 11:00:09"]


@pytest.mark.parametrize(
    "times",
    [
        ZONED,
        pd.to_datetime([INSTANT * 10**9], utc=True),
        [INSTANT],
        [INSTANT * 1e3],
        [INSTANT * 10**9],
        [pd.Timestamp(INSTANT, unit="s", tz="Asia/Tokyo")],
    ],
)
def test_every_spelling_of_an_instant_gives_that_instant(read, times):
    found = visits(read, times)
    assert found.rows["start"].tolist() == [INSTANT] * len(times)
    assert LOCAL_NOTE not in found.ledger.notes


@pytest.mark.parametrize("times", [LOCAL, [pd.Timestamp(LOCAL[0])], [*ZONED, "2012-04-03 13:00:09 EST", *LOCAL]])
def test_times_without_a_zone_are_read_in_the_citys_and_the_ledger_says_so(read, times):
    found = visits(read, times)
    assert found.rows["start"].tolist() == [INSTANT] * len(times)
    assert LOCAL_NOTE in found.ledger.notes


@pytest.mark.parametrize(
    "times",
    [
        ["04/03/2012 11:00:09", "04/13/2012 11:00"],
        ["03.04.2012 11:00:09", "13.04.2012 11:00"],
        ["4/3/12 11:00:09 AM", "4/13/12 11:00 AM"],
    ],
)
def test_one_day_above_twelve_settles_the_order(read, times):
    assert visits(read, times).rows["start"].tolist() == [INSTANT, INSTANT + 10 * 86400 - 9]


def test_dates_with_no_day_above_twelve_need_a_format(read):
    with pytest.raises(InputError, match=r"day or the month.*--time-format"):
        visits(read, ["03/04/2020", "04/03/2020"])
    assert visits(read, ["03/04/2012 11:00"], time_format="%d/%m/%Y %H:%M").rows["start"].tolist() == [INSTANT - 9]
    with pytest.raises(InputError, match="day or the month"):
        read("panel", pd.DataFrame({"id": ["060371234001"], "devices": 1, "date_range_start": "03/04/2020"}))


@pytest.mark.parametrize(
    "time", ["soon", "2020-02-30", "20200304", "20200304120000", "43894.5", "1.33348E+09", "18:00"]
)
def test_what_is_not_a_time_is_refused_with_its_row(read, time):
    with pytest.raises(InputError, match=r"row 2: .* is not a time"):
        visits(read, ["2020-03-04", time])


def test_parquet_in_nanoseconds_keeps_its_zone(read, tmp_path):
    rows = pd.DataFrame({"user": "ann", "place": "a", "time": pd.to_datetime([INSTANT * 10**9], utc=True)})
    rows.to_parquet(tmp_path / "a.parquet")
    found = read("visits", tmp_path / "a.parquet")
    assert (found.rows["start"].tolist(), found.ledger.notes) == ([INSTANT], [])


def test_a_databases_date_for_never_is_no_time(read):
    with pytest.raises(InputError, match=r"row 1: '9999.* is not a time"):
        visits(read, [pd.Timestamp("9999-12-31")])


def test_times_without_a_zone_need_the_citys():
    rows = pd.DataFrame({"user": "ann", "place": "a", "time": LOCAL})
    with pytest.raises(MissingDataError, match="--timezone"):
        read_visits([rows], ReadOptions(), Ledger("visits"), None)


def test_a_format_that_is_none_is_refused(read):
    with pytest.raises(InputError, match="not a time format"):
        visits(read, ["2020"], time_format="%Q")


def test_clock_changes_keep_true_intervals(read):
    autumn = pd.date_range("2020-11-01 07:00Z", periods=8, freq="30min").tz_convert("America/Los_Angeles")
    assert visits(read, autumn.astype("str")).rows["start"].diff()[1:].tolist() == [1800] * 7
    assert visits(read, ["2020-03-08 01:30", "2020-03-08 04:30"]).rows["start"].diff()[1] == 2 * 3600
