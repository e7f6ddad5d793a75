import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio.raw
import pyproj
import pytest
import shapely

from graphstore.errors import InputError

AREA = "060371234001"
LINES = {"B01001": 49, "B02001": 10, "B15003": 25, "B22010": 7, "C17002": 8, "B08301": 21}
# Every line holds its own number, and every total 1000.
ACS = {(table, line): line if line > 1 else 1000 for table, last in LINES.items() for line in range(1, last + 1)}
ACS |= {("B19025", 1): 60_000_000, ("B19013", 1): 52_000}
FEATURES = {
    "population": 1000,
    "households": 1000,
    "female_ratio": 0.026,
    "young_ratio": 0.025 + 0.145,
    "old_ratio": 0.172 + 0.364,
    "white_ratio": 0.002,
    "black_ratio": 0.003,
    "bachelor_ratio": 0.094,
    "disability_ratio": 0.009,
    "poverty_ratio": 0.005,
    "transit_ratio": 0.010,
    "income": 60_000,
    "median_income": 52_000,
}
SQUARE = shapely.box(-118.25, 34.05, -118.24, 34.06)


def export(write):
    headers = [f"{table}_{line:03}{kind}" for table, line in ACS for kind in "EM"]
    rows = [
        ["GEO_ID", "NAME", *headers],
        ["Geography", "Geographic Area Name", *["Estimate!!Total:"] * len(headers)],
        [f"1500000US{AREA}", "Block Group 1, Tract 1234", *(cell for value in ACS.values() for cell in (value, "***"))],
        ["0500000US06037", "Los Angeles County", *[1] * len(headers)],
    ]
    return [write("\ufeff" + "".join("".join(f'"{cell}",' for cell in row) + "\n" for row in rows))]


def api(write):
    header = ["NAME", *(f"{table}_{line:03}E" for table, line in ACS), "state", "county", "tract", "block group"]
    return [write(json.dumps([header, ["x", *map(str, ACS.values()), "06", "037", "123400", "1"]]), "acs.json")]


def open_census(write):
    for name in {table for table, _ in ACS}:
        cells = {f"{table}e{line}": [value] for (table, line), value in ACS.items() if table == name}
        yield write(pd.DataFrame({"census_block_group": int(AREA)} | cells).to_csv(index=False), f"cbg_{name}.csv")


@pytest.mark.parametrize("form", [export, api, open_census])
def test_features_are_derived_from_raw_acs_tables(read, write, form):
    found = read("areas", *form(write))
    assert list(found.rows.index) == [AREA]
    assert found.tracts.empty
    assert found.rows.loc[AREA, list(FEATURES)].to_dict() == pytest.approx(FEATURES)


def test_an_area_without_residents_has_no_shares(read):
    found = read("areas", pd.DataFrame({"id": [AREA], "B02001_001E": 0, "B02001_002E": 0})).rows
    assert found.at[AREA, "population"] == 0
    assert np.isnan(found.at[AREA, "white_ratio"])


def test_a_feature_whose_table_is_incomplete_is_named(read):
    found = read("areas", pd.DataFrame({"id": [AREA], "B19025_001E": 5}))
    assert "income" not in found.rows
    assert "income was not derived: load B11001_001E in the same command." in found.ledger.notes


def test_top_and_bottom_coded_incomes_are_the_same_from_the_api_and_from_an_export(read):
    for cells in (["250001", "2499"], ["250,000+", "2,500-"]):
        found = read("areas", pd.DataFrame({"id": ["a", "b"], "B19013_001E": cells}))
        assert found.rows["median_income"].tolist() == [250_000, 2500]


def test_parts_of_one_table_need_not_fill_the_same_columns(read):
    rows = pd.DataFrame({"id": ["a", "b"], "rent": [1, None], "age": [None, 2]})
    assert read("areas", rows[:1], rows[1:]).rows.sum().to_dict() == {"rent": 1, "age": 2}


def test_census_api_tracts_are_tracts(read, write):
    found = read("areas", write('[["B19013_001E","state","county","tract"],["5","10","001","040100"]]', "a.json"))
    assert found.tracts["median_income"].to_dict() == {"10001040100": 5}


def test_outside_the_united_states_any_ids_serve(read):
    areas = pd.DataFrame({"id": ["E001", "E002"], "tract": ["M1", "M2"]})
    found = read("areas", pd.DataFrame({"id": ["M1", "M2"], "obesity": [3, 4]}), areas)
    assert found.rows["tract"].to_dict() == {"E001": "M1", "E002": "M2"}
    assert found.tracts["obesity"].to_dict() == {"M1": 3, "M2": 4}


def test_files_merge_by_id_and_may_not_disagree(read, write):
    first, second = write("id,population,rent\na,5,\nb,6,1\n"), write("id,rent\na,2\nb,1\n", "b.csv")
    assert read("areas", first, second, first).rows["rent"].to_dict() == {"a": 2, "b": 1}
    with pytest.raises(InputError, match=r"table.csv and .*c.csv: b has two values of 'rent' \(1.0 and 3.0\)"):
        read("areas", first, write("id,rent\nb,3\n", "c.csv"))


def test_a_table_of_another_census_is_refused_but_more_rows_of_the_same_table_are_not(read):
    old, new = ([f"06037{tract}001" for tract in range(start, start + 4)] for start in (1000, 1003))
    counts = pd.DataFrame({"id": old, "population": 5})
    assert len(read("areas", counts, counts.assign(id=new)).rows) == 7
    with pytest.raises(InputError, match=r"Only 25%.*2010 against 2020"):
        read("areas", counts, pd.DataFrame({"id": new, "rent": 1}))


@pytest.mark.parametrize("location", [{"geometry": SQUARE.wkt}, {"latitude": 34.05, "longitude": -118.25}])
def test_a_states_tables_are_cut_down_to_the_counties_of_the_citys_locations(read, location):
    located = pd.DataFrame({"id": [AREA]} | location)
    state = pd.DataFrame({"id": [AREA, "060371234002", "060750101001", "060590011011"], "population": 5})
    tracts = pd.DataFrame({"id": [AREA[:11], "06075010100"], "obesity": 20})
    found = read("areas", state[:3], state[3:], tracts, located)
    assert (list(found.rows.index), list(found.tracts.index)) == ([AREA, "060371234002"], [AREA[:11]])
    assert list(found.ledger.dropped.values()) == [3]
    with pytest.raises(InputError, match="another city"):
        read("areas", located, state[2:])


@pytest.mark.parametrize("name", ["income", "rent"])
def test_a_number_too_large_to_square_is_refused_with_its_row(read, name):
    with pytest.raises(InputError, match=r"row 2.*to 1e\+30"):
        read("areas", pd.DataFrame({"id": list("abc"), name: [1, 1e200, 2]}))


def projected(crs):
    return shapely.transform(
        SQUARE, pyproj.Transformer.from_crs(4326, crs, always_xy=True).transform, interleaved=False
    )


def save_layer(path, crs):
    shapes, ids = np.array([projected(crs).wkb], dtype=object), np.array([AREA], dtype=object)
    pyogrio.raw.write(path, shapes, [ids], ["GEOID"], crs=f"EPSG:{crs}", geometry_type="Polygon")
    return path


def zipped_shapefile(folder):
    (folder / "layer").mkdir()
    save_layer(folder / "layer" / "tl_2019_06_bg.shp", 2229)
    return shutil.make_archive(folder / "shapes", "zip", folder, "layer")


def gzipped_geojson(folder):
    (path := folder / "a.geojson.gz").write_bytes(gzip.compress(save_layer(folder / "a.geojson", 4326).read_bytes()))
    return path


def geoparquet(folder):
    column = {"encoding": "WKB", "geometry_types": [], "crs": pyproj.CRS(3857).to_json_dict()}
    geo = json.dumps({"version": "1.0.0", "primary_column": "geometry", "columns": {"geometry": column}})
    table = pa.table({"id": [AREA], "geometry": [projected(3857).wkb]}, metadata={"geo": geo})
    pq.write_table(table, folder / "a.parquet")
    return folder / "a.parquet"


@pytest.mark.parametrize(
    "save",
    [
        zipped_shapefile,
        gzipped_geojson,
        geoparquet,
        lambda folder: save_layer(folder / "a.gpkg", 32611),
        lambda _: pd.DataFrame({"id": [AREA], "polygon_wkt": [SQUARE.wkt]}),
        lambda _: pd.DataFrame({"id": [AREA], "geometry": [SQUARE]}),
    ],
)
def test_polygons_in_any_declared_crs_arrive_in_degrees(read, tmp_path, save):
    found = read("areas", save(tmp_path)).rows
    assert shapely.from_wkb(found.at[AREA, "geometry"]).hausdorff_distance(SQUARE) < 1e-6


def test_a_point_gives_a_place_its_coordinates(read):
    place = read("places", pd.DataFrame({"id": ["a"], "geometry": "POINT (-118.25 34.05)"})).rows.loc["a"]
    assert place[["latitude", "longitude"]].tolist() == [34.05, -118.25]


def test_a_polygon_that_crosses_itself_is_made_valid(read):
    found = read("areas", pd.DataFrame({"id": ["a"], "wkt": "POLYGON ((0 0, 2 2, 2 0, 0 2, 0 0))"})).rows
    assert shapely.from_wkb(found.at["a", "geometry"]).area == 2


@pytest.mark.parametrize(("shape", "message"), [(projected(2229).wkt, "coordinate system"), ("POLYGON ((", "row 1")])
def test_a_shape_in_feet_or_a_broken_one_is_refused(read, shape, message):
    with pytest.raises(InputError, match=message):
        read("areas", pd.DataFrame({"id": ["a"], "geometry": [shape]}))


def test_a_real_census_export_is_read(read, shared):
    found = read("areas", shared / "data/formats/census_export_two_header_rows.csv")
    assert found.ledger.dropped == {"labels": 1}
    assert found.tracts.at["24001000100", "S1901_C01_001E"] == 1562
    assert (found.tracts == 250_000).any(axis=None)
