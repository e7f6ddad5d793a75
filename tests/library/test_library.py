"""What holds for every query, and for the command that runs them."""

import json
import os
import re
from pathlib import Path

import pytest

from benchmarks.library import arguments, profile
from graphstore.errors import InputError, MissingDataError
from graphstore.library import library

every_query = pytest.mark.parametrize("query", library().values(), ids=library())


@every_query
def test_a_query_declares_exactly_the_parameters_that_it_uses(query):
    body = re.sub(r"^\s*//.*", "", query.text, flags=re.MULTILINE)
    assert set(re.findall(r"\$(\w+)", body)) == set(query.parameters)
    assert query.summary.endswith(".")


@every_query
def test_a_query_starts_from_an_index_and_scans_nothing(query, store, studied):
    operators = {name for name, _ in profile(store, query.text, query.bind(arguments(query, studied.city)))}
    assert any("IndexSeek" in name for name in operators)
    assert [name for name in operators if "Scan" in name] == []


@every_query
def test_a_query_answers_by_default_and_names_no_private_location(query, store, studied):
    every_row = {"top": 10_000} if "top" in query.parameters else {}
    _, rows = store.ask(query.name, arguments(query, studied.city) | every_row)
    private = studied.city.locations().query("private").index
    assert rows
    assert len(private) > 100
    assert set(re.findall(r"\w+", json.dumps(rows))).isdisjoint(private)


@every_query
def test_the_manual_lists_a_query_with_its_parameters(query):
    page = (Path(__file__).parents[2] / "docs" / "queries.md").read_text()
    assert f"| `{query.name}` | `{query.usage}` |" in page


@pytest.mark.parametrize(
    ("name", "given", "message"),
    [
        ("similar_peple", {}, "no query.*similar_people"),
        ("similar_people", {}, "needs user.*--param user="),
        ("categories", {"tip": 3}, "no parameter 'tip'.*top"),
        *(("categories", {"top": top}, "a whole number from 0") for top in ("many", -1, 1.5, "nan", 1e30, True, [1])),
        ("sample_walks", {"user": "ann", "walks": 10_001}, "from 0 to 10000"),
    ],
)
def test_a_mistake_in_a_name_or_a_parameter_gets_the_mend(store, name, given, message):
    with pytest.raises(InputError, match=message):
        store.query(name, city="any", **given)


def test_an_unknown_city_is_refused(store):
    with pytest.raises(MissingDataError, match="no city"):
        store.query("overview", city="nowhere")


def test_a_parameter_stays_text(ask):
    assert ask("tract_affinity", method="x'] RETURN 1 //").empty


def test_the_command_lists_every_query_with_its_parameters(cli):
    listed = cli("query").stdout
    assert all(query.usage in listed and query.summary in listed for query in library().values())


@pytest.mark.parametrize("command", ["--help", "query overview --city {} --format json"])
def test_help_and_query_import_nothing_heavy(cli, studied, command):
    done = cli(*command.format(studied.city.name).split(), env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"})
    imported = set(re.findall(r"^import time:.*\| +(\w+)", done.stderr, re.MULTILINE))
    assert done.returncode == 0
    assert "typer" in imported
    assert imported.isdisjoint({"torch", "numba", "sklearn", "matplotlib", "scipy"})
