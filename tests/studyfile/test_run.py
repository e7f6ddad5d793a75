import pandas as pd
import pytest

import analytics
from analytics.studyfile.plan import read_plan
from analytics.studyfile.run import run_plan
from graphstore import InputError
from tests.graphs import town_areas, town_places, town_visits

STUDY = """
city = "{city}"
timezone = "America/New_York"
load = [
    {{ kind = "areas", files = "areas.geojson" }},
    {{ kind = "places", files = "places.csv" }},
    {{ kind = "visits", files = "visits.csv" }},
]
communities = {{ k = {k}, walks = 5, dimensions = 16, min_residents = 2 }}
lifestyles = {{ k = 4, restarts = 2 }}
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    analytics.write_city(folder, size="tiny", people=80, block_groups=36, places=100)
    return folder


def run(folder, city, k=4, more=""):
    (folder / "study.toml").write_text(STUDY.format(city=city.name, k=k) + more)
    return ["skipped" not in said for said in run_plan(city.store, read_plan(folder / "study.toml"))]


def test_a_study_redoes_only_what_changed_and_gives_the_numbers_of_a_fresh_one(folder, new_city):
    first, fresh = new_city(), new_city()
    whole = (folder / "visits.csv").read_text()
    (folder / "visits.csv").write_text("".join(whole.splitlines(keepends=True)[:-300]))
    assert run(folder, first) == [True] * 5
    assert run(folder, first) == [False] * 5
    assert run(folder, first, k=3) == [False, False, False, True, False]
    (folder / "visits.csv").write_text(whole)
    assert run(folder, first, k=3) == [False, False, True, True, True]
    assert run(folder, fresh, k=3, more='report = { out = "town.html" }') == [True] * 6
    assert "<html" in (folder / "town.html").read_text()
    for name in ("embedding_deepwalk", "community_deepwalk", "lifestyle"):
        pd.testing.assert_frame_equal(
            *(pd.DataFrame(city.read("User", name)) for city in (first, fresh)), check_exact=True
        )


@pytest.mark.parametrize(
    ("k", "more", "message"),
    [
        ("4, method = 'deepwlak'", "", "mean 'deepwalk'"),
        (4, "gaps.city = 'x'", "no city 'x'"),
        (4, "crane.transfer_from = 'x'", "no city 'x'"),
    ],
)
def test_a_name_that_neither_the_file_nor_the_graph_gives_is_refused_before_any_load(folder, city, k, more, message):
    with pytest.raises(InputError, match=message):
        run(folder, city, k, more)
    assert city.name not in city.store.cities()


def test_a_mistake_at_the_end_of_the_file_stops_the_command_before_its_first_load(folder, city, cli):
    (folder / "wrong.toml").write_text(STUDY.format(city=city.name, k=4) + "gaps = { treatmnt = 'income' }")
    done = cli("run", folder / "wrong.toml")
    assert (done.returncode, done.stdout) == (1, "")
    assert "Did you mean 'treatment'" in done.stderr
    assert city.name not in city.store.cities()


def run_town(folder, city, areas="", visits=""):
    """A study of the small town, with further keys in two of its loads."""
    for name, table in (("areas", town_areas()), ("places", town_places()), ("visits", town_visits())):
        if not (folder / f"{name}.csv").exists():
            table.assign(other=0.5).to_csv(folder / f"{name}.csv", index=False)
    loads = (("areas", areas), ("places", ""), ("visits", visits))
    text = "".join(f"[[load]]\nkind = '{kind}'\nfiles = '{kind}.csv'\n{more}\n" for kind, more in loads)
    (folder / "study.toml").write_text(f"city = '{city.name}'\ntimezone = 'America/New_York'\n{text}")
    return list(run_plan(city.store, read_plan(folder / "study.toml")))


def test_an_option_that_is_changed_and_changed_back_gives_the_first_graph(tmp_path, city):
    def state():
        return city.people()["block_group"].count(), city.areas()["white_ratio"].iloc[0]

    run_town(tmp_path, city, "replace = true")
    assert state() == (2, 0.2)
    run_town(tmp_path, city, "replace = true\ncolumn.white_ratio = 'other'")
    assert state() == (2, 0.5)
    run_town(tmp_path, city, "replace = true", "min_nights = 3")
    assert state() == (0, 0.2)
    run_town(tmp_path, city, "replace = true")
    assert state() == (2, 0.2)


def test_loads_of_one_city_in_two_time_zones_are_refused_before_the_first(tmp_path, city):
    with pytest.raises(InputError, match="time zones America/Chicago and America/New_York"):
        run_town(tmp_path, city, "timezone = 'America/Chicago'")
    assert city.name not in city.store.cities()
