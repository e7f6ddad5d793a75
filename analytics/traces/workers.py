"""Who does the work, threads or Dask workers, and the folder through which they exchange pings."""

import asyncio
import logging
import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from importlib.metadata import version
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import numba

from analytics.traces.parameters import StayParameters
from graphstore.errors import InputError, ServerError

T = TypeVar("T")

CONNECT_TIMEOUT_S = 10
FIRST_WORKER_TIMEOUT_S = 60
TASKS_AHEAD = 2_000
"""Enough to keep a large cluster busy, and few enough that neither tasks nor results pile up on it."""


@dataclass(frozen=True)
class Workers:
    submit: Callable[[Callable[[], Any]], Any]
    folder: Path
    """Only this user can read it, and it is gone afterwards."""

    def results(self, tasks: Iterable[Callable[[], T]]) -> Iterator[T]:
        """In the order of the tasks. Dask's own `map` would keep every result on the cluster until the last is in."""
        pending = deque[Any]()
        for task in tasks:
            pending.append(self.submit(task))
            if len(pending) > TASKS_AHEAD:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


def thread_count(p: StayParameters) -> int:
    return min(p.threads or numba.config.NUMBA_NUM_THREADS, numba.config.NUMBA_NUM_THREADS)


@contextmanager
def start_workers(p: StayParameters) -> Iterator[Workers]:
    parent = None if p.work_dir is None else Path(p.work_dir).expanduser()
    if parent and not (parent.is_dir() and os.access(parent, os.W_OK)):
        raise InputError(
            f"work_dir = {p.work_dir!r} is not a folder that you can write to. Create it, or name another."
        )
    with TemporaryDirectory(prefix="urbangraph-pings-", dir=parent, ignore_cleanup_errors=True) as name:
        folder = Path(name).resolve()
        with _cluster(p.scheduler, folder) if p.scheduler else _threads(thread_count(p), folder) as workers:
            yield workers


@contextmanager
def _threads(count: int, folder: Path) -> Iterator[Workers]:
    threads = ThreadPoolExecutor(count)
    try:
        yield Workers(threads.submit, folder)
    finally:
        threads.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str, folder: Path) -> Iterator[Workers]:
    try:
        from distributed import Client, KilledWorker
        from distributed.client import ClosedClientError
    except ImportError:
        raise InputError("A scheduler needs Dask. Install it with: pip install 'urbangraph[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise ServerError(f"No Dask scheduler answers at {address}: {error}. Check the address.") from None
    logger = logging.getLogger("distributed.client")
    logger.addFilter(_is_news)
    try:
        _check_workers(client, folder)
        yield Workers(partial(client.submit, pure=False), folder)
    except KilledWorker:
        raise ServerError("One task killed worker after worker. Give them more memory, or lower --part-size.") from None
    except (CancelledError, ClosedClientError):
        raise ServerError(f"The Dask scheduler at {address} has gone. Start it, and run this again.") from None
    finally:
        client.close()
        logger.removeFilter(_is_news)


def _is_news(record: logging.LogRecord) -> bool:
    """A client that loses its scheduler logs its failure to reconnect, with tracebacks. We have a message for that."""
    cancelled = record.exc_info and isinstance(record.exc_info[1], asyncio.CancelledError)
    return not (cancelled or record.funcName == "_reconnect")


def _check_workers(client: Any, folder: Path) -> None:
    """Only functions of the standard library are sent, as a worker may have nothing else."""
    try:
        client.wait_for_workers(1, timeout=FIRST_WORKER_TIMEOUT_S)
    except TimeoutError:
        raise ServerError(f"The Dask scheduler has had no worker for {FIRST_WORKER_TIMEOUT_S} s. Start one.") from None
    ours = version("urbangraph")
    for worker, theirs in client.run(version, "urbangraph", on_error="return").items():
        # A worker that has just died gives an OSError, and the scheduler deals with that.
        if theirs != ours and not isinstance(theirs, OSError):
            raise ServerError(f"The worker at {worker} does not have urbangraph {ours}. Install it there.")
    if not all(client.run(os.access, folder, os.W_OK, on_error="ignore").values()):
        raise InputError(f"Not every worker can write to {folder.parent}. Give --work-dir a folder on shared storage.")
