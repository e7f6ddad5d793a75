"""Lifestyles: the whole command, by stage.

`urbangraph lifestyles` with its defaults and one tract outcome, in a fresh process with compiled kernels, on synthetic
cities of 784 block groups, 12,000 POIs, 248 categories and 12 behaviours, in a local Neo4j that shares the cores. The
memory is the command's peak.
"""

import io
from collections import Counter
from collections.abc import Callable
from contextlib import ExitStack, redirect_stdout
from pkgutil import resolve_name
from typing import Any
from unittest.mock import patch

import analytics
from benchmarks.memory import in_fresh_process
from benchmarks.server import scratch_store
from benchmarks.timing import timed
from graphstore.store import Store

STAGES = {
    "Export": [f"graphstore.city.City.{name}" for name in ("visits", "people", "locations", "areas")],
    "Activity": ["analytics.lifestyles.population.tally_activity"],
    "Fit": ["analytics.lifestyles.study.fit_model"],
    "Project, measure": ["analytics.lifestyles.study.profile_city"],
    "Regressions": ["analytics.lifestyles.study.associate"],
    "Write back": ["analytics.lifestyles.study.write_back", "graphstore.results.run.Run.commit"],
}


def command(city: str) -> Counter[str]:
    """Run the command, and return the seconds of each stage."""
    from analytics.cli.main import app

    seconds = Counter[str]()

    def clocked(stage: str, function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            elapsed, result = timed(lambda: function(*arguments, **options))
            seconds[stage] += elapsed
            return result

        return call

    with ExitStack() as stack, redirect_stdout(io.StringIO()):
        for stage, names in STAGES.items():
            for name in names:
                stack.enter_context(patch(name, clocked(stage, resolve_name(name))))
        app(["lifestyles", "--city", city, "--outcome", "pct_obesity"], standalone_mode=False)
    return seconds


def load(store: Store, name: str, people: int) -> int:
    town = analytics.make_city(people=people, places=12_000, categories=248, behaviors=12, reach=1)
    city = store.city(name, timezone=town.timezone)
    city.load_areas(town.areas, town.tracts)
    city.load_places(town.places)
    city.load_visits(town.visits)
    return len(town.visits)


def measure(store: Store, people: int) -> dict[str, str]:
    name = f"lifestyles_{people}"
    load_s, visits = timed(lambda: load(store, name, people))
    total_s, (seconds, peak_gb) = timed(lambda: in_fresh_process(command, name))
    stages = {stage: seconds[stage] for stage in STAGES} | {"Imports, rest": total_s - seconds.total()}
    return {
        "People": f"{people:,}",
        "Visits": f"{visits:,}",
        "Command": f"{total_s:.1f} s",
        **{stage: f"{spent:.1f} s" for stage, spent in stages.items()},
        "Memory": f"{peak_gb:.2f} GB",
        "Load, once": f"{load_s:.0f} s",
    }


def run(scale: float = 1) -> list[dict[str, str]]:
    with scratch_store() as store:
        measure(store, 200)
        return [measure(store, round(people * scale)) for people in (10_000, 100_000)]
