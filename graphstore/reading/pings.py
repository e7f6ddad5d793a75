"""Pings, in batches, from tables and tracks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
import pyarrow as pa

from graphstore.arrays import BoolArray
from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.reading import files, headers, values
from graphstore.reading.headers import LATITUDE, LONGITUDE, TIME, USER, Fields
from graphstore.reading.pings_batches import arrow_backed, raw_batches
from graphstore.reading.pings_columns import NO_TIME, Converter, Pings
from graphstore.reading.pings_options import PingOptions
from graphstore.reading.pings_tracks import READERS, read_track
from graphstore.reading.polygons import NORTHERNMOST, SOUTHERNMOST
from graphstore.reading.tables import Connection, connect, open_table

File = Path | pd.DataFrame

_DEVICES = ("cuebiq_id", "caid", "maid", "ad_id", "advertiser_id", "advertising_id", "mobile_id", "device", "grid")
_WHERE_AND_WHEN = {
    "time": (*TIME, "event_timestamp", "location_at", "unix_timestamp", "unix_time", "event_time", "recorded_at"),
    "latitude": LATITUDE,
    "longitude": LONGITUDE,
    "accuracy": ("horizontal_accuracy", "accuracy_meters", "accuracy_m", "gps_accuracy", "ha"),
}
FIELDS = Fields(
    names={"user": (*USER, *_DEVICES), **_WHERE_AND_WHEN},
    required=["user", "time", "latitude", "longitude"],
    advice=" If each file or folder is one person's, say so with --user-from file or --user-from folder.",
)
NAMELESS = Fields(names=_WHERE_AND_WHEN, required=["time", "latitude", "longitude"])

OFF_THE_MAP = "coordinates out of range"
MAX_SHARE_OFF_THE_MAP = 0.01
"""Up to this share of a file is put down to faulty receivers; more is a fault of the file."""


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
    gpx_user_from: str

    @classmethod
    def over(cls, found: Sequence[File], options: PingOptions, timezone: str | None) -> Self:
        headers.check_fields(FIELDS, options)
        folders = {file.parent for file in found if isinstance(file, Path) and file.suffix.lower() == ".gpx"}
        return cls(options, timezone, "folder" if len(folders) > 1 else "file")

    def read(self, share: Sequence[File], rows: int, account: Account, threads: int) -> Iterator[Pings]:
        """The usable pings, at most `rows` at a time, and none empty."""
        with connect(threads=threads) as connection:
            for file in share:
                account.ledger.files.append(str(file) if isinstance(file, Path) else "DataFrame")
                yield from (pings for pings in self._read(file, rows, account, connection) if len(pings.time))

    def _read(self, file: File, rows: int, account: Account, connection: Connection) -> Iterator[Pings]:
        name = self._name(file, account.ledger)
        if isinstance(file, Path) and _is_track(file):
            yield from self._read_track(file, name, account.ledger)
            return
        file = arrow_backed(file) if isinstance(file, pd.DataFrame) else file
        with open_table(file, NAMELESS if name else FIELDS, self.options, connection) as table:
            convert, own = Converter(table, self.timezone, self.options), Account()
            for cells in raw_batches(table, file, rows):
                people = _one_person(name, len(cells)) if name else convert.people(cells["user"])
                position = (convert.numbers(field, cells[field]) for field in ("latitude", "longitude"))
                pings = Pings(*people, convert.seconds(cells["time"]), *position)
                accuracy = convert.numbers("accuracy", cells["accuracy"]) if "accuracy" in table else np.zeros(1)
                yield _usable(pings, accuracy > self.options.max_accuracy_m, own.ledger)
            if _is_off_the_map(own.ledger):
                table.fetch(f"SELECT max({' + '.join(values.coordinates(table))}) FROM {table.view}")
            table.note_unused()
            own.ledger.notes, own.matched, own.has_local_times = table.notes, table.matched, convert.is_local
            account.add(own)

    def _read_track(self, path: Path, name: str, ledger: Ledger) -> Iterator[Pings]:
        points, own = read_track(path), Ledger("pings")
        time = points["time"].dt.floor("s").dt.as_unit("s").array.asi8
        pings = Pings(
            *_one_person(name, len(time)), time, points["latitude"].to_numpy(), points["longitude"].to_numpy()
        )
        if len(time):
            yield _usable(pings, np.zeros(1, bool), own)
        if _is_off_the_map(own) and own.dropped[OFF_THE_MAP] > 1:
            raise InputError(f"{path}: its coordinates are not degrees, or latitude and longitude are swapped.")
        Account(ledger).add(Account(own))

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


def _one_person(name: str, count: int) -> tuple[pa.Array, np.ndarray]:
    return pa.array([name]), np.zeros(count, np.int32)


def _is_off_the_map(ledger: Ledger) -> bool:
    return ledger.dropped.get(OFF_THE_MAP, 0) > MAX_SHARE_OFF_THE_MAP * ledger.rows_read


def _usable(pings: Pings, inaccurate: BoolArray, ledger: Ledger) -> Pings:
    ledger.rows_read += len(pings.time)
    if not inaccurate.any() and _is_flawless(pings):
        return pings
    latitude, longitude = pings.latitude, pings.longitude
    faults = {
        "no user": pings.ids.is_null().to_numpy(zero_copy_only=False)[pings.person],
        "no time": pings.time == NO_TIME,
        "no coordinates": np.isnan(latitude) | np.isnan(longitude),
        OFF_THE_MAP: (latitude < SOUTHERNMOST) | (latitude > NORTHERNMOST) | (np.abs(longitude) > 180),
        "at (0, 0)": (latitude == 0) & (longitude == 0),
        "poor accuracy": inaccurate,
    }
    keep = np.ones(len(latitude), bool)
    for reason, faulty in faults.items():
        ledger.drop(reason, int(np.count_nonzero(keep & faulty)))
        keep &= ~faulty
    return Pings(pings.ids, pings.person[keep], pings.time[keep], latitude[keep], longitude[keep])


def _is_flawless(pings: Pings) -> bool:
    """What the extremes alone can tell; they are NaN if any cell is."""
    south, north, west, east = pings.latitude.min(), pings.latitude.max(), pings.longitude.min(), pings.longitude.max()
    in_range = south >= SOUTHERNMOST and north <= NORTHERNMOST and west >= -180 and east <= 180
    holds_origin = south <= 0 <= north and west <= 0 <= east
    return bool(in_range and not holds_origin and not pings.ids.null_count and pings.time.min() != NO_TIME)
