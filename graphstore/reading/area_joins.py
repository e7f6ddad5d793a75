"""How tables of areas fit the city: which of their rows belong to it, and whether they join."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import pandas as pd

from graphstore.ledger import Ledger
from graphstore.reading import geoids


@dataclass(frozen=True)
class AreaFile:
    """The block groups, or the tracts, of one file. Files with the same headers are parts of one table."""

    name: str
    rows: pd.DataFrame
    of_tracts: bool
    headers: frozenset[str]


def within_city(files: list[AreaFile], known: pd.Index, columns: Collection[str], ledger: Ledger) -> list[AreaFile]:
    """Cut a state's or the country's table down to the counties of the city's polygons, or else of its coordinates.

    `known` and `columns` are what the city has. A table of other counties alone is left to `check_joins`.
    """
    given = {*columns, *_columns(files)}
    locator = next((name for name in ("geometry", "latitude") if name in given), None)
    if locator is None:
        return files
    located = [file.rows["id"] for file in files if locator in file.rows]
    counties = geoids.counties(pd.concat([pd.Series(known, dtype="str"), *located])).unique()
    inside = [geoids.counties(file.rows["id"]).isin(counties) for file in files]
    tables = {file.headers for file, rows in zip(files, inside, strict=True) if rows.any()}
    kept = []
    for file, rows in zip(files, inside, strict=True):
        wanted = rows | (file.headers not in tables)
        ledger.drop("in a county where the city has no polygon or coordinates", (~wanted).sum())
        if wanted.any():
            kept.append(replace(file, rows=file.rows[wanted]))
    return kept


def check_joins(
    files: list[AreaFile], known: pd.Index, columns: Collection[str] | None, level: str, ledger: Ledger
) -> None:
    """A table with new columns must join those before it."""
    tables: dict[frozenset[str], list[AreaFile]] = {}
    for file in files:
        tables.setdefault(file.headers, []).append(file)
    seen = set(columns or ())
    for parts in sorted(tables.values(), key=lambda parts: -len(_columns(parts))):
        ids, brought = pd.Index(pd.concat([file.rows["id"] for file in parts]).unique()), _columns(parts)
        if len(known):
            matched = ids.isin(known).sum()
            ledger.joined[f"{level} of {parts[0].name} that joined"] = float(matched / len(ids))
            if not brought <= seen and (seen or columns is not None):
                geoids.check_join(matched, min(len(ids), len(known)), f"the {level} in {parts[0].name}")
        known, seen = known.union(ids), seen | brought


def _columns(files: list[AreaFile]) -> set[str]:
    return {name for file in files for name in file.rows} - {"id", "tract"}
