"""Stays as a user gets them: in order, with times in their zone."""

from collections.abc import Iterable
from itertools import chain
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from analytics.targets import drafting
from graphstore.arrays import stretches
from graphstore.errors import InputError


def in_order(parts: Iterable[pa.Table]) -> pa.Table:
    """By person and time, however people were shared out. Each person's stays are in one part, and in order there."""
    stays = pa.concat_tables(parts)
    people = stays["user"].combine_chunks()
    person = people.indices.to_numpy()
    first = np.flatnonzero(np.r_[len(person) > 0, person[1:] != person[:-1]])
    by_id = pc.sort_indices(people.dictionary.take(person[first])).to_numpy()
    first, counts = first[by_id], np.diff(first, append=len(person))[by_id]
    stays = stays.take(stretches(first, counts))
    return stays.set_column(0, "user", stays["user"].cast(pa.large_string()))


def for_users(stays: pa.Table, timezone: str | None) -> pa.Table:
    """User, start, end, duration in minutes, latitude, longitude and pings."""
    instant = pa.timestamp("s", timezone or "UTC")
    return pa.table(
        {
            "user": stays["user"].cast(pa.large_string()),
            "start": stays["start"].cast(instant),
            "end": stays["end"].cast(instant),
            "duration": pc.divide(pc.subtract(stays["end"], stays["start"]), 60.0),
            **{name: stays[name] for name in ("latitude", "longitude", "pings")},
        }
    )


def write_parquet(tables: Iterable[pa.Table], out: Path) -> None:
    """Write one table after another to a new file, which appears only when it is whole and is its owner's alone."""
    if out.exists():
        raise InputError(f"{out} exists already. Remove it, or name another file.")
    with drafting(out, private=True) as draft:
        first = next(rest := iter(tables))
        with pq.ParquetWriter(draft, first.schema) as writer:
            for table in chain([first], rest):
                writer.write_table(table)
