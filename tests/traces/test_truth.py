"""Planted stays and homes, the peers' stays, and the commands as a user runs them."""

import pandas as pd
import pytest

from analytics import make_city, write_city
from benchmarks import stays_garden_city
from benchmarks.stays_data import recovered

CITY = {"size": "tiny", "people": 100}


@pytest.fixture(scope="module")
def truth():
    return make_city(**CITY)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    write_city(folder, pings=True, **CITY)
    return folder


def test_the_stays_command_recovers_planted_stays_under_15_m_of_noise(cli, folder, truth):
    done = cli("stays", folder / "pings.parquet", "--out", folder / "stays.parquet", "--min-stay-minutes", 5)
    stays = pd.read_parquet(folder / "stays.parquet")
    assert f"stays: {len(stays):,}" in done.stdout
    assert set(pd.read_parquet(folder / "pings.parquet")["accuracy"]) == {15}
    assert recovered(truth.visits, stays) >= 0.95
    assert len(stays) == pytest.approx((truth.visits["duration"] >= 5).sum(), rel=0.05)


def test_the_load_command_recovers_planted_homes_and_places_and_sensitivity_agrees(cli, city, folder, truth):
    city.load_areas(truth.areas)
    city.load_places(truth.places[truth.places["naics"].notna()])
    table = cli("sensitivity", folder / "pings.parquet", "--city", city.name, "--try-night", "1-4").stdout
    assert cli("load", "pings", folder / "pings.parquet", "--city", city.name).returncode == 0

    homes, visits = city.people()["block_group"], city.visits().astype({"user": "str", "place": "str"})
    assert (homes.reindex(truth.homes.index) == truth.homes).mean() >= 0.95
    planted = truth.visits[truth.visits["place"].isin(city.locations().index) & (truth.visits["duration"] >= 5)]
    assert len(planted[["user", "place"]].astype("str").drop_duplicates().merge(visits)) >= 0.85 * len(planted)
    _, given, *_, night = (line.split() for line in table.splitlines())
    assert (int(given[3]), int(given[-2])) == (len(visits), homes.count())
    assert night[:2] == ["night", "1-4"]


def test_four_differences_in_the_rule_explain_all_that_parts_our_stays_from_the_peers(shared):
    data = shared / "data" / "pings"
    steps = stays_garden_city.by_step(data)
    assert steps[0] == stays_garden_city.peers(data)
    assert steps[-1] == stays_garden_city.ours(data)
