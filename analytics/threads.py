"""A limit on threads that ends with its block."""

from collections.abc import Iterator
from contextlib import contextmanager

import numba
from threadpoolctl import threadpool_limits


@contextmanager
def limited_threads(threads: int | None) -> Iterator[int]:
    """Run numba kernels and BLAS on at most `threads` threads, and yield how many that is."""
    before = numba.get_num_threads()
    count = min(threads or before, before)
    numba.set_num_threads(count)
    try:
        with threadpool_limits(count):
            yield count
    finally:
        numba.set_num_threads(before)
