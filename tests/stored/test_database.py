"""A database of format 1, restored into a server of its own, which these tests then share with others and disturb."""

import hashlib
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest

import analytics
import graphstore
from graphstore import ServerError
from graphstore.server.local import LocalServer
from graphstore.store import check_backup
from tests.faults.trials import IN_PARTS, Cycle, fill_disk, kill_server
from tests.graphs import load_town, snapshot

FORMAT_1 = Path(__file__).with_name("format1.dump")
DIGEST = "efd467c1b1918c76"
COUNTS = "MATCH (n) RETURN count(n) AS nodes, COUNT { ()-->() } AS links"


@pytest.fixture(scope="module", autouse=True)
def own_server(tmp_path_factory):
    with pytest.MonkeyPatch.context() as environment:
        environment.setenv("URBANGRAPH_HOME", str(tmp_path_factory.mktemp("stored")))
        environment.setenv("URBANGRAPH_HEAP_MB", "512")
        LocalServer().restore(FORMAT_1, check_backup)
        yield
        LocalServer().stop()


@pytest.fixture
def old():
    with graphstore.connect() as store:
        yield store.city("format1")


def digest(city):
    return hashlib.sha256("".join(snapshot(city, history=True)).encode()).hexdigest()[:16]


@contextmanager
def altered(store, change, back):
    store.rows(change)
    try:
        before = store.rows(COUNTS)
        yield
        assert store.rows(COUNTS) == before
    finally:
        store.rows(back)


def test_a_database_of_format_1_opens_whole(old, tmp_path):
    assert digest(old) == DIGEST
    assert {run.analysis for run in old.store.runs(old.name)} == {"gaps", "crane", "communities", "lifestyles"}
    assert [load["kind"] for load in old.loads()] == ["areas", "places", "people", "visits", "patterns", "panel"]
    assert old.visits()["count"].sum() == old.loads()[3]["ledger"].rows_kept
    assert len(old.flows("patterns").table) and len(old.flows("visits").table)
    assert analytics.write_report(old, tmp_path / "report.html").read_text().count("<figure") > 10


def test_a_newer_format_is_refused_untouched(old):
    newer = altered(old.store, "MATCH (s:Schema) SET s.format = 99", "MATCH (s:Schema) SET s.format = 1")
    with newer, pytest.raises(ServerError, match=r"format 99.*Upgrade"):
        graphstore.connect()


def test_a_database_in_which_someone_else_uses_our_labels_is_refused_untouched(old):
    theirs = altered(
        old.store, "MATCH (s:Schema) REMOVE s:Schema SET s:Away", "MATCH (s:Away) REMOVE s:Away SET s:Schema"
    )
    with theirs, pytest.raises(ServerError, match=r"already has nodes labelled .*User"):
        graphstore.connect()


def test_other_data_on_the_server_is_left_alone(old):
    store, films = old.store, "MATCH (a:Film)-[r]->(b:Film) RETURN a{.*}, r{.*}, b{.*}"
    store.rows("CREATE (:Film {city: 'town', id: 'cafe'})-[:VISITED {visits: 1}]->(:Film {city: 'town', id: 'ann'})")
    before = store.rows(films)
    load_town(store.city("town", "America/New_York")).erase("ann")
    store.drop("town")
    assert store.rows(films) == before != []


def test_a_killed_server_and_a_full_disk_leave_each_write_whole_or_absent():
    cycle, rng = Cycle("town", IN_PARTS), np.random.default_rng(0)
    faults = iter([kill_server, fill_disk])
    outcomes = list(cycle.disturbed(lambda *target: next(faults)(*target), rng, only=["load visits", "write-back"]))
    assert [(outcome.found != "torn", outcome.mended) for outcome in outcomes] == [(True, True)] * 2
    with graphstore.connect() as store:
        assert digest(store.city("format1")) == DIGEST
