"""The numeric columns of a table of areas: our features, and the user's own."""

from collections.abc import Collection, Sequence

import numpy as np
import pandas as pd

from graphstore.errors import InputError
from graphstore.features import FEATURES, SHARES
from graphstore.reading import census, values
from graphstore.reading.headers import plain
from graphstore.reading.limits import MAX_NUMBER
from graphstore.reading.tables import Table

_NEVER_NEGATIVE = (*FEATURES, "population", "households", "land_area_m2")
# Codes and names that are written in digits, and the row numbers that pandas saves.
_PARTS = ("statefp", "countyfp", "tractce", "blkgrpce")
_CODES = ("name", *(part + year for part in _PARTS for year in ("10", "20")), "unnamed0", "indexlevel0")
# A share's column that peaks between 1 and this could be either fractions with an error or percentages.
_SURELY_PERCENT = 1.5


def read_measures(table: Table, fields: Sequence[str], ours: Collection[str]) -> pd.DataFrame:
    """The fields, and every other column of numbers whose header is none of `ours`. Shares run from 0 to 1."""
    numbers = _fields(table, fields) if fields else {}
    others = _others(table, {*map(plain, ours), *map(plain, fields), *_CODES})
    return pd.DataFrame(numbers | others)


def _fields(table: Table, fields: Sequence[str]) -> dict[str, pd.Series]:
    cells = table.arrow(**{field: _bounded(table, field) for field in fields}).to_pandas()
    if shares := [field for field in fields if field in SHARES]:
        signs = ", ".join(f"bool_or(contains({table.column(field)}::VARCHAR, '%'))" for field in shares)
        [signed] = table.fetch(f"SELECT {signs} FROM {table.view}")
        for field, has_sign in zip(shares, signed, strict=True):
            cells[field] = _as_fraction(table, field, cells[field], has_sign)
    return dict(cells.items())


def _bounded(table: Table, field: str) -> str:
    low, high = 0 if field in _NEVER_NEGATIVE else -MAX_NUMBER, 100 if field in SHARES else MAX_NUMBER
    mend = "A share is a fraction or a percentage, not a count." * (field in SHARES)
    return values.number(table, field, low, high, mend, census=True)


def _as_fraction(table: Table, field: str, shares: pd.Series, signed: bool) -> pd.Series:
    if not signed and not shares.max() > 1 + 1e-6:
        return shares.clip(upper=1)
    if not signed and (shares.max() < _SURELY_PERCENT or (shares.between(0, 1, "neither").mean() > 0.9)):
        raise InputError(
            f"{table.name}: column {table.header(field)!r} reaches {shares.max():g} but is mostly under 1, so it could "
            "hold fractions or percentages. Write every share as a fraction from 0 to 1."
        )
    table.notes.append(f"{field} was given in percent and is stored from 0 to 1.")
    return (shares / 100).round(15)


def _others(table: Table, ours: Collection[str]) -> dict[str, pd.Series]:
    headers = {i: name for i, name in table.unused().items() if plain(name) not in ours}
    margins = [i for i, name in headers.items() if census.is_margin(name)]
    if margins:
        table.notes.append("The census's margins of error and annotations are not loaded.")
    kept: dict[str, pd.Series] = {}
    texts = []
    for field, (numbers, unread) in _read_loosely(table, sorted(headers.keys() - margins)).items():
        header = table.header(field)
        if header in kept:
            raise InputError(f"{table.name}: it has two columns {header!r}. Rename or remove one.")
        if unread and (census.cell_of(header) or unread < numbers.count()):
            table.arrow(refused=_bounded(table, field))
        if unread:
            texts.append(header)
        elif numbers.count():
            kept[header] = numbers
    if texts:
        table.notes.append(f"{table.name}: columns of text are not loaded ({', '.join(texts[:8])}).")
    return kept


def _read_loosely(table: Table, positions: Sequence[int]) -> dict[str, tuple[pd.Series, int]]:
    """Each column's numbers, and how many of its cells are neither blank nor numbers within the limit."""
    if not (fields := list(map(table.adopt, positions))):
        return {}
    # The full reading is slow to plan for the thousand columns of a census table, and few of them need it.
    cells = table.arrow(**{field: _loose(table, field, thorough=False) for field in fields}).to_pandas()
    if odd := list(cells.columns[np.isinf(cells).any()]):
        cells[odd] = table.arrow(**{field: _loose(table, field, thorough=True) for field in odd}).to_pandas()
    unread = cells.abs() > MAX_NUMBER
    numbers, counts = cells.mask(unread | cells.isin(values.CENSUS_CODES)), unread.sum()
    return {field: (column, int(counts[field])) for field, column in numbers.items()}


def _loose(table: Table, field: str, thorough: bool) -> str:
    """The cell's number, or infinity if it cannot be read."""
    readings = values.number_readings(table, field, census=True)
    empty = values.no_number(table, field) if thorough else f"{table.column(field)} IS NULL"
    return f"coalesce({', '.join(readings if thorough else readings[:1])}, if({empty}, NULL, 'inf'::DOUBLE))"
