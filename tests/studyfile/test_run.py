import pandas as pd
import pytest

import analytics
from analytics.studyfile.plan import read_plan
from analytics.studyfile.run import run_plan
from graphstore import InputError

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
    ("k", "more", "message"), [("4, method = 'deepwlak'", "", "mean 'deepwalk'"), (4, "gaps.city = 'x'", "no city 'x'")]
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
