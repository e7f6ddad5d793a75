import csv
import json

import pandas as pd
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely

import analytics
from graphstore import InputError, MissingDataError
from tests.figures.studied import MARKUP


def test_the_three_formats_hold_the_same_tracts(studied, tmp_path):
    for suffix in ("csv", "parquet", "gpkg"):
        table = analytics.export_table(studied.city, "tracts", tmp_path / f"tracts.{suffix}")
    found = studied.communities.tract_affinity.query("method == 'metis'").set_index("tract")["affinity"]
    meta, package = pyogrio.read_arrow(tmp_path / "tracts.gpkg")
    parquet = pq.read_table(tmp_path / "tracts.parquet")
    for read in (pd.read_csv(tmp_path / "tracts.csv", dtype={"id": str}), parquet.to_pandas(), package.to_pandas()):
        assert read.set_index("id")["affinity_metis"].dropna().to_dict() == pytest.approx(found.to_dict())
    for arrow in (parquet, package):
        assert shapely.equals(shapely.from_wkb(arrow["geometry"].to_pylist()), table["geometry"]).all()
    assert meta["crs"] == "EPSG:4326"
    assert json.loads(parquet.schema.metadata[b"geo"])["primary_column"] == "geometry"


@pytest.mark.parametrize("name", ["gaps.effects", "crane.top_places", "communities.contrasts", "gaps.pairs"])
def test_a_runs_table_goes_into_a_geopackage(studied, tmp_path, name):
    table = analytics.export_table(studied.city, name, tmp_path / "table.gpkg")
    assert pyogrio.read_info(tmp_path / "table.gpkg")["features"] == len(table)


def test_a_table_comes_from_every_run_or_from_the_named_one(studied):
    runs = {studied.gaps.run.id, studied.sampled.run.id}
    assert set(analytics.export_table(studied.city, "gaps.effects")["run"]) == runs
    one = analytics.export_table(studied.city, f"{studied.gaps.run.id}.effects")
    pd.testing.assert_series_equal(one["estimate"], studied.gaps.effects["estimate"])


def test_vectors_get_a_column_for_each_behaviour_and_embeddings_on_request(studied):
    people = analytics.export_table(studied.city, "people", person_level=True, embeddings=True).set_index("id")
    for behavior, weights in studied.lifestyles.weights.droplevel("city").items():
        assert people[f"lifestyle:{behavior}"].dropna().to_dict() == pytest.approx(weights.to_dict(), abs=1e-6)
    assert people.filter(like="embedding_deepwalk:").shape[1] == 8
    assert analytics.export_table(studied.city, "areas").filter(like="embedding").empty


def test_a_name_like_a_formula_is_text_in_csv_and_unchanged_in_parquet(studied, tmp_path):
    for suffix in ("csv", "parquet"):
        analytics.export_table(studied.city, "places", tmp_path / f"places.{suffix}")
    with (tmp_path / "places.csv").open(newline="") as file:
        first = next(csv.DictReader(file))
    assert first["name"].startswith("'=" + MARKUP)
    assert float(first["longitude"]) < 0
    assert pd.read_parquet(tmp_path / "places.parquet")["name"][0] == first["name"][1:]


@pytest.mark.parametrize(
    ("what", "out", "message"),
    [
        ("tracts", "tracts.xlsx", "must end in .csv or .parquet or .gpkg"),
        ("tracts", "missing/tracts.csv", "does not exist"),
        ("tracts", "kept.csv", "--replace"),
        ("gaps.efects", "effects.csv", "Did you mean 'gaps.effects'"),
    ],
)
def test_a_mistake_is_named_and_writes_nothing(studied, tmp_path, what, out, message):
    (tmp_path / "kept.csv").write_text("mine")
    with pytest.raises(InputError, match=message):
        analytics.export_table(studied.city, what, tmp_path / out)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_an_unknown_city_has_nothing_to_export(city):
    with pytest.raises(MissingDataError, match="There is no city"):
        analytics.list_exports(city)


def test_the_command_lists_and_writes(studied, cli, tmp_path):
    assert "lifestyles.behaviors" in cli("export", "--city", studied.city.name).stdout
    done = cli("export", "lifestyles.behaviors", "--city", studied.city.name, "--out", tmp_path / "behaviors.csv")
    assert done.stdout.startswith("Wrote 3 rows")
    assert len(pd.read_csv(tmp_path / "behaviors.csv")) == 3
