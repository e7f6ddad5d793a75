"""The stays do not depend on how the pings are shared out, nor on who works on them."""

import logging.handlers
import os
import signal
import socket
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics import find_stays
from analytics.traces import partition, workers
from analytics.traces.parameters import StayParameters
from graphstore.errors import InputError, ServerError
from graphstore.reading import pings_columns
from tests.traces.trips import crowd

PINGS = crowd(people=30)
LOOPBACK = {"host": "127.0.0.1", "scheduler_port": 0, "dashboard_address": "127.0.0.1:0"}


def scattered(folder, files, seed=0):
    """The pings, some of them twice, in any order over several files."""
    rng = np.random.default_rng(seed)
    rows = rng.permutation(np.r_[np.arange(len(PINGS)), rng.integers(0, len(PINGS), 100)])
    for k, some in enumerate(np.array_split(rows, files)):
        PINGS.iloc[some].to_parquet(folder / f"{k}.parquet", index=False)
    return folder


def assert_same(found, expected):
    assert len(expected) > 300
    pd.testing.assert_frame_equal(found, expected, check_exact=True)


@settings(max_examples=6)
@given(st.integers(0, 2**32), st.integers(1, 6), st.sampled_from([300, 10**6]), st.sampled_from([1, None]))
def test_any_order_and_any_split_give_the_same_stays(tmp_path_factory, seed, files, part_size, threads):
    stays = find_stays(scattered(tmp_path_factory.mktemp("pings"), files, seed), part_size=part_size, threads=threads)
    assert_same(stays, find_stays(PINGS))
    assert stays.attrs["ledger"]["dropped"] == {"repeated": 100}


def test_frames_in_any_order_give_the_same_stays():
    expected = find_stays(PINGS)
    assert_same(find_stays(PINGS.sample(frac=1, random_state=0)), expected)
    assert_same(find_stays(pd.concat([PINGS[1::2], PINGS[::2]])), expected)
    assert_same(find_stays(PINGS[1::2], PINGS[::2]), expected)


def test_a_second_pass_over_many_spills_gives_the_same_stays(tmp_path, monkeypatch):
    monkeypatch.setattr(partition, "MAX_SPILLS_PER_PART", 5)
    monkeypatch.setattr(workers, "TASKS_AHEAD", 3)
    assert_same(find_stays(scattered(tmp_path, 2), part_size=150), find_stays(PINGS))


def test_no_ping_is_left_in_the_working_folder(tmp_path):
    find_stays(PINGS[::2], PINGS[1::2], work_dir=str(tmp_path))
    with pytest.raises(InputError, match="no column"):
        find_stays(PINGS, PINGS.drop(columns="time"), work_dir=str(tmp_path))
    assert not list(tmp_path.iterdir())
    with pytest.raises(InputError, match="not a folder"):
        find_stays(PINGS, work_dir=str(tmp_path / "absent"))


@pytest.fixture(scope="module")
def cluster():
    find_stays(PINGS[::2], PINGS[1::2])  # The workers then find the kernels compiled.
    with LocalCluster(n_workers=3, threads_per_worker=1, memory_limit=None, silence_logs=50, **LOOPBACK) as cluster:
        yield cluster


def test_a_cluster_gives_exactly_the_stays_and_the_ledger_of_one_machine(cluster, tmp_path):
    folder = scattered(tmp_path, 6)
    stays, expected = find_stays(folder, scheduler=cluster.scheduler_address, part_size=300), find_stays(folder)
    assert_same(stays, expected)
    assert stays.attrs == expected.attrs


def test_a_file_that_a_worker_cannot_read_is_named(cluster, tmp_path):
    (scattered(tmp_path, 2) / "1.parquet").write_bytes(b"PAR1")
    with pytest.raises(InputError, match=r"1\.parquet"):
        find_stays(tmp_path, scheduler=cluster.scheduler_address)


def test_workers_that_are_killed_while_reading_and_while_finding_stays_change_nothing(cluster, tmp_path):
    deaths = tmp_path / "deaths"
    deaths.mkdir()

    class Killer(WorkerPlugin):
        """In each stage, the first worker to finish a task is killed before it can say so."""

        def transition(self, key, start, finish, **_):
            if finish == "memory":
                try:
                    Path(deaths, key.partition("-")[0]).touch(exist_ok=False)
                except FileExistsError:
                    return
                os.kill(os.getpid(), signal.SIGKILL)

    with Client(cluster, set_as_default=False) as client:
        client.register_plugin(Killer(), name="killer")
        stays = find_stays(scattered(tmp_path, 6), scheduler=cluster.scheduler_address, part_size=300)
        client.unregister_worker_plugin("killer")
    assert sorted(path.name for path in deaths.iterdir()) == ["_spill", "_stays_of"]
    assert_same(stays, find_stays(PINGS))
    assert stays.attrs["ledger"]["dropped"] == {"repeated": 100}


def test_a_scheduler_that_does_not_answer_gets_a_message(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_TIMEOUT_S", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(ServerError, match="No Dask scheduler answers"):
            find_stays(PINGS, scheduler=f"tcp://127.0.0.1:{deaf.getsockname()[1]}")


def test_a_scheduler_that_goes_away_gets_one_message_and_no_traceback(monkeypatch):
    monkeypatch.setattr(workers, "CONNECT_TIMEOUT_S", 2)
    log = logging.handlers.BufferingHandler(100)
    log.setLevel(logging.ERROR)
    monkeypatch.setattr(logging.getLogger("distributed.client"), "handlers", [log])
    with LocalCluster(n_workers=1, processes=False, protocol="tcp", **LOOPBACK) as cluster:

        def lose_scheduler():
            with workers.start_workers(StayParameters(scheduler=cluster.scheduler_address)) as started:
                cluster.close()
                list(started.results([os.getpid]))

        with pytest.raises(ServerError, match="has gone"):
            lose_scheduler()
    assert not log.buffer


@pytest.mark.parametrize("kind", ["str", "category"])
def test_a_frame_in_several_tasks_gives_the_same_stays_although_whole_runs_are_dropped(monkeypatch, kind):
    poor = PINGS["user"].isin(PINGS["user"].unique()[::7]) | (np.arange(len(PINGS)) % 50 == 0)
    expected = find_stays(PINGS[~poor].sample(frac=1, random_state=0))
    monkeypatch.setattr(pings_columns, "ROWS_PER_TASK", 97)
    pings = PINGS.astype({"user": kind})
    pd.testing.assert_frame_equal(find_stays(pings.assign(accuracy=500.0 * poor)), expected)
    pd.testing.assert_frame_equal(find_stays(pings.assign(time=pings["time"].mask(poor))), expected)
    assert len(expected) > 200
