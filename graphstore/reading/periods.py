"""The period of a row of patterns or of the panel, under one name however it was written."""

import re
from collections.abc import Iterable
from itertools import pairwise

import pandas as pd

from graphstore.errors import InputError
from graphstore.periods import Span, span
from graphstore.reading import layouts, times, values
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Table

NAMES = {
    "period": (),
    "start": layouts.spellings("start"),
    "end": layouts.spellings("end"),
    "date": (),
    "year": (),
    "month": ("mon",),
}
UNTIL = " until "
_UNTIL = f" || '{UNTIL}' || "
_DAY = r"\d{4}-\d\d-\d\d"
_LOOSE_DATE = re.compile(
    r"\d\d?[./-](\d\d?[./-]\d\d(\d\d)?( .*)?|\d{4})|\d{5,8}"
    r"|(\d\d?[ -])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}[ -][\d, ]+",
    re.IGNORECASE,
)


def expression(table: Table, key: str, options: ReadOptions) -> str:
    """SQL for the period as it is written, for `canonical_names`; empty if there is none. `key` is the id's field."""
    if "period" not in table and "start" in table:
        return _date_range(table, key, options)
    if "period" not in table and "date" not in table and "year" in table and "month" in table:
        written = f"concat_ws('-', {values.identifier(table, 'year')}, {values.identifier(table, 'month')})"
    else:
        given = next((field for field in ("period", "date", "month", "year") if field in table), "period")
        written = rf"regexp_replace({values.identifier(table, given)}, '[T ]00:00:00.*', '')"
    return f"coalesce({written}, '')"


def _date_range(table: Table, key: str, options: ReadOptions) -> str:
    notes = len(table.notes)
    seconds = [times.instant(table, field, "UTC", options) for field in ("start", "end") if field in table]
    del table.notes[notes:]
    # The nearest midnight in UTC has the date of a local midnight, whichever offset that was written with.
    days = [f"(DATE '1970-01-01' + round({instant} / 86400)::INT)::VARCHAR" for instant in seconds]
    undated = " OR ".join(values.blank(table, field) for field in ("start", "end") if field in table)
    complaint = "begins a period that lacks a date. Give both of its dates."
    refusal = table.require("start", "''", f"({undated}) AND NOT {values.blank(table, key)}", complaint)
    return f"coalesce({_UNTIL.join(days)}, {refusal})"


def canonical_names(written: Iterable[str], file: str) -> list[str]:
    """The name under which each period is kept."""
    try:
        return [_canonical(period) for period in written]
    except InputError as error:
        raise InputError(f"{file}: {error} Correct it.") from None


def _canonical(written: str) -> str:
    """A whole year or month by its own name, other dates as FIRST..LAST, and a label as it is."""
    if year_first := re.fullmatch(r"((?:19|20)\d\d)[./-](\d\d?)(?:[./-](\d\d?))?", written):
        written = "-".join(part.zfill(2) for part in year_first.groups() if part)
    elif _LOOSE_DATE.fullmatch(written):
        raise InputError(
            f"The period {written!r} may be a day or a month that a spreadsheet has rewritten. "
            "A period is a label, or written as 2020-03, 2020-03-14 or 2020-03-09..2020-03-15."
        )
    dates = re.fullmatch(rf"({_DAY}){UNTIL}({_DAY})", written)
    days = _vendor_span(*dates.groups()) if dates and all(map(span, dates.groups())) else span(written)
    if days is None:
        return written
    names = (f"{days.first:%Y}", f"{days.first:%Y-%m}", f"{days.first:%Y-%m-%d}..{days.last:%Y-%m-%d}")
    return next(name for name in names if span(name) == days)


def _vendor_span(start: str, end: str) -> Span | None:
    """Vendors end a period on the first day after it, but a range that is a whole week or month as it stands is one."""
    first, last = pd.Timestamp(start), pd.Timestamp(end)
    is_whole = (last - first).days in (0, 6) or (first.is_month_start and last.is_month_end)
    return span(f"{start}..{last if is_whole else last - pd.Timedelta(days=1):%Y-%m-%d}")


def check_disjoint(periods: Iterable[str]) -> None:
    """Refuse periods that would count a day twice."""
    names = set(periods)
    if "" in names and len(names) > 1:
        raise InputError(
            f"Flows without a period cannot be added to those of {max(names)!r}, since they may cover the same days. "
            "Give every row a period, or load them as another city."
        )
    dated = sorted((days, name) for name in names if (days := span(name)))
    for (days, name), (later_days, later) in pairwise(dated):
        if days.overlaps(later_days):
            raise InputError(
                f"The periods {name} and {later} overlap, so their visits would count twice. "
                "Load either weekly or monthly files into one city."
            )
