"""Stays from more pings than fit in memory.

`write_stays` goes from the unsorted Parquet files of the `stays` benchmark to one Parquet file of stays, on every core.
Each row is one run in a fresh process, with its peak resident memory. Above about a billion pings, grouping them by
person takes a second pass over the disk; the third row forces that pass with small parts, and its cost per ping gives
the estimate for the 67 billion pings of the lifestyles paper. That is an estimate and was not run: it takes time to be
linear in pings, and a disk that keeps up as this machine's file cache does, while the small parts overstate the cost of
each task. The last rows are one person who sends a ping every second from one spot, where a quadratic rule would take
four times as long for twice the pings.
"""

import os
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
import pandas as pd

from analytics.synthetic.pings import make_pings
from analytics.traces.partition import MAX_SPILLS_PER_PART
from analytics.traces.study import find_stays, write_stays
from benchmarks.memory import in_fresh_process
from benchmarks.stays_data import plant, write_files
from benchmarks.timing import timed

PINGS, PAPER_PINGS = 100_000_000, 67e9
START = pd.Timestamp("2024-04-01", tz="UTC")


class Run(NamedTuple):
    pings: int
    seconds: float
    peak_gb: float

    def row(self, job: str, target: str = "") -> dict[str, str]:
        return {
            "Job": f"{self.pings / 1e6:.0f}M pings, {job}",
            "Time": f"{self.seconds:.3g} s",
            "Per ping": f"{1e9 * self.seconds / self.pings:.0f} ns",
            "Memory": f"{self.peak_gb:.2f} GB",
            "Target": target,
        }


def at_one_spot(days: int) -> pd.DataFrame:
    stay = pd.DataFrame({"user": ["a"], "place": "0", "time": START, "duration": 1440 * days})
    return make_pings(stay, plant(1)[1], np.random.default_rng(2), interval_s=1, noise_m=10)


def _measure(folder: Path, parameters: dict[str, int]) -> tuple[int, float]:
    with TemporaryDirectory() as out:
        at_one_spot(1).to_parquet(Path(out, "warm.parquet"))
        find_stays(Path(out, "warm.parquet"))
        seconds, ledger = timed(lambda: write_stays(folder, out=Path(out, "stays.parquet"), **parameters))
    return ledger.rows_read, seconds


def measure(folder: Path, **parameters: int) -> Run:
    (pings, seconds), peak_gb = in_fresh_process(_measure, folder, parameters)
    return Run(pings, seconds, peak_gb)


def run(scale: float = 1) -> list[dict[str, str]]:
    pings = round(PINGS * scale)
    with TemporaryDirectory() as name:
        few, many = Path(name, "few"), Path(name, "many")
        write_files(pings // 10, few)
        write_files(pings, many)
        os.sync()  # Or writing the input to disk would count towards the first run.
        small, large = measure(few), measure(many)
        twice = measure(many, part_size=round(0.9 * pings / MAX_SPILLS_PER_PART))
    growth = 10 * (large.seconds / large.pings) / (small.seconds / small.pings)
    met = growth <= 12 and large.peak_gb < 3
    hours = PAPER_PINGS * twice.seconds / twice.pings / 3600
    spot = {days: timed(partial(find_stays, at_one_spot(days)), 3)[0] for days in (1, 2)}
    return [
        small.row("files to stays"),
        large.row(
            "files to stays",
            f"under 3 GB, at most 12× the time for 10× the pings: {growth:.1f}×" + ("" if met else ", missed"),
        ),
        twice.row("with the second pass"),
        {"Job": "67 billion pings (estimate)", "Time": f"{hours:.1f} h"},
        *({"Job": f"{86_400 * days:,} pings at one spot", "Time": f"{s:.3g} s"} for days, s in spot.items()),
    ]
