import re

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from analytics import find_stays, write_stays
from graphstore.errors import InputError, MissingDataError
from tests.traces.trips import START, A, B, at, crowd, degrees, spans, track

ZONE = "America/New_York"
DAY = track(*at(A, 0, 30), *at(B, 50, 80))
SPANS = [(0, 30), (50, 80)]
SECONDS = DAY["time"].dt.as_unit("s").astype("int64")
PLT_HEAD = "Geolife trajectory\nWGS 84\nAltitude is in Feet\nReserved 3\n0,2,255,My Track,0,0,2,8421376\n0\n"


def write(pings, path):
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.suffix == ".gpx":
        rows = (f'<trkpt lat="{y}" lon="{x}"><time>{t:%FT%TZ}</time></trkpt>' for _, t, y, x in pings.to_numpy())
        path.write_text(
            f'<gpx xmlns="http://www.topografix.com/GPX/1/1"><trk><trkseg>{"".join(rows)}</trkseg></trk></gpx>'
        )
    elif path.suffix == ".plt":
        path.write_text(PLT_HEAD + "".join(f"{y},{x},0,492,45383.1,{t:%F,%T}\n" for _, t, y, x in pings.to_numpy()))
    elif path.suffix == ".parquet":
        pings.to_parquet(path, index=False)
    else:
        pings.to_csv(path, index=False)
    return path


@pytest.mark.parametrize("name", ["ann.csv", "ann.csv.gz", "ann.parquet", "ann.gpx", "ann/Trajectory/1.plt"])
def test_every_format_gives_the_same_stays(tmp_path, name):
    write(DAY, tmp_path / name)
    pd.testing.assert_frame_equal(find_stays(tmp_path), find_stays(DAY))


@pytest.mark.parametrize("name", ["a.csv.gz", "a.parquet", "a.gpx", "a.plt", "a.csv"])
def test_a_truncated_file_is_named_and_nothing_is_written(tmp_path, name):
    write(DAY, tmp_path / "in" / "whole.csv")
    path = write(DAY, tmp_path / "in" / name)
    path.write_bytes(path.read_bytes()[:-25])
    with pytest.raises(InputError, match=name):
        write_stays(tmp_path / "in", out=tmp_path / "stays.parquet")
    assert [path.name for path in tmp_path.iterdir()] == ["in"]


def test_a_parquet_file_that_is_damaged_inside_is_named(tmp_path):
    path = write(crowd(), tmp_path / "a.parquet")
    path.write_bytes(b"PAR1" + bytes(500) + path.read_bytes()[504:])
    with pytest.raises(InputError, match=r"a\.parquet: it cannot be read"):
        find_stays(path)


@pytest.mark.parametrize(
    "headers",
    [
        ("uid", "datetime", "lat", "lng"),
        ("user_id", "tracked_at", "latitude", "longitude"),
        ("caid", "utc_timestamp", "latitude", "longitude"),
        ("cuebiq_id", "event_timestamp", "lat", "lng"),
        ("Advertiser ID", "LOCATION_AT", "Latitude", "Longitude"),
    ],
)
def test_the_usual_headers_are_recognised(headers):
    assert spans(find_stays(DAY.set_axis(headers, axis=1))) == SPANS


def test_trackintels_geometry_column_gives_the_position(tmp_path):
    points = [f"POINT ({x} {y})" for y, x in DAY[["latitude", "longitude"]].to_numpy()]
    path = write(pd.DataFrame({"user_id": "ann", "tracked_at": DAY["time"], "geom": points}), tmp_path / "a.csv")
    pd.testing.assert_frame_equal(find_stays(path), find_stays(DAY))


def test_other_headers_are_named_by_the_user():
    pings = DAY.rename(columns={"user": "who"})
    assert spans(find_stays(pings, column={"user": "who"})) == SPANS
    with pytest.raises(InputError, match="--column user=HEADER"):
        find_stays(pings)


def test_the_person_comes_from_the_file_the_folder_or_a_partition(tmp_path):
    nameless = DAY.drop(columns="user")
    write(nameless, tmp_path / "in" / "007" / "j.doe.csv.gz")
    assert set(find_stays(tmp_path / "in", user_from="file")["user"]) == {"j.doe"}
    assert set(find_stays(tmp_path / "in", user_from="folder")["user"]) == {"007"}
    write(nameless, tmp_path / "parts" / "user_id=007" / "0.parquet")
    assert set(find_stays(tmp_path / "parts")["user"]) == {"007"}


def test_geolifes_folders_are_people_and_its_labels_are_passed_over(tmp_path):
    for person in ("000", "010"):
        write(DAY[:2], tmp_path / person / "Trajectory" / "1.plt")
        write(DAY[2:], tmp_path / person / "Trajectory" / "2.plt")
    (tmp_path / "010" / "labels.txt").write_text("Start Time\tEnd Time\tTransportation Mode\n")
    stays = find_stays(tmp_path)
    assert stays["user"].tolist() == ["000", "000", "010", "010"]
    assert spans(stays) == 2 * SPANS


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_ids_are_exact_text(tmp_path, name):
    ids = ["007", "1234567890123456788", "1234567890123456789", "7", "a'); DROP TABLE cells; --"]
    path = write(pd.concat([DAY.assign(user=user) for user in ids]), tmp_path / name)
    assert find_stays(path)["user"].unique().tolist() == ids


def test_one_person_may_be_a_number_in_one_file_and_text_in_another(tmp_path):
    write(DAY[:2].assign(user=7), tmp_path / "a.parquet")
    write(DAY[2:3].assign(user=7.0), tmp_path / "b.parquet")
    write(DAY[3:].assign(user=["7", "7.0", " 7", "7", "7"]), tmp_path / "c.csv")
    assert spans(find_stays(tmp_path)) == SPANS


TIMES = {
    "offset": DAY["time"].dt.tz_convert("Asia/Kolkata").map(pd.Timestamp.isoformat),
    "local text": DAY["time"].dt.tz_convert(ZONE).dt.strftime("%F %T"),
    "local": DAY["time"].dt.tz_convert(ZONE).dt.tz_localize(None),
    "nanoseconds": DAY["time"].dt.as_unit("ns"),
    "unix": SECONDS,
    "unix milliseconds": 1000 * SECONDS + 250,
    "twitter": DAY["time"].dt.strftime("%a %b %d %H:%M:%S +0000 %Y"),
}


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
@pytest.mark.parametrize("form", TIMES)
def test_every_form_of_time_gives_the_same_instants(tmp_path, form, name):
    stays = find_stays(write(DAY.assign(time=TIMES[form]), tmp_path / name), timezone=ZONE)
    assert spans(stays) == SPANS
    assert any(ZONE in note for note in stays.attrs["ledger"]["notes"]) == form.startswith("local")


def test_times_without_a_zone_need_one():
    with pytest.raises(MissingDataError, match="--timezone"):
        find_stays(DAY.assign(time=TIMES["local"]))


def test_dates_that_can_be_read_in_two_ways_need_a_format():
    pings = DAY.assign(time=TIMES["local"].dt.strftime("%d/%m/%Y %H:%M"))
    with pytest.raises(InputError, match="--time-format"):
        find_stays(pings, timezone=ZONE)
    assert spans(find_stays(pings, timezone=ZONE, time_format="%d/%m/%Y %H:%M")) == SPANS


@pytest.mark.parametrize("form", ["zoned", "local", "local text"])
@pytest.mark.parametrize(("start", "pings", "hours"), [("2023-11-05 00:00", 8, 3.5), ("2024-03-10 01:30", 5, 2)])
def test_a_change_of_the_clock_neither_loses_pings_nor_adds_time(form, start, pings, hours):
    time = pd.date_range(start, periods=pings, freq="30min", tz=ZONE)
    time = {"zoned": time, "local": time.tz_localize(None), "local text": time.strftime("%F %T")}[form]
    stays = find_stays(DAY[:1].merge(pd.Series(time, name="at"), "cross"), timezone=ZONE, column={"time": "at"})
    assert stays[["pings", "duration"]].to_numpy().tolist() == [[pings, 60 * hours]]


def test_swapped_coordinates_and_metres_are_refused_with_the_row(tmp_path):
    swapped = DAY.rename(columns={"latitude": "longitude", "longitude": "latitude"})
    for pings in (swapped, DAY.assign(latitude=4_505_000.0, longitude=584_000.0)):
        with pytest.raises(InputError, match=r"a\.csv, row 2.*not metres.*swapped"):
            find_stays(write(pings, tmp_path / "a.csv"))


@pytest.mark.parametrize(("field", "cell"), [("latitude", "#VALUE!"), ("time", "45383.1"), ("user", "1.23E+18")])
@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_a_bad_cell_is_refused_with_its_row_while_later_rows_still_stream(tmp_path, name, field, cell):
    pings = crowd().astype("str")
    pings.loc[150, field] = cell
    with pytest.raises(InputError, match=rf"{name}, row 15[12]: '{re.escape(cell)}' in column '{field}'"):
        find_stays(write(pings, tmp_path / name), part_size=100)


def test_a_file_with_no_usable_ping_is_refused(tmp_path):
    for pings in (DAY[:0], DAY.assign(latitude=0.0, longitude=0.0)):
        for source in (pings, write(pings, tmp_path / "a.csv"), write(pings, tmp_path / "a.parquet")):
            with pytest.raises(InputError, match="no row can be used"):
                find_stays(source)


def test_parquet_with_row_groups_blank_ids_and_narrow_types_is_read(tmp_path):
    pings = pd.concat([DAY, DAY[:2].assign(user=None), DAY[:1].assign(user="")]).astype({"latitude": "float32"})
    for user in ("str", "category"):
        pq.write_table(pa.Table.from_pandas(pings.astype({"user": user})), tmp_path / "a.parquet", row_group_size=3)
        stays = find_stays(tmp_path / "a.parquet")
        assert spans(stays) == SPANS
        assert stays.attrs["ledger"]["dropped"] == {"no user": 3}


def test_the_written_stays_are_the_found_ones_and_no_file_is_overwritten(tmp_path):
    out = tmp_path / "stays.parquet"
    assert write_stays(DAY, out=out, timezone=ZONE).counts["stays"] == 2
    written = pd.read_parquet(out)
    assert written.loc[0, ["start", "duration", "pings"]].tolist() == [START, 30, 4]
    assert written.loc[1, ["latitude", "longitude"]].tolist() == pytest.approx(degrees(*B))
    with pytest.raises(InputError, match="exists already"):
        write_stays(DAY, out=out)
