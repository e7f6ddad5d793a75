"""From sources of pings to stays, on this machine's threads or on a cluster's workers."""

from collections.abc import Iterator, Sequence
from functools import cache, partial

import numpy as np
import pandas as pd
import pyarrow as pa

from analytics.traces.parameters import StayParameters, StayRule
from analytics.traces.partition import Part, read_parts
from analytics.traces.stays import detect_stays
from analytics.traces.tracks import clean
from analytics.traces.workers import start_workers
from graphstore.arrays import FloatArray, IntArray
from graphstore.clock import local_seconds
from graphstore.ledger import Ledger
from graphstore.progress import progress
from graphstore.reading import headers, records
from graphstore.reading.files import Source
from graphstore.reading.pings import Account, PingReader, ping_files


def stays_by_part(
    sources: Sequence[Source], timezone: str | None, rules: Sequence[StayRule], p: StayParameters, ledger: Ledger
) -> Iterator[list[pa.Table]]:
    """For one group of people after another, their stays under each rule. All files are read before the first."""
    files, account = ping_files(sources), Account(ledger)
    reader = PingReader.over(files, p, timezone)
    with start_workers(p) as workers:
        parts = read_parts(files, reader, workers, p, account)
        headers.check_columns(p, account.matched)
        records.check_kept(ledger)
        folds = repeated_hours(timezone) if timezone and account.has_local_times else np.empty((0, 2))
        with progress("Finding stays", len(parts)) as advance:
            for stays, cleaned in workers.results(partial(_stays_of, part, folds, rules, p) for part in parts):
                account.add(cleaned)
                advance(1)
                yield stays
    records.check_kept(ledger)


@cache
def repeated_hours(timezone: str) -> FloatArray:
    """For each time that clocks go back, the UTC second at which they do, and by how many seconds."""

    def changes(seconds: IntArray) -> IntArray:
        return np.diff(local_seconds(seconds, timezone) - seconds)

    weeks = pd.date_range("1995", "2060", freq="7D", tz="UTC", unit="s").asi8
    halves = (weeks[:-1][changes(weeks) < 0, None] + np.arange(0, 7 * 86_400 + 1, 1_800)).ravel()
    steps = changes(halves)
    return np.column_stack([halves[1:][steps < 0], -steps[steps < 0]]).astype(float)


def _stays_of(
    part: Part, folds: FloatArray, rules: Sequence[StayRule], p: StayParameters
) -> tuple[list[pa.Table], Account]:
    account, found = Account(), []
    for runs in part():
        tracks = clean(runs, folds, p, account.ledger)
        found.append([detect_stays(tracks, rule) for rule in rules])
    return [pa.concat_tables(stays) for stays in zip(*found, strict=True)], account
