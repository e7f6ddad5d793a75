"""The report of a town with few studies, few people or changed data."""

import re

import pandas as pd
import pytest

import analytics
from graphstore import InputError, MissingDataError
from tests.graphs import NORTH, WEST, load_town, town_areas


def settle(city, people, method="metis", areas=None):
    """Two groups of neighbours, each with places of its own and one in common."""
    rows = [
        (f"person{home}{number}", place, home)
        for home, places in ((WEST, ("Cafe", "Shelter", "Park")), (NORTH, ("Gym", "Pool", "Park")))
        for number in range(people)
        for place in places
    ]
    table = pd.DataFrame(rows, columns=["user", "place", "home"])
    city.load_areas(town_areas() if areas is None else areas)
    city.load_people(table[["user", "home"]].drop_duplicates())
    city.load_visits(table.drop(columns="home").assign(category=table["place"], place="the" + table["place"], count=1))
    analytics.find_communities(city, method=method, k=2, min_residents=2)


def report(city, folder, **parameters):
    return analytics.write_report(city, folder / "report.html", **parameters).read_text()


def test_a_city_without_studies_gets_its_ledgers_but_no_file_names(city, cli, tmp_path):
    town_areas().assign(remark="text").to_csv(tmp_path / "person17.csv", index=False)
    city.load_areas(tmp_path / "person17.csv")
    assert cli("report", "--city", city.name, "--out", tmp_path / "report.html").returncode == 0
    html = (tmp_path / "report.html").read_text()
    assert "No study has been run" in html
    assert "columns of text are not loaded" in html
    assert "person17" not in html


def test_only_studies_that_ran_appear_and_a_load_makes_them_stale(city, tmp_path):
    settle(city, people=6)
    html = report(city, tmp_path)
    assert "two neighbours share a community 100% of the time" in html
    assert "theShelter" in html
    assert "How people live" not in html
    assert ">Stale<" not in html
    assert html == report(city, tmp_path)

    city.load_places(pd.DataFrame({"id": ["theShelter"], "category": ["Home (private)"]}))
    html = report(city, tmp_path)
    assert ">Stale<" in html
    assert "theCafe" in html
    assert "theShelter" not in html


def test_an_erasure_is_listed_without_the_count_of_that_persons_visits(city, tmp_path):
    load_town(city)
    assert "visits erased" in city.erase("ann").counts
    html = report(city, tmp_path)
    assert "<h4>Erasure" in html
    assert "visits erased" not in html


def test_a_method_that_was_run_again_appears_once(city, tmp_path):
    settle(city, people=5, method=["metis", "leiden"])
    assert "communities.agreement" in report(city, tmp_path)
    analytics.find_communities(city, method="metis", k=2, seed=1)
    html = report(city, tmp_path)
    assert re.findall(r"<h2>Who shares places with whom \((.*)\)", html) == ["Leiden", "Metis"]
    assert html.count("<summary>Communities by Metis") == 1
    assert "communities.agreement" not in html


def test_a_lower_threshold_in_the_study_does_not_lower_that_of_the_report(city, tmp_path):
    settle(city, people=2)
    html = report(city, tmp_path)
    assert "Too few people" in html
    assert "<img" not in html
    assert "<li>Affinity, tract by tract</li>" in html
    assert "theCafe" not in html


def test_person_level_adds_the_two_figures_a_warning_and_a_private_file(city, tmp_path):
    settle(city, people=5)
    html = report(city, tmp_path, person_level=True)
    assert all(text in html for text in ("communities.network", "communities.homes", "Do not pass it on"))
    assert (tmp_path / "report.html").stat().st_mode & 0o077 == 0


def test_areas_without_a_location_get_every_figure_but_the_maps(city, tmp_path):
    settle(city, people=5, areas=town_areas().drop(columns="geometry"))
    html = report(city, tmp_path)
    assert '"communities.affinity"' in html
    assert "image/webp" not in html
    assert "<li>Affinity, tract by tract</li>" in html


def test_a_wrong_file_or_city_is_named_and_nothing_is_written(city, tmp_path):
    with pytest.raises(InputError, match=r"must end in \.html"):
        analytics.write_report(city, tmp_path / "visits.csv")
    with pytest.raises(MissingDataError, match="There is no city"):
        report(city, tmp_path)
    assert not list(tmp_path.iterdir())
