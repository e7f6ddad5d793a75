import re
import runpy
import sys
from pathlib import Path

import pytest
from sklearn.metrics import normalized_mutual_info_score

EXAMPLES = Path(__file__).parents[2] / "examples"
STUDIES = {
    "lifestyles": {"behaviors.png", "report.html"},
    "gaps": {"gaps.png", "outcomes.png", "effects.csv"},
    "crane": {"projection.png", "top_places.png"},
    "communities": {"affinity.png", "tracts.gpkg"},
}


@pytest.fixture
def run(tiny, tmp_path, monkeypatch, capsys):
    def example(name):
        monkeypatch.chdir(tmp_path)
        monkeypatch.setattr(sys, "argv", [name, tiny[0].name])
        return runpy.run_path(str(EXAMPLES / f"{name}.py"), run_name="__main__"), capsys.readouterr().out

    return example


def test_every_example_is_run_here():
    assert {file.stem for file in EXAMPLES.glob("*.py")} == {*STUDIES, "metapath2vec", "graphsage", "browse"}


@pytest.mark.parametrize("study", STUDIES)
def test_a_study_prints_its_result_and_writes_its_files(run, tmp_path, study):
    assert run(study)[1].startswith(f"{study} in ")
    assert {file.name for file in tmp_path.iterdir() if file.stat().st_size} == STUDIES[study]


def test_metapath2vec_finds_the_planted_communities(run, tiny):
    run("metapath2vec")
    found, planted = tiny[0].read("User", "community_metapath").align(tiny[1].communities, join="inner")
    assert normalized_mutual_info_score(planted, found) > 0.5


def test_graphsage_beats_chance_and_writes_its_embeddings_back(run, tiny):
    assert run("graphsage")[0]["auc"] > 0.55
    assert tiny[0].read("User", "embedding_sage").shape == (len(tiny[1].people), 32)


def test_browsing_finds_a_persons_home_and_favourite_place(run, tiny):
    printed, truth = run("browse")[1], tiny[1]
    user = truth.people["user"].min()
    visits = truth.visits[truth.visits["user"] == user].merge(
        truth.places.dropna(subset="name"), left_on="place", right_on="id"
    )
    assert printed.startswith(f"{user} lives in {truth.homes[user]}")
    assert int(re.search(r"(\d+) visits to", printed)[1]) == visits["place"].value_counts().max()
