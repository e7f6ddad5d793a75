"""One city in the store: its loads, its exports and a user's own results."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd

from cypher import statement
from graphstore import schema
from graphstore.clock import checked_zone, local_time
from graphstore.errors import InputError, MissingDataError, nearest_name
from graphstore.export import networks, tables
from graphstore.export.flows import Flows, flow_sources, read_flows
from graphstore.export.nodes import read_property, read_result_nodes
from graphstore.features import FEATURES
from graphstore.geography import shapes
from graphstore.ledger import Ledger
from graphstore.loading import history
from graphstore.loading.options import KINDS, LoadOptions
from graphstore.parameters import Parameters
from graphstore.results.run import USERS_OWN

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

    from graphstore.reading.files import Source
    from graphstore.store import Store

T = TypeVar("T")
MAX_NAME_LENGTH = 100
_VISITORS = {"tail": "user", "head": "place"}


class _Written(Parameters):
    label: str
    property: str


class City:
    def __init__(self, store: "Store", name: str, timezone: str | None = None) -> None:
        if not (isinstance(name, str) and 0 < len(name) <= MAX_NAME_LENGTH and name.isprintable()):
            raise InputError(f"A city's name is 1 to {MAX_NAME_LENGTH} printable characters.")
        self.store, self.name = store, name
        self._timezone = None if timezone is None else checked_zone(timezone)
        self.properties()

    def __repr__(self) -> str:
        return f"City({self.name!r}, timezone={self.timezone!r})"

    @property
    def timezone(self) -> str | None:
        return self.properties().get("timezone", self._timezone)

    def require_timezone(self) -> str:
        if (timezone := self.timezone) is None:
            raise MissingDataError(f"{self.name} needs a time zone: give --timezone, such as America/New_York.")
        return timezone

    def local_time(self, starts: Any) -> pd.DatetimeIndex:
        """UTC epoch seconds as naive wall-clock times."""
        return local_time(starts, self.require_timezone())

    def properties(self) -> dict[str, Any]:
        """The City node, after finishing any write that was interrupted. Empty before the first load."""
        while (found := self.store.rows(statement("store/city"), city=self.name)[0])["unfinished"]:
            self.store.journal.recover([self.name], locked=False)
        stored = found["properties"].get("timezone")
        if stored and self._timezone and stored != self._timezone:
            raise InputError(f"{self.name} is in the time zone {stored}, not {self._timezone}. Drop it to change that.")
        return found["properties"]

    def locked(self) -> AbstractContextManager[None]:
        """Keep other writers off the city for the length of a block."""
        return self.store.locked([self.name])

    def load(self, kind: str, *sources: "Source", **options: Any) -> Ledger:
        """Load paths, globs, folders or DataFrames of one kind, whole or not at all."""
        if kind not in KINDS:
            raise InputError(f"There is no kind of load {kind!r}. {nearest_name(kind, KINDS)}")
        checked = LoadOptions.of(**options)
        loader = getattr(import_module(f"graphstore.loading.{kind}"), f"load_{kind}")
        with self.locked():
            return loader(self, sources, checked)

    def load_areas(self, *sources: "Source", **options: Any) -> Ledger:
        return self.load("areas", *sources, **options)

    def load_places(self, *sources: "Source", **options: Any) -> Ledger:
        return self.load("places", *sources, **options)

    def load_people(self, *sources: "Source", **options: Any) -> Ledger:
        return self.load("people", *sources, **options)

    def load_visits(self, *sources: "Source", **options: Any) -> Ledger:
        return self.load("visits", *sources, **options)

    def load_patterns(self, *sources: "Source", **options: Any) -> Ledger:
        return self.load("patterns", *sources, **options)

    def load_panel(self, *sources: "Source", **options: Any) -> Ledger:
        return self.load("panel", *sources, **options)

    def load_stays(self, stays: pd.DataFrame, places: pd.DataFrame, ledger: Ledger, parameters: Parameters) -> Ledger:
        """Add stays as visits. One person's stays at one location merge where they overlap or touch."""
        from graphstore.loading.visits import load_stays

        with self.locked():
            return load_stays(self, stays, places, ledger, parameters)

    def erase(self, user: str) -> Ledger:
        """Delete one person, and mark as stale every run that they were part of."""
        from graphstore.loading.erasure import erase_person

        with self.locked():
            return erase_person(self, str(user))

    def loads(self) -> list[dict[str, Any]]:
        """Each load that changed the city, oldest first: its `kind`, `files`, `parameters`, `ledger` and time `at`."""
        return history.read_loads(self.store.connection, self.name)

    def has_loaded(self, kind: str, files: Iterable[Path], parameters: Parameters) -> bool:
        """Whether these files, as they are now, were last loaded with these parameters."""
        return history.is_latest(self.loads(), kind, files, parameters)

    def areas(
        self, level: str = "block_group", columns: Iterable[str] | None = None, geometry: bool = False
    ) -> pd.DataFrame:
        """Block groups or tracts by id, with the named numeric properties, or with all that were loaded."""
        label = _area_label(level)
        names = (
            self.area_columns(level) if columns is None else [columns] if isinstance(columns, str) else list(columns)
        )
        return self._with_shapes(geometry, lambda **more: tables.read_areas(self, label, names, **more))

    def area_columns(self, level: str = "block_group") -> list[str]:
        """The numeric properties that were loaded at a level, or derived from those."""
        self.note_read(*(f"{_area_label(level)}.{name}" for name in FEATURES))
        return self.loaded_columns(_area_label(level))

    def loaded_columns(self, label: str) -> list[str]:
        return self.properties().get(schema.columns_property(label), [])

    def locations(self, geometry: bool = False) -> pd.DataFrame:
        return self._with_shapes(geometry, lambda **more: tables.read_locations(self, **more))

    def people(self) -> pd.DataFrame:
        """By id: the home `block_group` and `tract`."""
        return self._whole(lambda: tables.read_people(self))

    def visit_counts(self) -> pd.DataFrame:
        """`user`, `place` and `visits`."""
        return self._whole(lambda: tables.read_visit_counts(self)).rename(columns=_VISITORS)

    def visits(self) -> pd.DataFrame:
        """`user`, `place`, `start`, `duration` and `count`: a row for each timed visit and each untimed total."""
        return self._whole(lambda: tables.read_visits(self)).rename(columns=_VISITORS)

    def flows(self, source: str | None = None, period: str | None = None) -> Flows:
        """Visits from block groups to POIs, from "visits" or "patterns", in a period such as "2020-03..2020-05"."""
        return self.flows_by_period([period], source)[0]

    def flows_by_period(self, periods: Iterable[str | None], source: str | None = None) -> list[Flows]:
        """As `flows`, for several periods at the cost of one."""
        return self._whole(lambda: read_flows(self, source, list(periods)))

    def flow_sources(self) -> list[str]:
        return flow_sources(self)

    def to_scipy(self, network: str, source: str | None = None, period: str | None = None) -> networks.Network:
        """Users × locations for "colocation", or block groups × POIs for "access"."""
        return networks.Network.of(networks.network_table(self, network, source, period))

    def to_pyg(self, network: str, source: str | None = None, period: str | None = None) -> "HeteroData":
        return self._whole(lambda: networks.to_pyg(self, network, source, period))

    def read(self, label: str, property: str) -> pd.Series | pd.DataFrame:
        """One property, by id, of the nodes that have it. Vectors come as one column per dimension."""
        return self._whole(lambda: read_property(self, _label(label, (*schema.DATA_LABELS, "POI")), property))

    def nodes(self, label: str, key: str | None = None) -> pd.DataFrame:
        """The nodes that runs have added, such as Community, Behavior or Effect, with all their properties."""
        return self._whole(lambda: read_result_nodes(self, _label(label, schema.RESULT_LABELS), key))

    def write(self, label: str, property: str, ids: Any, values: Any) -> str:
        """Store a result of your own, in place of any earlier one of that name, and return its run's id."""
        with self.store.running(USERS_OWN, [self], _Written.of(label=label, property=property)) as run:
            run.output(self, f"{label}.{property}").set(label, property, ids, values)
            # Nothing says what the values came from, so any change to the networks may outdate them.
            self.note_read(label, "VISITED", "FLOWS_TO.visits", "FLOWS_TO.patterns")
        return run.id

    def note_read(self, *topics: str) -> None:
        """Tell the runs under way that they depend on these topics of this city."""
        for run in self.store.under_way:
            run.note_read(self.name, topics)

    def _with_shapes(self, geometry: bool, export: Callable[..., pd.DataFrame]) -> pd.DataFrame:
        if not geometry:
            return self._whole(export)
        frame = self._whole(lambda: export(geometry=object))
        return frame.assign(geometry=shapes(frame["geometry"]))

    def _whole(self, export: Callable[[], T]) -> T:
        """An export that saw one state of the city: if a write came in between, it is repeated under the lock."""
        revision = self.properties().get("revision")
        try:
            result = export()
            if self.properties().get("revision") == revision:
                return result
        except Exception:
            if self.properties().get("revision") == revision:
                raise
        with self.locked():
            return export()


def _area_label(level: str) -> str:
    if level not in schema.AREA_LABELS:
        raise InputError(f"There is no level {level!r}. {nearest_name(level, schema.AREA_LABELS)}")
    return schema.AREA_LABELS[level]


def _label(label: str, valid: tuple[str, ...]) -> str:
    if label not in valid:
        raise InputError(f"There is no label {label!r} here. {nearest_name(label, valid)}")
    return label
