"""Who does the work, threads or Dask workers, and the folder through which they exchange pings."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import numba

from analytics.traces.parameters import StayParameters
from graphstore.errors import InputError, ServerError

CONNECT_TIMEOUT_S = 10


def thread_count(p: StayParameters) -> int:
    return min(p.threads or numba.config.NUMBA_NUM_THREADS, numba.config.NUMBA_NUM_THREADS)


@contextmanager
def scratch_folder(p: StayParameters) -> Iterator[Path]:
    """A folder that only this user can read, and that is gone afterwards."""
    if p.work_dir is not None and not Path(p.work_dir).is_dir():
        raise InputError(f"work_dir = {p.work_dir!r} is not a folder. Create it, or name another.")
    with TemporaryDirectory(prefix="urbangraph-pings-", dir=p.work_dir, ignore_cleanup_errors=True) as name:
        yield Path(name).resolve()


@contextmanager
def workers(p: StayParameters, folder: Path) -> Iterator[Executor]:
    if p.scheduler:
        with _cluster(p.scheduler, folder) as executor:
            yield executor
    else:
        threads = ThreadPoolExecutor(thread_count(p))
        try:
            yield threads
        finally:
            threads.shutdown(cancel_futures=True)


@contextmanager
def _cluster(address: str, folder: Path) -> Iterator[Executor]:
    try:
        from distributed import Client, KilledWorker
    except ImportError:
        raise InputError("A scheduler needs Dask. Install it with: pip install 'urbangraph[cluster]'") from None
    try:
        client = Client(address, timeout=CONNECT_TIMEOUT_S, set_as_default=False)
        client.wait_for_workers(1, timeout=6 * CONNECT_TIMEOUT_S)
    except (OSError, ValueError) as error:
        raise ServerError(f"No Dask scheduler with a worker answers at {address}: {error}") from None
    with client:
        if not all(client.run(Path.is_dir, folder).values()):
            raise InputError(f"Not every worker can see {folder.parent}. Give work_dir a folder on shared storage.")
        try:
            yield client.get_executor(pure=False)
        except KilledWorker:
            raise ServerError("One task killed worker after worker. Give them more memory, or lower part_size.") from None
