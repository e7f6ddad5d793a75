"""Run a command or a script as a whole process, and find where its time goes by sampling its stack."""

import atexit
import json
import os
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from types import FrameType
from typing import NamedTuple

INTERVAL_S = 0.005
STAGES = {
    "Start-up": re.compile(r"<frozen importlib|numba/core/"),
    "Writing": re.compile(r"graphstore/writing/(journal|steps|links|tiles|clearing)"),
    "Neo4j": re.compile(r"graphstore/(export|walks|connection)"),
    "Reading": re.compile(r"graphstore/reading"),
}
"""The innermost frame that matches one of these decides; a statement sent by the journal is writing."""


class Timing(NamedTuple):
    seconds: Counter[str]
    """By stage."""
    peak_gb: float


def row(*timings: Timing, parts: Iterable[str] = ()) -> dict[str, str]:
    """The cells of a table for one command, or for several in turn."""
    seconds = sum((timing.seconds for timing in timings), Counter[str]())
    names = "Start-up", "Reading", "Neo4j", *parts, "Computing", "Writing"
    stages = {name: f"{seconds[name]:.1f}" for name in names}
    return {"Seconds": f"{seconds.total():.1f}", **stages, "Peak GB": f"{max(one.peak_gb for one in timings):.2f}"}


def peak_gb(pid: int) -> float:
    return int(re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())[0]) * 1024 / 1e9


def stage_of(frame: FrameType | None, parts: dict[str, str]) -> str:
    found, part = "Computing", None
    while frame:
        file = frame.f_code.co_filename
        stage = next((name for name, files in STAGES.items() if files.search(file)), None)
        if stage in ("Start-up", "Writing") and found in ("Computing", "Neo4j"):
            return stage
        found = stage if stage and found == "Computing" else found
        part = next((name for name, ending in parts.items() if file.endswith(ending)), part)
        frame = frame.f_back
    return part if part and found == "Computing" else found


def staged(*arguments: object, parts: dict[str, str] | None = None, **environment: str) -> Timing:
    """Time `urbangraph` with these arguments, or a script after "-c". `parts` splits computing by the file it is in."""
    with tempfile.NamedTemporaryFile() as record:
        command = [sys.executable, "-m", __spec__.name, record.name, json.dumps(parts or {}), *map(str, arguments)]
        start = time.perf_counter()
        done = subprocess.run(command, env=os.environ | environment, capture_output=True, text=True)
        total = time.perf_counter() - start
        if done.returncode:
            raise RuntimeError(f"{arguments}: {done.stderr}")
        seconds = Counter(json.loads(Path(record.name).read_text()))
    peak = seconds.pop("peak_gb")
    seconds["Start-up"] += total - seconds.total()
    print(*(str(word)[-40:] for word in arguments[:2]), row(Timing(seconds, peak)), file=sys.stderr, flush=True)
    return Timing(seconds, peak)


def _sample(record: Path, parts: dict[str, str]) -> None:
    seconds, last = Counter[str](), time.perf_counter()

    def look(_: int, frame: FrameType | None) -> None:
        nonlocal last
        now = time.perf_counter()
        seconds[stage_of(frame, parts)] += now - last
        last = now
        signal.setitimer(signal.ITIMER_REAL, INTERVAL_S)

    @atexit.register
    def save() -> None:
        signal.signal(signal.SIGALRM, signal.SIG_IGN)
        record.write_text(json.dumps({**seconds, "peak_gb": peak_gb(os.getpid())}))

    signal.signal(signal.SIGALRM, look)
    signal.setitimer(signal.ITIMER_REAL, INTERVAL_S)


if __name__ == "__main__":
    _sample(Path(sys.argv.pop(1)), json.loads(sys.argv.pop(1)))
    if sys.argv[1] == "-c":
        exec(sys.argv[2], {})
    else:
        from analytics.cli.main import main

        main()
