"""SQL that reads a field's cells as text, ids, numbers or coordinates, and refuses the ones that are none."""

import math

from graphstore.errors import InputError
from graphstore.reading.limits import MAX_TEXT_CHARACTERS
from graphstore.reading.polygons import NORTHERNMOST, SOUTHERNMOST
from graphstore.reading.scans import literal
from graphstore.reading.tables import Table

BLANKS = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NULL", "null", "NaN", "nan", "NaT", "None", "\\N")
CENSUS_BLANKS = ("-", "–", "—", ".", "N", "(X)", "*", "**", "***", "*****", "na", "Null", "NAN")
# The Census Bureau's codes for an estimate or a margin that it cannot give.
CENSUS_CODES = (-999999999, -888888888, -666666666, -555555555, -333333333, -222222222)

INTEGERS = tuple(
    f"{sign}{size}" for sign in ("", "u") for size in ("tinyint", "smallint", "integer", "bigint", "hugeint")
)
NUMBERS = (*INTEGERS, "float", "double", "decimal")

_ROUNDED_ID = (
    "is an id that has lost digits, as happens when a spreadsheet or a float holds it. "
    "Use the original file, or import the column as text."
)
_NOT_A_NUMBER = "is not a number. Correct it or leave the cell empty."
_WHICH_MARK = "is not a number, or could be read in two ways. Give the decimal mark: --decimal . or --decimal ,"
_NOT_DEGREES = "Coordinates must be in degrees (WGS84), not metres, and latitude and longitude must not be swapped."


def trimmed(table: Table, field: str) -> str:
    """The cell as text, without the spaces around it."""
    return f"trim({table.column(field)}::VARCHAR)"


def blank(table: Table, field: str, markers: tuple[str, ...] = BLANKS) -> str:
    """Whether the cell is empty, or says that it is."""
    return f"coalesce({trimmed(table, field)}, '') IN ({', '.join(map(literal, markers))})"


def text(table: Table, field: str) -> str:
    """Text without the spaces around it, in one spelling for each accent and space; NULL if blank."""
    if field not in table:
        return "NULL::VARCHAR"
    cell = f"{table.column(field)}::VARCHAR"
    # Most cells need nothing, and one match tells so faster than trimming does.
    plain = f"regexp_full_match({cell}, '[!-~][ -~]{{3,100}}[!-~]|[0-9]{{1,4}}')"
    complaint = (
        f"is longer than the limit of {MAX_TEXT_CHARACTERS:,} characters. Shorten it, or look for a stray quote."
    )
    tidy = f"nfc_normalize(replace({trimmed(table, field)}, chr(160), ' '))"
    bounded = table.require(field, tidy, f"length({cell}) > {MAX_TEXT_CHARACTERS}", complaint)
    return f"CASE WHEN {plain} THEN {cell} WHEN NOT {blank(table, field)} THEN {bounded} END"


def identifier(table: Table, field: str) -> str:
    """An id as exact text. `7.0` is `7`, which is not `007`; one that was rounded is refused."""
    column, kind = table.column(field), table.type(field)
    if field not in table or kind in INTEGERS:
        return f"{column}::VARCHAR"
    if kind in ("float", "double"):
        exact = f"CASE WHEN {column} = trunc({column}) THEN {column}::BIGINT::VARCHAR ELSE {text(table, field)} END"
        too_long = f"abs({column}) >= {2**24 if kind == 'float' else 2**53} AND NOT isnan({column})"
        return f"CASE WHEN NOT isnan({column}) THEN {table.require(field, exact, too_long, _ROUNDED_ID)} END"
    cell = f"{column}::VARCHAR"
    whole = rf"""regexp_replace({text(table, field)}, '^(?:(-?\d+)[.,]0+|="(\d+)"|''(\d+))$', '\1\2\3')"""
    rounded = rf"regexp_full_match({cell}, '\s*-?\d(?:[.,]\d+[eE]\+?|[eE]\+)\d\d\s*')"
    plain = rf"regexp_full_match({cell}, '[0-9]{{1,100}}|[\w:@-]{{5,100}}|[a-zA-Z_]{{1,3}}[0-9]+')"
    return f"CASE WHEN {plain} THEN {cell} ELSE {table.require(field, whole, rounded, _ROUNDED_ID)} END"


def number_readings(table: Table, field: str, census: bool = False) -> list[str]:
    """The ways to read a cell as a DOUBLE, quickest first; all are NULL if it is not a number."""
    column = table.column(field)
    if table.type(field) in (*NUMBERS, "boolean"):
        return [f"{column}::VARCHAR::DOUBLE" if table.type(field) == "float" else f"{column}::DOUBLE"]
    cell = f"{column}::VARCHAR"
    # The census marks its top and bottom codes as in 250,000+ and 2,500-. Elsewhere, that is an accountant's sign.
    unmarked = rf"regexp_replace({cell}, '(\d)[-+]\s*$', '\1')" if census else cell
    bare = rf"""replace(regexp_replace({unmarked}, '[\pZ\t$€£%''’]', '', 'g'), '−', '-')"""
    grouped = r"regexp_full_match({0}, '[-+]?(?:[1-9]\d{{0,2}}(?:[{1}]\d{{3}})+|\d*)(?:[{2}]\d+)?(?:[eE][-+]?\d+)?')"
    point = f"CASE WHEN {grouped.format(bare, ',', '.')} THEN try_cast(replace({bare}, ',', '') AS DOUBLE) END"
    comma = f"CASE WHEN {grouped.format(bare, '.', ',')} THEN try_cast(translate({bare}, ',.', '.') AS DOUBLE) END"
    if table.scan.decimal == ".":
        return [f"try_cast({cell} AS DOUBLE)", point]
    digits = f"CASE WHEN NOT contains({cell}, '.') THEN try_cast(replace({cell}, ',', '.') AS DOUBLE) END"
    if table.scan.decimal == ",":
        return [digits, comma]
    two_ways = rf"regexp_full_match({bare}, '[-+]?[1-9]\d{{0,2}}[.,]\d{{3}}')"
    return [f"CASE WHEN NOT {two_ways} THEN coalesce({digits}, {point}, {comma}) END"]


def no_number(table: Table, field: str) -> str:
    """Whether the cell says that there is no number."""
    return blank(table, field, (*BLANKS, *CENSUS_BLANKS))


def number(
    table: Table, field: str, low: float = -math.inf, high: float = math.inf, mend: str = "", census: bool = False
) -> str:
    """A DOUBLE from `low` to `high`; NULL if blank or one of the census's codes for missing."""
    if field not in table:
        return "NULL::DOUBLE"
    readings = number_readings(table, field, census)
    value = f"coalesce({', '.join(readings)})"
    low, high = max(low, -1e300), min(high, 1e300)
    codes = f"(isnan({value}) OR {value} IN {CENSUS_CODES})"
    bounds = f"at least {low:,g}" if high == 1e300 else f"from {low:,g} to {high:,g}"
    complaint = _NOT_A_NUMBER if low == -1e300 else f"must be {bounds}. {mend or 'Correct it or leave the cell empty.'}"
    outside = table.require(field, "NULL", f"NOT {codes} AND {value} NOT BETWEEN {low} AND {high}", complaint)
    unreadable = f"{value} IS NULL AND NOT {no_number(table, field)}"
    rest = table.require(field, outside, unreadable, _NOT_A_NUMBER if table.scan.decimal == "." else _WHICH_MARK)
    usable = f"{value} BETWEEN {low} AND {high}" + f" AND NOT {codes}" * (low < max(CENSUS_CODES))
    return f"CASE WHEN {usable} THEN {value} ELSE {rest} END"


def coordinates(table: Table) -> tuple[str, str]:
    """Latitude and longitude in degrees."""
    if ("latitude" in table) != ("longitude" in table):
        absent = "longitude" if "latitude" in table else "latitude"
        raise InputError(f"{table.name}: it has one coordinate but no {absent}. Name it with --column {absent}=HEADER.")
    return (
        number(table, "latitude", SOUTHERNMOST, NORTHERNMOST, _NOT_DEGREES),
        number(table, "longitude", -180, 180, _NOT_DEGREES),
    )
