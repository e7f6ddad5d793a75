"""The peak memory of a job, apart from that of the benchmark around it."""

import resource
import sys
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from typing import Any, TypeVar

T = TypeVar("T")
RSS_UNIT_BYTES = 1 if sys.platform == "darwin" else 1024


def in_fresh_process(job: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    """What `job` returns, and the peak resident memory of its process in GB."""
    # A spawned process would inherit this one's peak.
    with ProcessPoolExecutor(1, get_context("forkserver")) as pool:
        return pool.submit(_measured, job, *arguments).result()


def _measured(job: Callable[..., T], *arguments: Any) -> tuple[T, float]:
    return job(*arguments), resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * RSS_UNIT_BYTES / 1e9
