import csv
import io
import json
import sys

import pytest

from analytics.cli.main import main
from tests.graphs import load_town, snapshot, town_visits

AWKWARD = ["=1+1", "<script>", "a`}) DETACH DELETE n //", 'a,"b"\nc']


@pytest.fixture
def command(store, capsys, monkeypatch):
    """Run a command in this process: its exit code or message, and what it printed."""

    def run(*arguments, answer=""):
        monkeypatch.setattr(sys, "argv", ["urbangraph", *map(str, arguments)])
        monkeypatch.setattr(sys, "stdin", io.StringIO(answer))
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, capsys.readouterr().out

    return run


def test_an_error_is_one_message_on_standard_error_and_a_failing_exit(cli, city):
    done = cli("load", "visits", "missing.csv", "--city", city.name)
    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr.splitlines() == ["Error: There is no file or folder 'missing.csv'. Check the path."]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["communities", "--city", "nowhere"], "no city 'nowhere'"),
        (["communities", "--city", "a", "--k", "many"], "k = 'many'"),
        (["communities", "--city", "a", "--dimensions", "1000000"], "dimensions = '1000000'"),
        (["communities", "--city", "a", "--city", "b"], "one city"),
        (["gaps", "--city", "a", "--name", "x`y"], "name = 'x`y'"),
        (["load", "visits", "a.csv", "--city", "a", "--column", "user=a", "--column", "user=b"], "two different"),
        (["load", "visits", "a.csv", "--city", "a", "--timezone", "../../etc/passwd"], "time zone"),
        (["query", "overveiw"], "Did you mean 'overview'"),
        (["query", "MATCH ("], "refused the query"),
        (["query", ""], "empty query"),
        (["query", "RETURN $x", "--param", f"x=[{2**70}]"], "cannot be sent"),
    ],
)
def test_a_bad_argument_is_named(command, arguments, message):
    assert message in command(*arguments)[0]


def test_a_load_prints_its_ledger_and_takes_other_headers(command, city, tmp_path):
    town_visits().rename(columns={"user": "who"}).to_csv(tmp_path / "v.csv", index=False)
    code, printed = command(
        "load", "visits", tmp_path, "--city", city.name, "--timezone", city.timezone, "--column", "user=who"
    )
    assert code == 0
    assert "9 rows read, 9 kept" in printed
    assert list(city.people().index) == ["ann", "bob", "cy"]


def test_users_text_stays_text_in_json_and_csv(command):
    query = ["query", "UNWIND $names AS name RETURN name, -1 AS number", "--param", f"names={json.dumps(AWKWARD)}"]
    assert json.loads(command(*query, "--format", "json")[1]) == [{"name": name, "number": -1} for name in AWKWARD]
    rows = list(csv.reader(io.StringIO(command(*query, "--format", "csv")[1])))
    assert rows == [["name", "number"], ["'=1+1", "-1"], *([name, "-1"] for name in AWKWARD[1:])]


def test_a_query_writes_only_when_told_to(command, city):
    load_town(city)
    rename = ["query", "MATCH (p:Location {city: $city, id: 'gym'}) SET p.name = 'Gym'", "--city", city.name]
    assert "read-only" in command(*rename)[0]
    assert city.locations()["name"].isna().all()
    assert command(*rename, "--write")[0] == 0
    assert city.locations()["name"]["gym"] == "Gym"


def test_drop_and_erase_ask_first_and_take_any_name_as_text(command, store, city):
    odd, before = load_town(store.city(AWKWARD[2] + city.name, city.timezone)), snapshot(load_town(city))
    for refusal in ("", "n\n"):
        assert "Nothing was changed" in command("drop", "--city", odd.name, answer=refusal)[0]
        assert "Nothing was changed" in command("erase", "--city", odd.name, "--user", "ann", answer=refusal)[0]
    assert snapshot(odd) == before
    assert command("erase", "--city", odd.name, "--user", "ann", "--yes")[0] == 0
    assert list(odd.people().index) == ["bob", "cy"]
    assert command("drop", "--city", odd.name, answer="y\n")[0] == 0
    assert odd.name not in store.cities()
    assert snapshot(city) == before


def test_a_relationship_is_printed_with_its_properties(command, city):
    text = "MATCH path = (:User {city: $city, id: 'cy'})-[link]->() RETURN link, path"
    (row,) = json.loads(command("query", text, "--city", load_town(city).name, "--format", "json")[1])
    assert row["link"] == {"visits": 1, "starts": [1583506800]}
    assert [row["path"][0]["id"], row["path"][1], row["path"][2]["id"]] == ["cy", "VISITED", "spot"]
