"""Carry out a study file, skipping what the graph already holds."""

from collections.abc import Iterator
from importlib.metadata import version
from pathlib import Path

import analytics
from analytics import catalog
from analytics.access.parameters import CraneParameters
from analytics.communities.parameters import METHODS, CommunityParameters
from analytics.studyfile.plan import Task
from graphstore import Store
from graphstore.errors import InputError, nearest_name
from graphstore.export.results import written_properties
from graphstore.loading.options import HomeRule
from graphstore.loading.revision import impose_home_rule
from graphstore.results.run import run_id


def run_plan(store: Store, tasks: list[Task]) -> Iterator[str]:
    """Do each task, and yield what it has to say."""
    _check_names(store, tasks)
    yield from _restore_home_rules(store, tasks)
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


def _check_names(store: Store, tasks: list[Task]) -> None:
    """The mistakes that show only beside the graph."""
    cities = {*store.cities(), *(task.cities[0] for task in tasks if task.section == "load")}
    zones: dict[str, str] = {}
    for task in tasks:
        for name in task.cities:
            if task.timezone and zones.setdefault(name, task.timezone) != task.timezone:
                raise InputError(
                    f"[load]: {name} is given the time zones {zones[name]} and {task.timezone}. "
                    "Write its own in each of its loads."
                )
            if name not in cities:
                raise InputError(f"[{task.section}]: there is no city {name!r}. {nearest_name(name, cities)}")
            store.city(name, task.timezone)
        if isinstance(task.parameters, CraneParameters) and (source := task.parameters.transfer_from):
            if source not in cities:
                raise InputError(f"[crane]: there is no city {source!r}. {nearest_name(source, cities)}")
        elif isinstance(task.parameters, CommunityParameters):
            written = [found.name for found in written_properties(store.city(task.cities[0])) if found.label == "User"]
            for method in task.parameters.method:
                if method not in METHODS and f"embedding_{method}" not in written:
                    raise InputError(f"[communities]: there is no method {method!r}. {nearest_name(method, METHODS)}")


def _restore_home_rules(store: Store, tasks: list[Task]) -> Iterator[str]:
    """A city remembers its last rule for homes, but one whose visits the file loads must follow the file's."""
    for name in sorted({task.cities[0] for task in tasks if task.kind in ("visits", "pings")} & {*store.cities()}):
        loads = [task.given for task in tasks if task.section == "load" and task.cities[0] == name]
        told = {key: value for given in loads for key, value in given.items() if key in HomeRule.model_fields}
        if impose_home_rule(store.city(name), HomeRule.of(**told)):
            yield f"{name} had another rule for homes, and now follows the file's."


def _is_current(store: Store, task: Task) -> bool:
    wanted = run_id(task.kind, list(task.cities), task.parameters)
    return all(
        any(
            run.id == wanted and run.whole and not run.stale and run.version == version("urbangraph")
            for run in store.runs(city)
        )
        for city in task.cities
    )


def _names(paths: list[Path]) -> str:
    return paths[0].name if len(paths) == 1 else f"{len(paths):,} files"
