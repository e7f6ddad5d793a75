"""Faults during writes.

A small town goes through every kind of load, two write-backs, an erasure and a drop, each in a process of its own.
The fault strikes at a seeded random moment between the start and the end of the write. Half of the rounds lower the
size of a transaction, so that writes go through the journal. A trial is lost if the next command finds neither the
old graph nor the new one, or if repeating the write does not give the graph of an undisturbed run. A full disk is a
file size limit of one byte on the server's process.
"""

import numpy as np
import pandas as pd

from benchmarks.server import scratch_store
from tests.faults import trials

EVERY_WRITE = list(trials.WRITES)
FAULTS = {
    "SIGKILL to the command": (trials.kill_command, 10, EVERY_WRITE),
    "Ctrl-C": (trials.interrupt, 1, EVERY_WRITE),
    "Dropped connection": (trials.drop_connection, 1, EVERY_WRITE),
    "SIGKILL to the server": (trials.kill_server, 1, EVERY_WRITE),
    "Full disk": (trials.fill_disk, 1, ["load visits", "write-back"]),
}


def run(scale: float = 1) -> list[dict[str, object]]:
    rng, rows = np.random.default_rng(0), []
    with scratch_store():
        trials.Cycle("warm-up", trials.IN_PARTS)
        cycles = [trials.Cycle(f"town {size}", size) for size in (trials.ONE_TRANSACTION, trials.IN_PARTS)]
        for name, (fault, rounds, writes) in FAULTS.items():
            found = pd.DataFrame(
                outcome
                for cycle in cycles * max(1, round(rounds * scale))
                for outcome in cycle.disturbed(fault, rng, writes)
            )
            rows.append(
                {
                    "Fault": name,
                    "Trials": len(found),
                    "Old graph": (found["found"] == "old").sum(),
                    "New graph": (found["found"] == "new").sum(),
                    "Left a journal": found["journal"].sum(),
                    "Lost or duplicated anything": ((found["found"] == "torn") | ~found["mended"]).sum(),
                }
            )
    return rows
