import json

import pandas as pd
import pytest

from analytics.synthetic.city import make_city
from analytics.synthetic.files import write_city
from graphstore.errors import InputError


def test_the_written_files_load_as_they_are_and_agree_with_their_truth(city, tmp_path):
    write_city(tmp_path, size="tiny", seed=1)
    made = make_city(size="tiny", seed=1)
    city.load_areas(tmp_path / "areas.geojson", tmp_path / "tracts.csv")
    for kind in ("places", "people", "visits", "patterns", "panel"):
        assert city.load(kind, tmp_path / f"{kind}.csv").rows_kept > 0
    assert city.visit_counts()["visits"].sum() == len(made.visits)
    homes = pd.read_csv(tmp_path / "truth" / "people.csv", dtype=str, index_col="user")["home"]
    assert (city.people()["block_group"] == homes).mean() > 0.95
    assert city.flows("patterns").table["visits"].sum() == pytest.approx(
        made.visit_rates["All"].to_numpy() @ made.areas["population"] / 100, rel=0.03
    )
    assert json.loads((tmp_path / "truth" / "parameters.json").read_text())["people"] == 300


def test_pings_are_written_only_on_request(tmp_path):
    assert "pings.parquet" not in [file.name for file in write_city(tmp_path / "a", size="tiny", people=3)]
    write_city(tmp_path / "b", size="tiny", people=3, pings=True)
    assert pd.read_parquet(tmp_path / "b" / "pings.parquet")["user"].nunique() == 3


def test_no_file_is_overwritten(tmp_path):
    (tmp_path / "visits.csv").write_text("mine")
    with pytest.raises(InputError, match="already exists"):
        write_city(tmp_path, size="tiny")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_file_in_place_of_the_folder_gets_a_message(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="Cannot write"):
        write_city(tmp_path / "file", size="tiny")
