"""Sharing pings out into parts, each of which holds all the pings of its people."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from analytics.traces.parameters import StayParameters
from analytics.traces.spills import SLOTS, merge_spills, read_part, write_spill
from analytics.traces.tracks import Runs, by_person, joined, runs_of
from analytics.traces.workers import Workers, thread_count
from graphstore.arrays import IntArray, bounds_of, even_ranges
from graphstore.progress import progress
from graphstore.reading.pings import Account, File, PingReader
from graphstore.reading.pings_columns import Pings

BYTES_PER_PING = 24
"""Roughly, in a compressed file: used only to share out the files."""

CACHED_PINGS = 250_000
"""So many pings remain in the processor's cache from their cleaning to their stays."""

MAX_SPILLS_PER_PART = 500
"""With more, opening every spill for every part costs more than writing all pings a second time."""

Part = Callable[[], list[Runs]]
"""Fetches groups of whole people that fit the cache."""


def read_parts(
    files: list[File], reader: PingReader, workers: Workers, p: StayParameters, account: Account
) -> list[Part]:
    """Read every file. A lone DataFrame stays in memory; all else passes through the workers' folder."""
    if len(files) == 1 and isinstance(files[0], pd.DataFrame) and not p.scheduler:
        batches = list(reader.read(files, len(files[0]) + 1, account, thread_count(p)))
        return [partial(list, [runs]) for runs in _cache_sized(runs_of(joined(batches)))] if batches else []
    spills, sizes = _spill_all(files, reader, workers, p, account)
    ranges = even_ranges(sizes, p.part_size)
    if len(spills) > MAX_SPILLS_PER_PART:
        return _merged(spills, ranges, workers)
    return [partial(_fetch, spills, slots) for slots in ranges]


def _fetch(spills: list[Path], slots: range) -> list[Runs]:
    return _cache_sized(read_part(spills, slots))


def _cache_sized(runs: Runs) -> list[Runs]:
    runs, people = by_person(runs)
    sizes = np.diff(bounds_of(runs.stop - runs.first)[people])
    return [runs.take(np.arange(people[some.start], people[some.stop])) for some in even_ranges(sizes, CACHED_PINGS)]


def _spill_all(
    files: list[File], reader: PingReader, workers: Workers, p: StayParameters, account: Account
) -> tuple[list[Path], IntArray]:
    weights = np.array([1 + (f.stat().st_size // BYTES_PER_PING if isinstance(f, Path) else len(f)) for f in files])
    shares = [files[some.start : some.stop] for some in even_ranges(weights, p.part_size)]
    threads = 1 if p.scheduler else max(thread_count(p) // len(shares), 1)
    tasks = (partial(_spill, share, reader, workers.folder, p.part_size, threads) for share in shares)
    spills, sizes = [], np.zeros(SLOTS, np.int64)
    with progress("Reading pings", len(files) if len(shares) > 1 else None) as advance:
        for paths, counts, read in workers.results(tasks):
            spills += paths
            sizes += counts
            account.add(read)
            advance(len(read.ledger.files))
    return spills, sizes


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
    """Small batches joined until they have so many rows, to keep the spills few."""
    held, size = [], 0
    for pings in batches:
        held.append(pings)
        size += len(pings.time)
        if size >= rows:
            yield joined(held)
            held, size = [], 0
    if held:
        yield joined(held)


def _merged(spills: list[Path], ranges: list[range], workers: Workers) -> list[Part]:
    """Merge the spills within each of √n bands of the n parts, so that a part opens about √n files and not n."""
    width = math.isqrt(len(ranges))
    bands = [ranges[first : first + width] for first in range(0, len(ranges), width)]
    groups = [spills[first : first + len(bands)] for first in range(0, len(spills), len(bands))]
    spans = [range(band[0].start, band[-1].stop) for band in bands]
    merged = workers.results(partial(merge_spills, group, span, workers.folder) for span in spans for group in groups)
    parts: list[Part] = []
    with progress("Grouping pings by person", len(bands)) as advance:
        for band in bands:
            own = list(islice(merged, len(groups)))
            parts += [partial(_fetch, own, slots) for slots in band]
            advance(1)
    return parts
