from itertools import pairwise

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstore.writing.clearing import delete_steps
from graphstore.writing.tiles import tiles
from tests.graphs import load_town, snapshot


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(0, 20), st.integers(1, 9)), min_size=1), st.integers(1, 60))
def test_tiles_hold_each_link_once_in_order_and_within_the_limit(links, limit):
    tail, head, weight = np.array(links).T
    groups = list(tiles(tail, head, weight, limit))
    assert sorted(np.concatenate(groups)) == list(range(len(links)))
    for group in groups:
        assert (np.diff(group) > 0).all()
        assert weight[group[:-1]].sum() < limit


def test_steps_that_follow_each_other_share_no_node():
    tail, head = np.random.default_rng(0).integers(5_000, size=(2, 50_000))
    groups = list(tiles(tail, head, np.ones(len(tail), int), 900))
    for first, second in pairwise(groups):
        assert set(tail[first]).isdisjoint(tail[second]) and set(head[first]).isdisjoint(head[second])


@pytest.mark.parametrize("transaction_rows", ["100000", "200"])
def test_many_visits_in_two_loads_are_all_there_once(city, monkeypatch, transaction_rows):
    monkeypatch.setenv("URBANGRAPH_TRANSACTION_ROWS", transaction_rows)
    rng = np.random.default_rng(0)
    given = pd.DataFrame({"user": rng.integers(80, size=2_000), "place": rng.zipf(1.3, 2_000) % 90}).astype("str")
    given = given.assign(time=1.6e9 + np.arange(len(given)), duration=rng.choice([np.nan, 5, 30], len(given)))
    city.load_visits(given[::2])
    city.load_visits(given[1::2])
    stored = city.visits().rename(columns={"start": "time"}).sort_values("time", ignore_index=True)
    pd.testing.assert_frame_equal(stored[given.columns].astype(given.dtypes), given)
    assert len(city.visit_counts()) == given.groupby(["user", "place"]).ngroups


def test_a_drop_leaves_nothing_of_a_city_and_all_of_another(store, new_city, monkeypatch):
    dropped, kept = load_town(new_city()), load_town(new_city())
    before = snapshot(kept)
    monkeypatch.setenv("URBANGRAPH_TRANSACTION_ROWS", "8")
    store.drop(dropped.name)
    assert (snapshot(dropped), snapshot(kept)) == (["{}"], before)


def test_a_handle_that_has_become_another_citys_deletes_nothing(store, new_city):
    ours, other = load_town(new_city()), load_town(new_city())
    before = snapshot(other)
    handles = store.query("MATCH (:User {city: $city})-[link]->() RETURN id(link) AS id", city=other.name)["id"]
    with ours.locked():
        store.journal.commit(delete_steps(ours.name, [handles.to_numpy()]), [ours.name], "test")
    assert len(handles) and snapshot(other) == before
