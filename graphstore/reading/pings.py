"""Pings, in batches, from tables and tracks."""

from collections.abc import Iterator, Sequence
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, Self, TypeAlias

import numpy as np
import pandas as pd
import pyarrow as pa

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import files, headers, locations, values
from graphstore.reading.headers import TIME, USER, Fields
from graphstore.reading.pings_batches import arrow_backed, raw_batches
from graphstore.reading.pings_columns import Converter, People, Pings
from graphstore.reading.pings_faults import OFF_THE_MAP, is_off_the_map, usable
from graphstore.reading.pings_options import PingOptions
from graphstore.reading.pings_tracks import READERS, read_track
from graphstore.reading.tables import Connection, connect, open_table

File: TypeAlias = Path | pd.DataFrame

_DEVICES = ("cuebiq_id", "caid", "maid", "ad_id", "advertiser_id", "advertising_id", "mobile_id", "device", "grid")
_WHERE_AND_WHEN = {
    "time": (*TIME, "event_timestamp", "location_at", "unix_timestamp", "unix_time", "event_time", "recorded_at"),
    **locations.NAMES,
    "accuracy": ("horizontal_accuracy", "accuracy_meters", "accuracy_m", "gps_accuracy", "ha"),
}
_NEEDED: list[str | tuple[str, ...]] = ["time", ("latitude", "geometry"), ("longitude", "geometry")]
FIELDS = Fields(
    names={"user": (*USER, *_DEVICES), **_WHERE_AND_WHEN},
    required=["user", *_NEEDED],
    advice=" If each file or folder is one person's, say so with --user-from file or --user-from folder.",
)
NAMELESS = Fields(names=_WHERE_AND_WHEN, required=_NEEDED)


@dataclass
class Account:
    """What reading has shown so far. The accounts of several workers add up."""

    ledger: Ledger = field(default_factory=lambda: Ledger("pings"))
    matched: set[str] = field(default_factory=set)
    """The fields for which a file had the header that the user named."""
    has_local_times: bool = False

    def add(self, other: Self) -> None:
        self.matched |= other.matched
        self.has_local_times |= other.has_local_times
        self.ledger.files += other.ledger.files
        self.ledger.rows_read += other.ledger.rows_read
        for reason, rows in other.ledger.dropped.items():
            self.ledger.drop(reason, rows)
        for what, number in other.ledger.counts.items():
            self.ledger.count(what, number)
        for sentence in other.ledger.notes:
            self.ledger.note(sentence)


def ping_files(sources: Sequence[files.Source]) -> list[File]:
    """What the sources name, by paths that hold in any working directory, without Geolife's travel modes."""
    found = [file.absolute() if isinstance(file, Path) else file for file in files.expand(sources, tuple(READERS))]
    return [file for file in found if not (isinstance(file, Path) and _is_geolife_labels(file))]


def _is_geolife_labels(path: Path) -> bool:
    return path.name == "labels.txt" and path.with_name("Trajectory").is_dir()


def _is_track(file: File) -> bool:
    return isinstance(file, Path) and file.suffix.lower() in READERS


@dataclass(frozen=True)
class PingReader:
    """Reads any share of one load's files, in this process or another."""

    options: PingOptions
    timezone: str | None
    gpx_user_from: Literal["file", "folder"]

    @classmethod
    def over(cls, found: Sequence[File], options: PingOptions, timezone: str | None) -> Self:
        headers.check_fields(FIELDS, options)
        folders = {file.parent for file in found if isinstance(file, Path) and file.suffix.lower() == ".gpx"}
        return cls(options, timezone, "folder" if len(folders) > 1 else "file")

    def read(self, share: Sequence[File], rows: int, account: Account, threads: int) -> Iterator[Pings]:
        """The usable pings, at most `rows` at a time, and none empty."""
        with connect(threads=threads) as connection, ThreadPoolExecutor(threads) as pool:
            for file in share:
                account.ledger.files.append(str(file) if isinstance(file, Path) else "DataFrame")
                own = Account()
                name = self._name(file, own.ledger)
                if isinstance(file, Path) and _is_track(file):
                    batches = _read_track(file, name, own.ledger, pool)
                else:
                    batches = self._read_table(file, name, rows, own, connection, pool)
                yield from (pings for pings in batches if len(pings.time))
                account.add(own)

    def _read_table(
        self, file: File, name: str, rows: int, own: Account, connection: Connection, pool: Executor
    ) -> Iterator[Pings]:
        file = arrow_backed(file, pool) if isinstance(file, pd.DataFrame) else file
        with open_table(file, NAMELESS if name else FIELDS, self.options, connection) as table:
            if "latitude" in table and "longitude" in table:
                table.positions.pop("geometry", None)
            convert = Converter(table, self.timezone, self.options)
            with table.explained(), closing(raw_batches(table, file, rows)) as batches:
                for cells in batches:
                    people = _one_person(name, len(cells)) if name else convert.people(cells["user"], pool)
                    pings = Pings(people, convert.seconds(cells["time"], pool), *convert.position(cells))
                    accuracy = convert.numbers("accuracy", cells["accuracy"]) if "accuracy" in table else np.zeros(1)
                    yield usable(pings, accuracy > self.options.max_accuracy_m, own.ledger, pool)
            if is_off_the_map(own.ledger):
                # The strict reading refuses the file, with the first such row.
                table.fetch(f"SELECT max({' + '.join(values.coordinates(table))}) FROM {table.view}")
            table.note_unused()
            own.ledger.notes += table.notes
            own.matched, own.has_local_times = table.matched, convert.is_local

    def _name(self, file: File, ledger: Ledger) -> str:
        """The person whose pings the file holds, or nothing if a column tells."""
        source = self.options.user_from
        if source is None and isinstance(file, Path) and _is_track(file):
            source = self.gpx_user_from if file.suffix.lower() == ".gpx" else "folder"
        if source is None:
            return ""
        if not isinstance(file, Path):
            raise InputError("A DataFrame has no file or folder to name its person. Give it a column 'user'.")
        ledger.note(f"Each person's id is the name of their {source}; --user-from chooses between file and folder.")
        if source == "file":
            return file.name[: file.name.lower().rindex(files.format_of(file))]
        folder = file.parent.resolve()
        return (folder.parent if folder.name == "Trajectory" else folder).name


def _one_person(name: str, count: int) -> People:
    return People(pa.array([name]), np.zeros(1, np.int32), np.array([0, count]))


def _read_track(path: Path, name: str, ledger: Ledger, pool: Executor) -> Iterator[Pings]:
    points = read_track(path)
    time = points["time"].dt.floor("s").dt.as_unit("s").array.asi8
    pings = Pings(_one_person(name, len(time)), time, points["latitude"].to_numpy(), points["longitude"].to_numpy())
    if len(time):
        yield usable(pings, np.zeros(1, bool), ledger, pool)
    if is_off_the_map(ledger) and ledger.dropped[OFF_THE_MAP] > 1:
        raise InputError(f"{path}: its coordinates are not degrees, or latitude and longitude are swapped.")
