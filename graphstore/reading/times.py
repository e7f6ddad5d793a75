"""SQL that reads a field's cells as instants."""

import re

import duckdb

from graphstore.errors import InputError, MissingDataError
from graphstore.reading import values
from graphstore.reading.options import ReadOptions
from graphstore.reading.scans import literal
from graphstore.reading.tables import Table

SAMPLE_ROWS = 2048
# Smaller numbers are dates such as 20200304 or a spreadsheet's day counts, and larger ones are 20200304120000.
UNIX_FROM_S, UNIX_TO_S = 315_532_800, 4_102_444_800
EARLIEST_S = -2_177_452_800
"""The start of 1901."""

_CLOCKS = (" %H:%M:%S", " %H:%M", " %H:%M:%S.%f", " %I:%M:%S %p", " %I:%M %p", "")
_NAMED_DATES = ("%Y/%m/%d", "%d %b %Y", "%d %B %Y", "%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%d-%b-%y", "%d-%b-%Y")
_WITH_OFFSET = (
    "%a %b %d %H:%M:%S %z %Y",
    "%Y/%m/%d %H:%M:%S %z",
    "%Y/%m/%d %H:%M:%S.%f %z",
    "%a, %d %b %Y %H:%M:%S %z",
)
_DAY_AND_MONTH = r"^\s*(\d\d?)[./-](\d\d?)[./-]\d\d"
_ZONED = re.compile(r":\d\d(\.\d+)?\s*(Z|UTC|GMT|[-+]\d\d)|^\s*[\d.,eE+]+\s*$")
_COMPLAINT = (
    "is not a time that can be read. Write it as 2020-03-04 14:30:00 or in Unix seconds, "
    "or give its form, as in --time-format '%d/%m/%Y %H:%M'."
)


def instant(table: Table, field: str, timezone: str | None, options: ReadOptions) -> str:
    """UTC epoch seconds as a DOUBLE; NULL if blank. Times without a zone are read in `timezone`."""
    if field not in table:
        return "NULL::DOUBLE"
    table.connection.execute(f"SET TimeZone = {literal(timezone or 'UTC')}")
    column, kind = table.column(field), table.type(field)
    if kind.startswith("timestamp") or kind == "date":
        readings, is_local = [_recent(f"epoch({column}::TIMESTAMPTZ)")], not re.search("time zone|tz", kind)
    elif options.time_format == "%s":
        readings, is_local = [_recent(_number(table, field))], False
    elif options.time_format:
        readings, is_local = [_as_given(table, field, options.time_format)], not _gives_zone(options.time_format)
    elif kind in values.NUMBERS:
        readings, is_local = [_unix(f"{column}::DOUBLE")], False
    else:
        readings, is_local = _from_text(table, field)
    if is_local and timezone is None:
        raise MissingDataError(f"{table.name}: its times have no zone. Give --timezone, such as America/New_York.")
    if is_local:
        table.notes.append(f"Times without a zone were read as {timezone} time.")
    filled = f"NOT {values.blank(table, field)}"
    refusal = table.failure(field, f"coalesce({', '.join(readings)}) IS NULL AND {filled}", _COMPLAINT)
    return f"coalesce({', '.join(readings)}, CASE WHEN {filled} THEN {refusal} END)"


def _number(table: Table, field: str) -> str:
    # A spreadsheet's 1.33E+09 has lost the time of day.
    number = values.number_readings(table, field)[0]
    return f"CASE WHEN NOT contains({table.column(field)}::VARCHAR, 'E') THEN {number} END"


def _recent(seconds: str) -> str:
    # %Y takes 20 for the year 20, a format without a year gives 1900, and databases write 9999 for never.
    return f"CASE WHEN {seconds} BETWEEN {EARLIEST_S} AND {UNIX_TO_S} THEN {seconds} END"


def _unix(number: str) -> str:
    units = (f"WHEN {number} BETWEEN {UNIX_FROM_S}e{n} AND {UNIX_TO_S}e{n} THEN {number} / 1e{n}" for n in (0, 3, 6, 9))
    return f"CASE {' '.join(units)} END"


def _gives_zone(time_format: str) -> bool:
    return "%z" in time_format.lower() or time_format.endswith(("Z", "UTC", "GMT"))


def _as_given(table: Table, field: str, time_format: str) -> str:
    parsed = f"try_strptime({values.trimmed(table, field)}, {literal(time_format)})"
    try:
        table.connection.execute(f"SELECT try_strptime('', {literal(time_format)})").fetchall()
    except duckdb.Error:
        raise InputError(f"{time_format!r} is not a time format. Use codes such as '%d/%m/%Y %H:%M'.") from None
    return _recent(f"epoch({parsed})" if _gives_zone(time_format) else f"epoch({parsed}::TIMESTAMPTZ)")


def _from_text(table: Table, field: str) -> tuple[list[str], bool]:
    cell, filled = values.trimmed(table, field), f"NOT {values.blank(table, field)}"
    sample = [text for [text] in table.fetch(f"SELECT {cell} FROM {table.view} WHERE {filled} LIMIT {SAMPLE_ROWS}")]
    dates = list(_NAMED_DATES)
    if any(re.match(_DAY_AND_MONTH, text) for text in sample):
        order = _day_and_month(table, field)
        dates = [f"{order}/%y", f"{order}/%Y"]
    raw = f"{table.column(field)}::VARCHAR"
    iso = rf"CASE WHEN regexp_matches({raw}, '^ *(19|20)\d\d[-/]') THEN epoch(try_cast({raw} AS TIMESTAMPTZ)) END"
    slashed = rf"regexp_replace({cell}, '^(\d+)[./-](\d+)[./-](\d+),?', '\1/\2/\3')"
    zoned = f"try_strptime({slashed}, {list(_WITH_OFFSET)})"
    local = f"try_strptime({slashed}, {[date + clock for date in dates for clock in _CLOCKS]})"
    readings = [iso, _unix(_number(table, field)), f"epoch({zoned})", _recent(f"epoch({local}::TIMESTAMPTZ)")]
    return readings, not all(_ZONED.search(text) for text in sample)


def _day_and_month(table: Table, field: str) -> str:
    """Which of the two comes first, as the whole column shows it."""
    parts = [
        f"try_cast(regexp_extract({values.trimmed(table, field)}, '{_DAY_AND_MONTH}', {n}) AS INT)" for n in (1, 2)
    ]
    [(first, second)] = table.fetch(f"SELECT max({parts[0]}), max({parts[1]}) FROM {table.view}")
    if (first > 12) == (second > 12):
        raise InputError(
            f"{table.name}: the dates in column {table.header(field)!r} do not show whether the day or the month "
            "comes first. Give the format, as in --time-format '%m/%d/%Y %H:%M' or '%d/%m/%Y %H:%M'."
        )
    return "%d/%m" if first > 12 else "%m/%d"
