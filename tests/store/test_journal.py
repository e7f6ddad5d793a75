import os
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import graphstore
from graphstore import InputError, ServerError
from graphstore.writing.journal import Step
from graphstore.writing.steps import city_step
from tests.graphs import load_town, snapshot, town_areas, town_visits, visits

RENAME = "MATCH (p:Location {city: $city, id: $id}) SET p.name = 'changed'"


@pytest.fixture
def in_parts(monkeypatch):
    monkeypatch.setenv("URBANGRAPH_TRANSACTION_ROWS", "6")


def leftovers(city):
    return len(city.store.rows("MATCH (j:Journal) WHERE $city IN j.cities RETURN j", city=city.name))


def test_a_write_in_parts_gives_the_graph_of_a_single_transaction(store, new_city, monkeypatch):
    whole = load_town(new_city())
    monkeypatch.setenv("URBANGRAPH_TRANSACTION_ROWS", "6")
    parts = load_town(new_city())
    assert snapshot(parts) == snapshot(whole)
    store.drop(parts.name)
    assert snapshot(parts) == ["{}"]
    assert leftovers(parts) == 0


def test_a_statement_that_fails_half_way_through_a_transaction_changes_nothing(store, city):
    before = snapshot(load_town(city), history=True)
    steps = [Step(RENAME, {"city": city.name, "id": "cafe"}), Step("RETURN 1 / 0", {})]
    with pytest.raises(ServerError, match="by zero"), city.locked():
        store.journal.commit(steps, [city.name], "test")
    assert snapshot(city, history=True) == before


@pytest.mark.parametrize("failure", [OSError, KeyboardInterrupt])
def test_a_failure_half_way_through_a_write_in_parts_changes_nothing(store, city, in_parts, failure):
    before = snapshot(load_town(city), history=True)

    def steps():
        yield from [Step(RENAME, {"city": city.name, "id": "cafe"}, rows=5)] * 4
        raise failure

    with pytest.raises(failure), city.locked():
        store.journal.commit(steps(), [city.name], "test")
    assert snapshot(city, history=True) == before
    with city.locked():
        assert leftovers(city) == 0


def test_the_next_reader_finishes_a_sealed_write(store, city, in_parts):
    load_town(city)
    gate = "MATCH (p:Location {city: $city, id: 'mall'}) RETURN 1 / COUNT { (p) WHERE p.name = 'changed' }"
    steps = [
        city_step(city.name, {}),
        Step(RENAME, {"city": city.name, "id": "cafe"}, rows=9),
        Step(gate, {"city": city.name}),
        Step(RENAME, {"city": city.name, "id": "gym"}),
    ]
    with pytest.raises(ServerError), city.locked():
        store.journal.commit(steps, [city.name], "test")
    store.rows(RENAME, city=city.name, id="mall")
    with graphstore.connect() as other:
        assert list(other.city(city.name).locations().dropna(subset="name").index) == ["cafe", "gym", "mall"]
    assert leftovers(city) == 0


def test_steps_side_by_side_that_wait_for_each_other_are_each_applied_once(store, city, in_parts):
    load_town(city)
    crossing = """UNWIND $ids AS id MATCH (p:Location {city: $city, id: id})
        CALL (p) { SET p.held = true WITH p SET p.times = coalesce(p.times, 0) + 1 }
        WITH p UNWIND range(1, 300000) AS pause RETURN count(*)"""
    orders = [["cafe", "gym"], ["gym", "cafe"]] * 3
    steps = [Step(crossing, {"city": city.name, "ids": ids}, 5, alongside=n > 0) for n, ids in enumerate(orders)]
    with city.locked():
        store.journal.commit(steps, [city.name], "test")
    assert city.read("Location", "times").to_dict() == {"cafe": 6, "gym": 6}


def test_waves_keep_their_order_and_nothing_is_repeated_while_others_read(store, city, in_parts):
    load_town(city)
    note = "MATCH (c:City {name: $city}) SET c.held = true WITH c SET c.waves = coalesce(c.waves, []) + $wave"
    steps = [Step(note, {"city": city.name, "wave": n // 4}, 5, alongside=n % 4 > 0) for n in range(40)]
    written = threading.Event()

    def read():
        with graphstore.connect() as other:
            while not written.is_set():
                other.city(city.name)

    with ThreadPoolExecutor(2) as pool, city.locked():
        readers = [pool.submit(read) for _ in range(2)]
        try:
            store.journal.commit(steps, [city.name], "test")
        finally:
            written.set()
    assert [reader.exception() for reader in readers] == [None, None]
    assert city.properties()["waves"] == [n // 4 for n in range(40)]


def test_a_failure_stops_the_other_writers_and_leaves_their_steps_to_the_next_command(store, city, in_parts):
    load_town(city)
    opened = "MATCH (c:City {name: $city}) WITH COUNT { (c) WHERE c.opened } AS opened RETURN "
    endless = Step(opened + "1 - opened", {"city": city.name}, 9, repeat=True, alongside=True)
    with pytest.raises(ServerError, match="by zero"), city.locked():
        store.journal.commit([Step(opened + "1 / opened", {"city": city.name}), endless], [city.name], "test")
    assert leftovers(city) == 1
    store.rows("MATCH (c:City {name: $city}) SET c.opened = true", city=city.name)
    assert city.properties()["opened"] and leftovers(city) == 0


def test_the_servers_cores_and_heap_allow_several_writers(store):
    assert store.journal._writers() in ((1,) if os.cpu_count() == 1 else (2, 3, 4))


def test_vectors_pass_through_the_journal_unchanged(city, in_parts):
    ids, vectors = load_town(city).locations().index, np.random.default_rng(0).standard_normal((4, 300), np.float32)
    city.write("Location", "embedding_mine", ids[:4], vectors)
    assert np.array_equal(city.read("Location", "embedding_mine"), vectors)


def test_two_commands_on_one_city_take_turns(city):
    def load():
        with graphstore.connect() as other:
            other.city(city.name, "America/New_York").load_visits(town_visits())

    writers = [threading.Thread(target=load) for _ in range(2)]
    with city.locked():
        for writer in writers:
            writer.start()
        city.load_visits(visits(("ann", "cafe", "2020-03-03 09:00", 30)))
        time.sleep(1)
        assert len(city.visits()) == 1
    for writer in writers:
        writer.join()
    assert len(city.visits()) == len(town_visits())
    assert len(city.loads()) == 2


def test_a_command_that_has_lost_its_lock_cannot_commit(store, city):
    before = snapshot(load_town(city), history=True)
    with pytest.raises(ServerError), city.locked():
        idle = store.rows(
            "SHOW TRANSACTIONS YIELD transactionId, metaData WHERE $city IN metaData.locks", city=city.name
        )
        store.rows("TERMINATE TRANSACTIONS $ids", ids=[row["transactionId"] for row in idle])
        city.load_visits(visits(("ann", "cafe", "2021-03-03 09:00")))
    assert snapshot(city, history=True) == before


def test_a_column_that_neo4j_would_refuse_never_reaches_the_journal(city, in_parts):
    with pytest.raises(InputError, match="null character"):
        city.load_areas(town_areas().assign(**{"a\0b": 1.5}))
    assert leftovers(city) == 0
