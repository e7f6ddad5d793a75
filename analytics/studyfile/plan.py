"""Read a study file and check all of it, before anything runs."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any, NamedTuple

from analytics.catalog import ANALYSES, LOADS
from analytics.report.parameters import SUFFIXES, ReportParameters
from analytics.targets import checked_target
from graphstore.clock import checked_zone
from graphstore.errors import InputError, nearest_name
from graphstore.parameters import Names, Parameters
from graphstore.reading.files import expand
from graphstore.reading.headers import check_fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.pings import ping_files

MAX_BYTES = 1_000_000
SECTIONS = ("load", *ANALYSES, "report")


class _Place(Parameters):
    """Keys that every section has, and that the top of the file gives to all of them."""

    city: Names = ()
    timezone: str | None = None


class _Load(_Place):
    kind: str
    files: Names


class _Report(_Place):
    out: str


class Task(NamedTuple):
    section: str
    kind: str
    """The kind of load, or the section again."""
    cities: tuple[str, ...]
    timezone: str | None
    """Only a load has one: an analysis may pool cities of several zones."""
    paths: list[Path]
    parameters: Parameters

    @property
    def given(self) -> dict[str, Any]:
        return {name: getattr(self.parameters, name) for name in self.parameters.model_fields_set}


@dataclass(frozen=True)
class _Document:
    folder: Path
    defaults: dict[str, Any]

    def task(self, section: str, entry: dict[str, Any]) -> Task:
        head = _Load if section == "load" else _Report if section == "report" else _Place
        model = _model(section, entry)
        for name in entry:
            if name not in head.model_fields and name not in model.model_fields:
                valid = [*head.model_fields, *model.model_fields]
                raise InputError(f"There is no key {name!r}. {nearest_name(name, valid)}")
        place = head.of(**self.defaults | {name: entry[name] for name in head.model_fields if name in entry})
        if not place.city or (len(place.city) > 1 and not (section in ANALYSES and ANALYSES[section].pools_cities)):
            raise InputError('It needs one city: write city = "NAME" here or at the top of the file.')
        parameters = model.of(**{name: value for name, value in entry.items() if name not in head.model_fields})
        kind = place.kind if isinstance(place, _Load) else section
        if isinstance(parameters, ReadOptions):
            check_fields(import_module(f"graphstore.reading.{kind}").FIELDS, parameters)
        timezone = place.timezone and checked_zone(place.timezone)
        return Task(section, kind, place.city, timezone if section == "load" else None, self._paths(place), parameters)

    def _paths(self, place: _Place) -> list[Path]:
        if isinstance(place, _Load):
            named = [self.folder / Path(name).expanduser() for name in place.files]
            return [Path(file) for file in (ping_files if place.kind == "pings" else expand)(named)]
        if isinstance(place, _Report):
            return [checked_target(self.folder / Path(place.out).expanduser(), SUFFIXES)]
        return []


def _model(section: str, entry: dict[str, Any]) -> type[Parameters]:
    if section != "load":
        return ReportParameters if section == "report" else ANALYSES[section].parameters
    if not isinstance(kind := entry.get("kind", ""), str) or kind not in LOADS:
        raise InputError(f"There is no kind of load {kind!r}. {nearest_name(str(kind), LOADS)}")
    return LOADS[kind]


def read_plan(file: Path) -> list[Task]:
    """The loads in the file's order, then its analyses, then its reports. Paths are relative to the file."""
    with _located(file.name):
        document = _parsed(file)
        for name in document:
            if name not in SECTIONS and name not in _Place.model_fields:
                raise InputError(
                    f"There is no section {name!r}. {nearest_name(name, [*SECTIONS, *_Place.model_fields])}"
                )
        whole = _Document(
            file.absolute().parent, {name: document.pop(name) for name in _Place.model_fields if name in document}
        )
    tasks = []
    for section in sorted(document, key=lambda name: (name != "load", name == "report")):
        entries = document[section] if isinstance(document[section], list) else [document[section]]
        for number, entry in enumerate(entries, start=1):
            with _located(f"{file.name}, [{section}]" + f" number {number}" * (len(entries) > 1)):
                if not isinstance(entry, dict):
                    raise InputError(f"Write it as a section: [{section}] or [[{section}]].")
                tasks.append(whole.task(section, entry))
    if not tasks:
        raise InputError(f"{file.name} has nothing to run. Its sections may be: {', '.join(SECTIONS)}.")
    return tasks


def _parsed(file: Path) -> dict[str, Any]:
    try:
        if not file.is_file() or file.stat().st_size > MAX_BYTES:
            raise InputError(f"A study is a TOML file of at most {MAX_BYTES:,} bytes. Check the path.")
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError, RecursionError) as error:
        raise InputError(f"This is not TOML in UTF-8: {error}.") from None


@contextmanager
def _located(where: str) -> Iterator[None]:
    try:
        yield
    except (ValueError, RuntimeError, OSError) as error:
        raise InputError(f"{where}: {error}") from None
