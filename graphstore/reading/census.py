"""Features from the raw tables of the American Community Survey."""

import re
from dataclasses import dataclass

import pandas as pd

from graphstore.ledger import Ledger

# B01001_026E from data.census.gov and the API, B01001e26 from Open Census Data, B01001_E026 from summary files.
_ESTIMATE = re.compile(r"([BC]\d{5}[A-I]?)(?:_(\d{3})E?|_?E(\d{1,3}))", re.IGNORECASE)
_MARGIN = re.compile(r"(?:[BCS]|DP)\d{2,5}[A-I]?(?:(?:_C\d\d)?_\d{3,4}P?(?:M|MA|EA)|_?M\d{1,3})", re.IGNORECASE)

Cell = tuple[str, int]


@dataclass(frozen=True)
class Formula:
    """A sum of lines of one table, over the first of the totals that is given."""

    table: str
    lines: tuple[int, ...]
    over: tuple[Cell, ...] = ()


def _share(table: str, *lines: int) -> Formula:
    return Formula(table, lines, ((table, 1),))


_MEDIAN_INCOME = ("B19013", 1)
_HOUSEHOLDS = tuple((table, 1) for table in ("B11001", "B19001", "B22010", "B25003"))
FORMULAS = (
    *(("population", Formula(table, (1,))) for table in ("B01003", "B01001", "B02001")),
    *(("households", Formula(table, (line,))) for table, line in _HOUSEHOLDS),
    ("female_ratio", _share("B01001", 26)),
    ("young_ratio", _share("B01001", *range(3, 8), *range(27, 32))),
    ("old_ratio", _share("B01001", *range(18, 26), *range(42, 50))),
    ("white_ratio", _share("B02001", 2)),
    ("black_ratio", _share("B02001", 3)),
    ("bachelor_ratio", _share("B15003", *range(22, 26))),
    ("disability_ratio", _share("B22010", 3, 6)),
    ("poverty_ratio", _share("C17002", 2, 3)),
    ("transit_ratio", _share("B08301", 10)),
    ("income", Formula("B19025", (1,), _HOUSEHOLDS)),
    ("median_income", Formula("B19013", (1,))),
)


def cell_of(header: str) -> Cell | None:
    """The table and line of an estimate's column."""
    found = _ESTIMATE.fullmatch(header)
    return (found[1].upper(), int(found[2] or found[3])) if found else None


def is_margin(header: str) -> bool:
    """Whether a column holds margins of error or annotations."""
    return bool(_MARGIN.fullmatch(header))


def derive_features(areas: pd.DataFrame, ledger: Ledger) -> pd.DataFrame:
    """The areas with every feature that their tables allow. A value that is given ready-made stays."""
    cells: dict[Cell, pd.Series] = {}
    for name in areas.columns:
        if cell := cell_of(name):
            cells[cell] = cells.get(cell, areas[name]).fillna(areas[name])
    if _MEDIAN_INCOME in cells:
        # The API writes 2499 and 250001 where an export has 2,500- and 250,000+.
        cells[_MEDIAN_INCOME] = cells[_MEDIAN_INCOME].replace({2499: 2500, 250_001: 250_000})
    for feature, formula in FORMULAS:
        needed = [(formula.table, line) for line in formula.lines]
        totals = [cells[cell] for cell in formula.over if cell in cells]
        lacking = [cell for cell in needed if cell not in cells] + list(formula.over[:1] if not totals else ())
        if not lacking:
            derived = sum(cells[cell] for cell in needed) / (totals[0].where(totals[0] > 0) if totals else 1)
            areas = areas.assign(**{feature: areas[feature].fillna(derived) if feature in areas else derived})
        elif any(cell in cells for cell in needed) and feature not in areas:
            ledger.note(f"{feature} was not derived: load {lacking[0][0]}_{lacking[0][1]:03}E in the same command.")
    return areas
