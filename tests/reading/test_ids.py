import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstore.errors import InputError
from graphstore.reading.geoids import repair

NONE = pd.Index([], dtype="str")
SPOILT = ["60371234001", "060371234002", "421010353011.0"]
WHOLE = ["060371234001", "060371234002", "421010353011"]


@pytest.mark.parametrize("ids", [SPOILT, list(map(float, SPOILT)), [f"1500000US{id}" for id in WHOLE]])
def test_block_group_ids_are_repaired_by_every_reader(read, ids):
    assert list(read("areas", pd.DataFrame({"geoid": ids})).rows.index) == WHOLE
    assert list(read("people", pd.DataFrame({"user": [1, 2, 3], "home": ids})).rows["home"]) == WHOLE
    assert list(read("panel", pd.DataFrame({"id": ids, "devices": 1})).rows.index.unique("id")) == WHOLE
    flows = read("patterns", pd.DataFrame({"cbg": ids, "poi": "a", "visits": 1})).rows
    assert list(flows.index.unique("block_group")) == WHOLE


def test_a_key_in_vendor_json_gets_its_zero_back(read):
    row = {"placekey": "a", "raw_visit_counts": 4, "raw_visitor_counts": 4}
    flows = read("patterns", pd.DataFrame([row | {"visitor_home_cbgs": json.dumps({"60371234001": 4})}])).rows
    assert list(flows.index.unique("block_group")) == ["060371234001"]


@pytest.mark.parametrize(
    ("ids", "known", "block_groups", "tracts"),
    [
        (["60371234001"], {}, ["060371234001"], []),
        (["42101035301"], {}, [], ["42101035301"]),
        (["6037123400"], {}, [], ["06037123400"]),
        (["10010201001"], {"block_groups": ["010010201002"]}, ["010010201001"], []),
        (["10010201001"], {"block_groups": ["100010401001"]}, [], ["10010201001"]),
        (["10010201001"], {"tracts": ["10010201001"]}, [], ["10010201001"]),
        (["10010201001", "421010353011"], {}, ["010010201001", "421010353011"], []),
        (["1400000US10010201001"], {}, [], ["10010201001"]),
    ],
)
def test_eleven_digits_are_settled_by_the_state_and_the_known_areas(read, ids, known, block_groups, tracts):
    areas = read("areas", pd.DataFrame({"id": ids}), **known)
    assert (list(areas.rows.index), list(areas.tracts.index)) == (block_groups, tracts)
    people = read("people", pd.DataFrame({"user": range(len(ids)), "home": ids}), **known)
    assert list(people.rows["home"]) == block_groups + tracts


def test_eleven_digits_that_nothing_settles_get_a_message(read):
    doubtful = pd.DataFrame({"user": [1], "geoid": ["10010201001"]})
    for kind in ("areas", "people"):
        with pytest.raises(InputError, match="could be tracts, or block groups that lost their leading zero"):
            read(kind, doubtful)
    assert list(read("areas", doubtful, column={"tract": "geoid"}).tracts.index) == ["10010201001"]


@pytest.mark.parametrize(
    ("kind", "header", "row"),
    [
        ("areas", "geoid,population", "2.71E+11,5"),
        ("areas", "geoid,population", "271000000000,5"),
        ("people", "user,home", "ann,2.71E+11"),
        ("panel", "id,devices", "2.71E+11,5"),
        ("patterns", "cbg,poi,visits", "2.71E+11,a,5"),
        ("places", "id,name", "1.23457E+18,a"),
        ("visits", "user;place", "1,23457E+18;a"),
    ],
)
def test_an_id_that_a_spreadsheet_rounded_is_never_guessed(read, write, kind, header, row):
    with pytest.raises(InputError, match="spreadsheet"):
        read(kind, write(f"{header}\n{row}\n"))


def test_a_long_id_in_a_float_is_refused(read):
    with pytest.raises(InputError, match="lost digits"):
        read("people", pd.DataFrame({"user": [1234567890123456789, None]}))


@pytest.mark.parametrize(("kind", "field"), [("places", "id"), ("people", "user"), ("areas", "id")])
def test_ids_are_distinct_and_exact(read, write, kind, field):
    ids = ["007", "1234567890123456788", "1234567890123456789", "1e5", "7"]
    assert list(read(kind, write("\n".join([field, *ids]))).rows.index) == ids
    assert list(read(kind, pd.DataFrame({field: [int(ids[1]), int(ids[2])]})).rows.index) == ids[1:3]


def test_ids_in_visits_and_patterns_are_distinct_and_exact(read, write):
    ids = ["007", "1234567890123456789", "7"]
    visits = read("visits", write("user,place\n" + "".join(f"{id},{id}\n" for id in ids))).rows
    assert list(visits["user"]) == list(visits["place"]) == ids
    patterns = read("patterns", write("cbg,poi,visits\n" + "".join(f"{WHOLE[0]},{id},1\n" for id in ids)))
    assert list(patterns.places.index) == ids


def test_a_naics_code_loses_its_decimal_point(read, write):
    row = {"poi": "a", "user": "ann", "cbg": WHOLE[0], "visits": 1}
    for naics in ("813110.0", 813110.0):
        table = pd.DataFrame([row | {"naics_code": naics}])
        found = read("places", table).rows, read("visits", table).places, read("patterns", table).places
        assert [places.at["a", "naics"] for places in found] == ["813110"] * 3


def test_an_id_of_another_form_among_block_groups_is_refused(read):
    with pytest.raises(InputError, match="'Total' is not the id"):
        read("areas", pd.DataFrame({"id": [*WHOLE, "Total"]}))


ID_LIKE = st.text("0123456789.,E+-US '=\"x٣", max_size=22) | st.integers(10**9, 10**13).map(str)


@given(st.lists(ID_LIKE, min_size=1, max_size=5))
def test_any_area_id_is_read_or_refused_and_gains_no_digit_but_a_leading_zero(read, ids):
    try:
        homes = read("people", pd.DataFrame({"user": range(len(ids)), "home": ids})).rows["home"]
    except InputError:
        return
    assert all(home.removeprefix("0") in ids[int(user)] for user, home in homes.dropna().items())


@given(
    st.lists(st.tuples(st.sampled_from(["01073", "06037", "09001", "36061"]), st.integers(1000, 9899999)), min_size=1)
)
def test_block_groups_stored_as_numbers_come_back_whole_in_a_city_that_has_them(parts):
    ids = pd.Series([f"{county}{rest | 1:07}" for county, rest in parts])
    assert list(repair(ids.str.lstrip("0"), pd.Index(ids).unique(), NONE, "a.csv")) == list(ids)
