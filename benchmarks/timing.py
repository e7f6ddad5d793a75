"""The stopwatch and the row format that the benchmarks share."""

import time
from collections.abc import Callable
from typing import TypeVar

T = TypeVar("T")


def timed(job: Callable[[], T], repeats: int = 1) -> tuple[float, T]:
    """The shortest wall time of `job` in seconds, and what it last returned."""
    seconds = []
    for _ in range(repeats):
        start = time.perf_counter()
        result = job()
        seconds.append(time.perf_counter() - start)
    return min(seconds), result


def versus(job: str, ours_s: float, peer: str, peer_s: float, target: float, quality: str = "") -> dict[str, str]:
    """One row of a side-by-side table."""
    return {
        "Job": job,
        "Ours": f"{ours_s:.3g} s",
        "Peer": f"{peer}: {peer_s:.3g} s",
        "Ratio": f"{peer_s / ours_s:.1f}×",
        "Target": f"{target:g}×" + ("" if peer_s / ours_s >= target else ", missed"),
        "Quality, ours / peer's": quality,
    }
