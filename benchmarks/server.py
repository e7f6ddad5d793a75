"""A Neo4j of the benchmarks' own."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from unittest.mock import patch

import graphstore
from benchmarks.stages import peak_gb
from graphstore.server.local import LocalServer


@contextmanager
def scratch_store() -> Iterator[graphstore.Store]:
    """An empty database, which commands started inside the block use too."""
    with tempfile.TemporaryDirectory() as home, patch.dict("os.environ", URBANGRAPH_HOME=home, NEO4J_URI=""):
        try:
            with graphstore.connect() as store:
                yield store
        finally:
            LocalServer(Path(home)).stop()


def server_memory_gb() -> float:
    """The peak so far of the scratch store's server."""
    return peak_gb(LocalServer().status().pid)
