import json

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from benchmarks.patterns import ours, vendor_table, with_pandas, with_pandas_by_column
from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading.options import ReadOptions
from graphstore.reading.patterns import read_patterns
from graphstore.reading.periods import canonical_names

A, B, C = "060371234001", "060371234002", "421010353011"
WEEK = {"date_range_start": "2020-03-09T00:00:00-07:00", "date_range_end": "2020-03-16T00:00:00-07:00"}
COUNTS = {"raw_visit_counts": 30, "raw_visitor_counts": 12}
HOMES = {"visitor_home_cbgs": json.dumps({A: 4, B: 6})}


def vendor(*cells, **columns):
    places = [f"p{i}" for i in range(len(cells))]
    return pd.DataFrame({"placekey": places, "visitor_home_cbgs": cells} | WEEK | COUNTS | columns)


def flows(found):
    return found.rows["visits"].droplevel("period").to_dict()


@pytest.mark.parametrize(
    ("columns", "place", "parent"),
    [
        ({"safegraph_place_id": "sg:1", "parent_safegraph_place_id": "sg:2"} | COUNTS, "sg:1", "sg:2"),
        ({"safegraph_place_id": "sg:1", "placekey": "k@1", "parent_placekey": "k@2"} | COUNTS, "k@1", "k@2"),
        (
            {"PLACEKEY": "k@1", "PARENT_PLACEKEY": "k@2", "RAW_VISIT_COUNTS": 30.0, "RAW_VISITOR_COUNTS": 12.0},
            "k@1",
            "k@2",
        ),
        ({"PERSISTENT_ID": 5, "ID_STORE": 2**63 - 1, "VISIT_COUNTS": 30, "VISITOR_COUNTS": 12}, str(2**63 - 1), None),
        ({"PERSISTENT_ID": 5, "PERSISTENT_ID_STORE": "s", "VISIT_COUNTS": 30, "VISITOR_COUNTS": 12}, "s", None),
    ],
)
def test_every_layout_gives_visitors_times_visits_per_visitor(read, write, columns, place, parent):
    found = read("patterns", write(pd.DataFrame([columns | WEEK | HOMES]).to_csv(index=False)))
    week = "2020-03-09..2020-03-15"
    assert found.rows["visits"].to_dict() == {(place, week, A): 10, (place, week, B): 15}
    assert found.places["parent"].dropna().to_dict() == ({place: parent} if parent else {})


def test_empty_cells_give_no_edges_and_shift_no_others(read):
    found = read("patterns", vendor(f'{{"{A}":4}}', "{}", None, "", f'{{"{B}":4}}'))
    assert flows(found) == {("p0", A): 10, ("p4", B): 10}
    assert found.ledger.dropped == {"no home block group": 3}


def test_visitors_from_elsewhere_are_dropped_and_counted(read):
    found = read("patterns", vendor(json.dumps({A: 4, "CA:59310027": 4, "360610001001": 5}), '{"CA:59310027":4}'))
    assert flows(found) == {("p0", A): 10}
    assert found.ledger.counts["home areas outside the city, left out of their rows"] == 3
    assert found.ledger.dropped == {"all visitors live outside the city": 1}


def test_the_ledger_gives_the_censored_share(read):
    ledger = read("patterns", vendor(json.dumps({A: 4, B: 4, C: 9}), json.dumps({A: 4}))).ledger
    assert [share for what, share in ledger.joined.items() if "censored" in what] == [0.75]


def test_a_cell_may_be_a_dict_a_map_or_json_in_a_string(read, tmp_path):
    table = pa.Table.from_pandas(vendor("x").drop(columns="visitor_home_cbgs"))
    cell = pa.array([[(A, 4)]], pa.map_(pa.string(), pa.int64()))
    pq.write_table(table.append_column("visitor_home_cbgs", cell), tmp_path / "a.parquet")
    for source in (tmp_path / "a.parquet", vendor({A: 4}), vendor(json.dumps(json.dumps({A: 4})))):
        assert flows(read("patterns", source)) == {("p0", A): 10}


@pytest.mark.parametrize(
    "cell", ['{"a":4', "{'a': 4}", "[4]", "4", '{"a":-4}', '{"a":null}', '{"a":"x"}', '{"a":{"b":4}}', '{"a":NaN}']
)
def test_broken_json_is_refused_with_its_row(read, write, cell):
    with pytest.raises(InputError, match=r"row 3: .* in column 'visitor_home_cbgs' is not a JSON object"):
        read("patterns", write(vendor(HOMES["visitor_home_cbgs"], cell).to_csv(index=False)))


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (pd.DataFrame({"store": [1], "footfall": 2}), "layouts that are known.*Advan Patterns Plus"),
        (vendor("{}").drop(columns="raw_visitor_counts"), "cannot be scaled"),
        (vendor('{"360610001001":4}'), "Only 0%.*360610001001.*2010 against 2020"),
        (vendor(json.dumps({A: 4, "060379999001": 4, "060379999002": 4})), "Only 33%.*2010 against 2020"),
        (vendor(*HOMES.values(), period="2020-13"), "does not exist"),
        (vendor(*HOMES.values(), period="Mar-20"), "a spreadsheet has rewritten"),
        (vendor(*HOMES.values(), period="3/1/2020"), "a spreadsheet has rewritten"),
        (vendor(json.dumps({A: 0})), "no row can be used"),
        (vendor(*HOMES.values(), date_range_end=None), "lacks a date"),
        (vendor(f'{{"{A}":4}}', f'{{"{A}":5}}', placekey="p"), "two rows give different visits"),
        (vendor(*[f'{{"{A}":4}}'] * 2, period=["2020-03", "2020-03-30..2020-04-05"]), "overlap"),
        (vendor(*[f'{{"{A}":4}}'] * 2, period=["2020-03", None]), "without a period"),
    ],
)
def test_bad_patterns_get_a_message_that_names_the_cause(read, table, message):
    with pytest.raises(InputError, match=message):
        read("patterns", table)


def test_a_repeated_row_counts_once_whatever_the_order_of_its_keys(read):
    found = read("patterns", vendor(json.dumps({A: 4, B: 6})), vendor(json.dumps({B: 6, A: 4})))
    assert flows(found) == {("p0", A): 10, ("p0", B): 15}
    assert found.ledger.dropped == {"repeated": 1}


@pytest.mark.parametrize(
    "period",
    [
        {"period": "2020-03"},
        {"period": "2020-03-01..2020-03-31"},
        {"period": "2020/3"},
        {"period": pd.Period("2020-03")},
        {"year": 2020, "month": 3},
        {"date_range_start": "2020-03-01T00:00:00-10:00", "date_range_end": "2020-04-01T00:00:00-10:00"},
        {"date_range_start": "2020-03-01", "date_range_end": "2020-03-31"},
        {"date_range_start": 1583038800, "date_range_end": pd.Timestamp("2020-04-01", tz="America/New_York")},
    ],
)
def test_a_month_has_one_name_however_it_is_written(read, period):
    row = pd.DataFrame([{"cbg": A, "poi": "a", "visits": 1, "devices": 1} | period])
    assert [read(kind, row).rows.index.unique("period")[0] for kind in ("patterns", "panel")] == ["2020-03"] * 2


def test_batches_hold_whole_places_and_agree_with_json_loads(tmp_path, monkeypatch):
    city = pd.Index([f"36061{i:07}" for i in range(300)])
    vendor_table(city, places=60, weeks=3).to_csv(path := tmp_path / "a.csv", index=False)
    expected = with_pandas(path, city)
    monkeypatch.setattr("graphstore.reading.patterns.BATCH_ROWS", 50)
    assert ours(path, city) == pytest.approx(expected) == with_pandas_by_column(path, city)
    with read_patterns([path], ReadOptions(), Ledger("patterns"), city) as patterns:
        batches = list(patterns.flows(batch_flows=400))
    assert len(batches) > 5
    assert sum(batch["place"].nunique() for batch in batches) == 60
    assert sum(map(len, batches)) == expected[0]


def test_broken_json_far_into_a_file_is_refused_with_its_row(read, write):
    with pytest.raises(InputError, match=r"row 40002: '\{' in column"):
        read("patterns", write(vendor(*[HOMES["visitor_home_cbgs"]] * 40_000, "{").to_csv(index=False)))


def test_a_plain_row_repeats_another_although_its_id_lost_a_zero(read):
    found = read("patterns", pd.DataFrame({"cbg": [A, A[1:], None], "poi": "a", "visits": 3}))
    assert flows(found) == {("a", A): 3}
    assert found.ledger.dropped == {"no home block group": 1, "repeated": 1}


@settings(max_examples=10)
@given(st.permutations([*range(8), 0, 5]), st.integers(1, 9))
def test_order_repeats_and_splitting_into_files_leave_the_flows_the_same(read, order, cut):
    rows = vendor_table(pd.Index([A, B, C]), places=4, weeks=2)
    found = read("patterns", rows.iloc[order[:cut]], rows.iloc[order[cut:]])
    pd.testing.assert_frame_equal(found.rows, read("patterns", rows).rows)


@settings(max_examples=200)
@given(st.lists(st.sampled_from(["2020", "0012", "-", "..", "/", "03", "31", " until ", "x"]), max_size=7).map("".join))
def test_any_period_is_refused_or_gets_a_name_that_names_itself(period):
    try:
        names = canonical_names([period], "a.csv")
    except InputError:
        return
    assert canonical_names(names, "a.csv") == names


ENTRIES = st.dictionaries(st.sampled_from([A, B, C, "CA:1", 'é"\\', ""]), st.integers(0, 500), max_size=4)


@given(ENTRIES, st.integers(0, 60), st.text('{}[]":,-.e04 \\', max_size=2), st.integers(0, 2))
def test_any_damaged_json_is_refused_or_read_as_python_reads_it(read, entries, at, inserted, removed):
    sound = json.dumps(entries)
    cell = sound[:at] + inserted + sound[at + removed :]
    try:
        found = read("patterns", vendor(json.dumps({A: 1, B: 1, C: 1}), cell, raw_visit_counts=12))
    except InputError:
        assert cell != sound
        return
    # DuckDB allows a comma before the closing brace.
    parsed = json.loads(cell.replace(",}", "}").replace(", }", "}")) if cell.strip() else {}
    expected = {("p1", key): float(count) for key, count in parsed.items() if key in (A, B, C) and count}
    assert {key: visits for key, visits in flows(found).items() if key[0] == "p1"} == expected
    assert np.isfinite(found.rows["visits"]).all()


def test_equal_visits_on_two_dates_are_no_repeat_and_a_column_that_is_not_read_is_named(read):
    rows = pd.DataFrame({"cbg": "060371234001", "poi": "a", "visits": 4, "date": ["2020-03-01", "2020-03-02"]})
    found = read("patterns", rows.assign(hour=9))
    assert found.rows["visits"].tolist() == [4, 4]
    assert found.ledger.notes == ["Columns not read: hour."]


def test_a_block_group_under_two_states_has_the_devices_of_both(read):
    rows = pd.DataFrame({"YEAR": 2020, "MON": 3, "REGION": ["ca", "nv", "ca"], "cbg": "060371234001"})
    rows = rows.assign(devices=[120, 4, 120])
    assert read("panel", rows, rows.copy()).rows["devices"].to_dict() == {("060371234001", "2020-03"): 124}
