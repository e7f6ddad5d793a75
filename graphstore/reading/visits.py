"""Visits of people to places, with a time or as a total."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphstore.ledger import Ledger
from graphstore.reading import places, records, times, values
from graphstore.reading.files import Source
from graphstore.reading.headers import TIME, USER, Fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Table, read_tables

MAX_COUNT = 10**9
MAX_DURATION_MINUTES = 10 * 366 * 24 * 60

FIELDS = Fields(
    names={
        "user": USER,
        "place": ("place", *places.KEYS, "venue", "location"),
        "time": TIME,
        "count": ("visits",),
        "duration": ("duration_minutes", "duration_min", "dwell_minutes"),
        **places.DESCRIPTION,
    },
    required=["user", "place"],
)


@dataclass(frozen=True)
class Visits:
    """The usable rows, repeats included, and the places that they describe."""

    visits: pd.DataFrame
    """`user`, `place`, `start` in UTC seconds (NaN without a time), `duration` in minutes, `count`."""
    places: pd.DataFrame


def read_visits(sources: Sequence[Source], options: ReadOptions, ledger: Ledger, timezone: str | None) -> Visits:
    """Read visits. Times without a zone are taken to be in `timezone`."""
    visits, described = [], []
    for table in read_tables(sources, FIELDS, options, ledger):
        expressions = _expressions(table, timezone, options)
        rows = _usable(table.arrow(**expressions, **places.describe(table, "place")), ledger)
        visits.append(rows.select(list(expressions)))
        described.append(
            places.distinct(rows.select(["place", *places.COLUMNS]).rename_columns({"place": "id"}), table)
        )
        table.note_unused()
    records.check_kept(ledger)
    rows = pa.concat_tables(visits)
    frame = rows.drop_columns(["user", "place"]).to_pandas()
    frame.insert(0, "user", _categorical(rows["user"]))
    frame.insert(1, "place", _categorical(rows["place"]))
    return Visits(frame, places.merge(described, ledger))


def _expressions(table: Table, timezone: str | None, options: ReadOptions) -> dict[str, str]:
    start = times.instant(table, "time", timezone, options)
    return {
        "user": values.identifier(table, "user"),
        "place": values.identifier(table, "place"),
        "start": f"floor({start})",
        "duration": values.number(table, "duration", 0, MAX_DURATION_MINUTES, "Durations are in minutes."),
        "count": _count(table),
    }


def _count(table: Table) -> str:
    if "count" not in table:
        return "1::BIGINT"
    count = values.number(table, "count", 0, MAX_COUNT)
    timed = f"NOT {values.blank(table, 'time')}"
    whole = table.require("count", count, f"{count} % 1 != 0", "is not a whole number of visits. Correct it.")
    complaint = (
        "stands beside a time, which marks one visit. Read totals with --column time= or visits with --column count="
    )
    single = table.require("count", f"coalesce({count}, 1)", f"{timed} AND {count} NOT IN (0, 1)", complaint)
    return f"(CASE WHEN {timed} THEN {single} ELSE coalesce({whole}, 0) END)::BIGINT"


def _usable(rows: pa.Table, ledger: Ledger) -> pa.Table:
    ledger.rows_read += len(rows)
    tests = {
        "no user": lambda: rows["user"].is_valid(),
        "no place": lambda: rows["place"].is_valid(),
        "a count of none": lambda: pc.greater(rows["count"], 0),
    }
    for reason, test in tests.items():
        if dropped := len(rows) - (pc.sum(usable := test()).as_py() or 0):
            ledger.drop(reason, dropped)
            rows = rows.filter(usable)
    return rows


def _categorical(ids: pa.ChunkedArray) -> pd.Categorical:
    categorical = ids.dictionary_encode().to_pandas().array
    return categorical.reorder_categories(categorical.categories.sort_values())
