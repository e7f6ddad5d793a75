"""A city's life as a cycle of writes, each disturbed part-way in a process of its own, then checked and repeated."""

import multiprocessing
import os
import resource
import signal
import sys
import time
from contextlib import closing, suppress
from typing import NamedTuple

import numpy as np
import pandas as pd
import psutil

import graphstore
from graphstore import Ledger, MissingDataError, ServerError
from graphstore.parameters import Parameters
from graphstore.server.local import LocalServer
from tests.faults.relay import Relay
from tests.graphs import EAST, NORTH, WEST, snapshot, town_areas, town_places, town_visits

TIMEZONE = "America/New_York"
ONE_TRANSACTION, IN_PARTS = 100_000, 12
PATIENCE_S = 120

_processes = multiprocessing.get_context("forkserver")
_processes.set_forkserver_preload(
    [__name__, *(f"graphstore.loading.{kind}" for kind in ("areas", "visits", "patterns"))]
)


def _load_stays(city):
    stays = pd.DataFrame({"user": ["cy", "ann"], "place": ["gym", "cafe"], "start": 1583244600.0, "duration": 45.0})
    city.load_stays(stays, pd.DataFrame(index=pd.Index([], dtype="str")), Ledger("pings"), Parameters())


def _write_back(city, people):
    with city.store.running("groups", [city], Parameters()) as run:
        output = run.output(city, "groups")
        output.set("User", "embedding_groups", people, np.eye(len(people)))
        output.set("User", "community_groups", people, np.arange(len(people)))
        output.nodes("Community", pd.DataFrame({"size": 1}, people))
        output.link("MEMBER_OF", "User", people, "Community", people)


WRITES = {
    "load areas": lambda city: city.load_areas(town_areas()),
    "load places": lambda city: city.load_places(town_places()),
    "load people": lambda city: city.load_people(pd.DataFrame({"user": ["cy", "dee"], "home": [NORTH, EAST]})),
    "load visits": lambda city: city.load_visits(town_visits()),
    "load patterns": lambda city: city.load_patterns(pd.DataFrame({"cbg": [WEST, EAST], "poi": "gym", "visits": 5})),
    "load panel": lambda city: city.load_panel(pd.DataFrame({"id": [WEST, EAST], "devices": [50, 100]})),
    "write-back": lambda city: _write_back(city, ["ann", "bob", "cy"]),
    "write-back over another": lambda city: _write_back(city, ["dee", "bob"]),
    "load pings": _load_stays,
    "erase": lambda city: city.erase("bob"),
    "drop": lambda city: city.store.drop(city.name),
}


class Outcome(NamedTuple):
    write: str
    found: str
    """What the next command found: "old", "new" or "torn"."""
    journal: bool
    """Whether the fault left a journal behind."""
    mended: bool
    """Whether repeating the write gave the graph of an undisturbed run."""


def _child(environment, name, write, parent):
    os.environ.update(environment)
    signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.stderr = sys.stdout = open(os.devnull, "w")  # noqa: PTH123, SIM115
    with suppress(ServerError, KeyboardInterrupt), graphstore.connect() as store:
        commit = store.journal.commit

        def announced(*arguments):
            parent.send("writing")
            parent.recv()
            commit(*arguments)
            parent.send("written")

        store.journal.commit = announced
        WRITES[write](store.city(name, TIMEZONE))
    signal.signal(signal.SIGINT, signal.SIG_IGN)


class Cycle:
    """Runs on the local server that `URBANGRAPH_HOME` names."""

    def __init__(self, name, transaction_rows):
        self.name, self.rows = name, transaction_rows
        self.states, self.seconds = [self._state()], {}
        for write in WRITES:
            self.seconds[write] = self._attempt(write)
            self.states.append(self._state())

    def disturbed(self, fault, rng, only=WRITES):
        """Go round once, with the fault at a random moment of each write."""
        for number, write in enumerate(WRITES):
            old, new = self.states[number : number + 2]
            if write in only:
                self._attempt(write, fault, rng.uniform(0, 1.1) * self.seconds[write])
            with graphstore.connect() as store:
                journal = bool(store.rows("MATCH (j:Journal) WHERE $name IN j.cities RETURN j", name=self.name))
                # A commit that the server has received may outlive its sender; the lock waits for it.
                with store.locked([self.name]):
                    state = snapshot(store.city(self.name))
                with suppress(MissingDataError):
                    WRITES[write](store.city(self.name, TIMEZONE))
                if write in only:
                    found = "old" if state == old else "new" if state == new else "torn"
                    yield Outcome(write, found, journal, snapshot(store.city(self.name)) == new)

    def _state(self):
        with graphstore.connect() as store:
            return snapshot(store.city(self.name))

    def _attempt(self, write, fault=None, after_s=0):
        address = LocalServer().start()
        ours, theirs = _processes.Pipe()
        with closing(Relay(address.uri)) as relay:
            environment = {
                "NEO4J_URI": relay.uri,
                "NEO4J_PASSWORD": address.password,
                "URBANGRAPH_TRANSACTION_ROWS": str(self.rows),
            }
            child = _processes.Process(target=_child, args=(environment, self.name, write, theirs))
            child.start()
            theirs.close()
            assert ours.recv() == "writing"
            start = time.perf_counter()
            ours.send("go")
            if fault:
                time.sleep(after_s)
                fault(child, relay)
            else:
                assert ours.recv() == "written"
            seconds = time.perf_counter() - start
            child.join(PATIENCE_S)
            assert child.exitcode in (0, -signal.SIGKILL, -signal.SIGINT), f"{write} hung or crashed"
        return seconds


def kill_command(child, relay):
    child.kill()


def interrupt(child, relay):
    with suppress(ProcessLookupError):
        os.kill(child.pid, signal.SIGINT)


def drop_connection(child, relay):
    relay.cut()


def kill_server(child, relay):
    server = psutil.Process(LocalServer().status().pid)
    server.kill()
    child.join(PATIENCE_S)
    while LocalServer().status():
        time.sleep(0.05)


def fill_disk(child, relay):
    """No file of the server can grow or be written, until the user makes room and restarts it."""
    server = psutil.Process(LocalServer().status().pid)
    room = server.rlimit(resource.RLIMIT_FSIZE)
    server.rlimit(resource.RLIMIT_FSIZE, (1, room[1]))
    child.join(PATIENCE_S)
    server.rlimit(resource.RLIMIT_FSIZE, room)
    LocalServer().stop()
