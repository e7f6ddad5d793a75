import re
from contextlib import chdir

import pytest

from analytics import demo
from analytics.synthetic.city import make_city
from analytics.synthetic.files import came_from, load_city, write_city


@pytest.fixture(scope="module")
def shown(store, new_city, tmp_path_factory):
    city, folder = new_city(), tmp_path_factory.mktemp("demo")
    with chdir(folder):
        return city, folder, demo.run_demo(store, 1, city.name)


def test_the_demo_prints_findings_that_agree_with_what_was_planted(shown):
    *_, text = shown
    gaps = {
        feature: [float(number) for number in numbers]
        for feature, *numbers in re.findall(r"(\w+) +(-?\d+) +-?\d+ +(-?\d+) to (-?\d+) +(-?0\.\d+)", text)
    }
    assert len(gaps) == 5 and sum(low <= planted <= high for planted, low, high, _ in gaps.values()) >= 4
    _, _, high, correlation = gaps["white_ratio"]
    assert high < 0 < correlation
    by_places, by_tract = map(float, re.findall(r"(?:DeepWalk\)|home tract) +(\d\.\d+)", text))
    assert by_places >= 0.8 and by_tract < 0.5
    cosines = [float(cosine) for cosine in re.findall(r" \+ .* (\d\.\d+) +0\.\d+ +0\.\d+", text)]
    assert len(cosines) == 6 and min(cosines) >= 0.95


def test_the_demo_leaves_three_runs_and_ends_with_its_report(shown, store):
    city, folder, text = shown
    assert {run.analysis for run in store.runs(city.name)} == {"gaps", "communities", "lifestyles"}
    assert text.endswith(str((folder / "demo-report.html").resolve()))
    assert city.name in (folder / "demo-report.html").read_text()


def test_a_second_demo_reuses_its_city_and_another_seed_gets_another(shown, store):
    city, *_ = shown
    assert demo._free_name(store, city.name, make_city(seed=1)) == city.name
    assert demo._free_name(store, city.name, make_city(seed=2)) == f"{city.name}_2"


def test_a_half_loaded_demo_is_taken_up_but_not_once_a_user_has_added_to_it(city, store):
    truth = make_city(size="tiny", people=20)
    city.load_areas(truth.areas, truth.tracts)
    assert came_from(city, truth) and not came_from(city, make_city(size="tiny", people=20, seed=1))
    assert came_from(load_city(store, city.name, truth), truth)
    city.load_visits(truth.visits.head(3).assign(user="mine"))
    assert not came_from(city, truth)


def test_a_city_that_a_user_loaded_from_files_is_theirs(city, tmp_path):
    write_city(tmp_path, size="tiny", people=20)
    city.load_areas(tmp_path / "areas.geojson", tmp_path / "tracts.csv")
    assert not came_from(city, make_city(size="tiny", people=20))


def test_a_report_that_cannot_be_written_gets_a_sentence_not_an_error(shown, tmp_path):
    (tmp_path / "demo-report.html").mkdir()
    with chdir(tmp_path):
        assert "There is no report. demo-report.html is a folder" in demo._report(shown[0])
