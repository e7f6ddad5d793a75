import os
import subprocess
import sys
import uuid
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import HealthCheck, settings

import graphstore
from graphstore.server.local import LocalServer

KEPT_HOME = os.environ.get("URBANGRAPH_TEST_HOME")
"""A folder whose server stays up between test runs, to save its start."""

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Under xdist, keep a folder's tests on one worker, in their order, so that they share their fixtures."""
    for item in items:
        item.add_marker(pytest.mark.xdist_group(item.path.relative_to(Path(__file__).parent).parts[0]))


@pytest.fixture(scope="session", autouse=True)
def home(tmp_path_factory):
    """Point everything, child processes included, away from the user's own database."""
    folder = Path(KEPT_HOME) if KEPT_HOME else tmp_path_factory.mktemp("home")
    with pytest.MonkeyPatch.context() as environment:
        for name in [name for name in os.environ if name.startswith(("NEO4J_", "URBANGRAPH_"))]:
            environment.delenv(name)
        environment.setenv("URBANGRAPH_HOME", str(folder))
        environment.setenv("URBANGRAPH_HEAP_MB", "1536")
        environment.setenv("URBANGRAPH_PAGE_CACHE_MB", "256")
        # These servers end before Java's optimising compiler has earned its time.
        environment.setenv("JAVA_TOOL_OPTIONS", "-XX:TieredStopAtLevel=1")
        # A thread that spins while it waits takes the core of another worker.
        environment.setenv("OMP_WAIT_POLICY", "passive")
        environment.setenv("MPLBACKEND", "Agg")
        yield folder
    if not KEPT_HOME:
        LocalServer(folder).stop()


@pytest.fixture(scope="session")
def store(home):
    with graphstore.connect() as store:
        yield store


@pytest.fixture(scope="session")
def new_city(store):
    names = []

    def make(timezone="America/New_York"):
        names.append(f"test_{uuid.uuid4().hex[:8]}")
        return store.city(names[-1], timezone=timezone)

    yield make
    if KEPT_HOME:
        for name in set(names) & set(store.cities()):
            store.drop(name)


@pytest.fixture
def city(new_city):
    return new_city()


@pytest.fixture(scope="session")
def demo_city(store, new_city):
    from analytics.synthetic.city import make_city
    from analytics.synthetic.files import load_city

    truth = make_city()
    return SimpleNamespace(city=load_city(store, new_city().name, truth), truth=truth)


@pytest.fixture(scope="session")
def shared():
    folder = Path(__file__).parents[2] / "shared"
    if not (folder / "data").is_dir():
        pytest.skip("the real and reference data are not beside this checkout")
    return folder


@pytest.fixture(scope="session")
def cli(home):
    def run(*arguments, **options):
        command = [sys.executable, "-m", "analytics.cli.main", *map(str, arguments)]
        return subprocess.run(command, capture_output=True, text=True, **{"input": ""} | options)

    return run
