"""Carry out a study file, skipping what the graph already holds."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import analytics
from analytics import catalog
from analytics.studyfile.plan import Task
from graphstore import Store
from graphstore.results.run import run_id


def run_plan(store: Store, tasks: list[Task]) -> Iterator[str]:
    """Do each task, and yield what it has to say."""
    reloading: set[str] = set()
    for task in tasks:
        cities = [store.city(name, task.timezone) for name in task.cities]
        city = cities[0]
        if task.section == "report":
            yield f"Wrote {analytics.write_report(city, task.paths[0], **task.given)}."
        elif task.section != "load":
            done = _is_current(store, task)
            yield (
                f"{task.kind}: unchanged, skipped."
                if done
                else str(catalog.ANALYSES[task.kind].run(cities, task.given))
            )
        elif city.name not in reloading and city.has_loaded(task.kind, task.paths, task.parameters):
            yield f"{task.kind} from {_names(task.paths)}: unchanged, skipped."
        else:
            before = city.properties().get("revision")
            yield str(catalog.load(city, task.kind, [*task.paths], task.given))
            if city.properties().get("revision") != before:
                # Later loads build on this one, and for places the latest wins.
                reloading.add(city.name)


def _is_current(store: Store, task: Task) -> bool:
    wanted = run_id(task.kind, list(task.cities), task.parameters)
    return any(
        run.id == wanted and run.whole and not run.stale and run.version == version("urbangraph")
        for run in store.runs(task.cities[0])
    )


def _names(paths: list[Path]) -> str:
    return paths[0].name if len(paths) == 1 else f"{len(paths):,} files"
