"""From sources of pings to stays, on this machine's threads or on a cluster's workers."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.traces.parameters import StayParameters, StayRule
from analytics.traces.spills import SLOTS, even_ranges, read_part, write_spill
from analytics.traces.stays import detect_stays
from analytics.traces.tracks import Runs, bounds_of, by_person, clean, joined, runs_of
from analytics.traces.workers import scratch_folder, thread_count, workers
from graphstore.arrays import FloatArray, IntArray
from graphstore.ledger import Ledger
from graphstore.progress import progress
from graphstore.reading import headers, records
from graphstore.reading.files import Source
from graphstore.reading.pings import Account, File, PingReader, ping_files
from graphstore.reading.pings_columns import Pings

BYTES_PER_PING = 24
"""Roughly, in a compressed file: used only to share out the files."""

CACHED_PINGS = 250_000
"""So many pings remain in the processor's cache from their cleaning to their stays."""

Part = Callable[[], Runs]


def stays_by_part(
    sources: Sequence[Source], timezone: str | None, rules: Sequence[StayRule], p: StayParameters, ledger: Ledger
) -> Iterator[list[pa.Table]]:
    """For one group of people after another, their stays under each rule. All files are read before the first."""
    files, account = ping_files(sources), Account(ledger)
    reader = PingReader.over(files, p, timezone)
    with scratch_folder(p) as folder, workers(p, folder) as executor:
        if len(files) == 1 and isinstance(files[0], pd.DataFrame) and not p.scheduler:
            parts = _parts_in_memory(files[0], reader, p, account)
        else:
            parts = _parts_on_disk(files, reader, folder, executor, p, account)
        headers.check_columns(p, account.matched)
        records.check_kept(ledger)
        folds = repeated_hours(timezone) if timezone and account.has_local_times else np.empty((0, 2))
        with progress("Finding stays", len(parts)) as advance:
            for stays, cleaned in executor.map(partial(_stays_of, folds=folds, rules=rules, p=p), parts):
                account.add(cleaned)
                advance(1)
                yield stays


@cache
def repeated_hours(timezone: str) -> FloatArray:
    """For each time that clocks go back, the UTC second at which they do, and by how many seconds."""

    def offsets(times: pd.DatetimeIndex) -> IntArray:
        return times.tz_convert(timezone).tz_localize(None).asi8 - times.asi8

    weeks = pd.date_range("1995", "2060", freq="7D", tz="UTC", unit="s")
    before = weeks.asi8[:-1][np.diff(offsets(weeks)) < 0]
    halves = (before[:, None] + np.arange(0, 7 * 86_400 + 1, 1_800)).ravel()
    steps = np.diff(offsets(pd.to_datetime(halves, unit="s", utc=True).as_unit("s")))
    return np.column_stack([halves[1:][steps < 0], -steps[steps < 0]]).astype(float)


def _parts_in_memory(frame: pd.DataFrame, reader: PingReader, p: StayParameters, account: Account) -> list[Part]:
    batches = list(reader.read([frame], len(frame) + 1, account, thread_count(p)))
    return [partial(replace, runs) for runs in _split(runs_of(joined(batches)))] if batches else []


def _split(runs: Runs) -> list[Runs]:
    """Groups of whole people that fit the cache."""
    runs, people = by_person(runs)
    sizes = np.diff(bounds_of(runs.stop - runs.first)[people])
    return [runs.take(np.arange(people[some.start], people[some.stop])) for some in even_ranges(sizes, CACHED_PINGS)]


def _parts_on_disk(
    files: list[File], reader: PingReader, folder: Path, executor: Executor, p: StayParameters, account: Account
) -> list[Part]:
    weights = np.array([1 + (f.stat().st_size // BYTES_PER_PING if isinstance(f, Path) else len(f)) for f in files])
    shares = [files[some.start : some.stop] for some in even_ranges(weights, p.part_size)]
    threads = 1 if p.scheduler else max(thread_count(p) // len(shares), 1)
    task = partial(_spill, reader=reader, folder=folder, part_size=p.part_size, threads=threads)
    spills, sizes = [], np.zeros(SLOTS, np.int64)
    with progress("Reading pings", len(files) if len(shares) > 1 else None) as advance:
        for paths, counts, read in executor.map(task, shares):
            spills += paths
            sizes += counts
            account.add(read)
            advance(len(read.ledger.files))
    return [partial(read_part, spills, slots) for slots in even_ranges(sizes, p.part_size)]


def _spill(
    files: list[File], reader: PingReader, folder: Path, part_size: int, threads: int
) -> tuple[list[Path], IntArray, Account]:
    paths, sizes, account = [], np.zeros(SLOTS, np.int64), Account()
    for pings in _filled(reader.read(files, part_size, account, threads), part_size // 2):
        path, counts = write_spill(pings, folder)
        paths.append(path)
        sizes += counts
    return paths, sizes, account


def _filled(batches: Iterable[Pings], rows: int) -> Iterator[Pings]:
    """Small batches joined until they have so many rows, as every part opens every spill."""
    held, size = [], 0
    for pings in batches:
        held.append(pings)
        size += len(pings.time)
        if size >= rows:
            yield joined(held)
            held, size = [], 0
    if held:
        yield joined(held)


def _stays_of(
    part: Part, folds: FloatArray, rules: Sequence[StayRule], p: StayParameters
) -> tuple[list[pa.Table], Account]:
    account, found = Account(), []
    for runs in _split(part()):
        tracks = clean(runs, folds, p, account.ledger)
        found.append([detect_stays(tracks, rule) for rule in rules])
    return [pa.concat_tables(stays) for stays in zip(*found, strict=True)], account
