"""Tables and polygons of block groups and tracts, merged by id."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd

from graphstore.errors import InputError
from graphstore.features import FEATURES
from graphstore.ledger import Ledger
from graphstore.reading import census, geoids, locations, measures, records, values
from graphstore.reading.area_joins import AreaFile, check_joins, within_city
from graphstore.reading.files import Source
from graphstore.reading.geoids import BLOCK_GROUP_DIGITS, TRACT_DIGITS
from graphstore.reading.headers import AREA, Fields, plain
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Table, read_tables

FIELDS = Fields(
    names={
        "id": ("geoid", "census_block_group", "geoid10", "geoid20", "ucgid", "id", "cbg", "fips"),
        "state": ("statefp",),
        "county": ("countyfp",),
        "tract": ("tract_id", "census_tract", "tract_fips", "tractce"),
        "block_group": ("blkgrpce",),
        **locations.NAMES,
        "population": ("total_population",),
        "households": ("total_households", "households_total"),
        "land_area_m2": ("aland", "aland_m2", "aland10", "aland20", "amount_land"),
        **dict.fromkeys(FEATURES, ()),
    },
    required=[("id", "tract", "block_group")],
    open_ended=True,
)
_GEOGRAPHY = {"state": 2, "county": 3, "tract": 6, "block_group": 1}
_NOT_MEASURES = {"id", *_GEOGRAPHY, *locations.NAMES}
# The second row of a data.census.gov export holds labels.
_LABELS = ("id", "Geography")


@dataclass(frozen=True)
class Areas:
    """Both levels, indexed by id, with only the columns that were given."""

    block_groups: pd.DataFrame
    tracts: pd.DataFrame


def read_areas(
    sources: Sequence[Source],
    options: ReadOptions,
    ledger: Ledger,
    known_block_groups: pd.Index,
    known_tracts: pd.Index,
    known_columns: Collection[str] | None = None,
) -> Areas:
    """Read areas, and derive their features from any raw census tables.

    A file that brings columns beyond `known_columns`, those that the city has, must mostly join the known areas.
    """
    files = [_read_file(table, ledger) for table in read_tables(sources, FIELDS, options, ledger)]
    records.check_kept(ledger)
    ids = pd.concat([file.rows["id"] for file in files]).str.replace(geoids.SUMMARY_LEVEL, "", regex=True)
    block_groups = known_block_groups.union(ids[geoids.is_us(ids, BLOCK_GROUP_DIGITS)].unique())
    named = [file.rows["tract"].dropna() for file in files if "tract" in file.rows]
    tracts = known_tracts.union(pd.concat([ids[:0], *named]).unique())
    parts = [part for file in files for part in _by_level(file, block_groups, tracts) if len(part.rows)]
    parts = within_city(parts, known_block_groups.union(known_tracts), known_columns or (), ledger)
    lower, upper = ([part for part in parts if part.of_tracts == level] for level in (False, True))
    check_joins(lower, known_block_groups, known_columns, "block groups", ledger)
    merged = _merge(lower, ledger)
    check_joins(
        upper, known_tracts.union(merged.get("tract", ids[:0]).dropna().unique()), known_columns, "tracts", ledger
    )
    return Areas(merged, _merge(upper, ledger))


def _read_file(table: Table, ledger: Ledger) -> AreaFile:
    key, of_tracts = _key(table)
    if "id" in table:
        labels = f"{values.trimmed(table, 'id')} IN {_LABELS}"
        [(count,)] = table.fetch(f"SELECT count(*) FROM {table.view} WHERE {labels}")
        ledger.rows_read += count
        ledger.drop("labels", count)
        table.leave_out(labels)
    given = {"tract": values.identifier(table, "tract")} if "tract" in table and not of_tracts else {}
    rows = locations.locate(table.arrow(id=key, **given, **locations.expressions(table)).to_pandas(), table)
    fields = [field for field in table.positions if field not in _NOT_MEASURES]
    spellings = {*AREA, *_NOT_MEASURES, *(name for names in FIELDS.spellings.values() for name in names)}
    rows = records.with_ids(rows.join(measures.read_measures(table, fields, spellings)), "id", ledger)
    larger = geoids.is_larger_area(rows["id"])
    ledger.drop("neither a block group nor a tract", larger.sum())
    empty = [name for name in (*given, *locations.NAMES) if rows[name].isna().all()]
    headers = frozenset(map(plain, table.scan.headers[: table.scan.width]))
    return AreaFile(table.name, rows[~larger].drop(columns=empty), of_tracts, headers)


def _key(table: Table) -> tuple[str, bool]:
    """SQL for the id, and whether the header says that the rows are tracts."""
    if "id" in table:
        return values.identifier(table, "id"), False
    of_tracts = "block_group" not in table
    own = values.identifier(table, "tract" if of_tracts else "block_group")
    if not all(part in table for part in ("state", "county", "tract")):
        return own, of_tracts
    codes = {values.identifier(table, part): digits for part, digits in _GEOGRAPHY.items() if part in table}
    joined = " || ".join(f"lpad({code}, {digits}, '0')" for code, digits in codes.items())
    are_codes = " AND ".join(rf"regexp_full_match({code}, '\d{{1,{digits}}}')" for code, digits in codes.items())
    return f"CASE WHEN {are_codes} THEN {joined} ELSE {own} END", of_tracts


def _by_level(file: AreaFile, block_groups: pd.Index, tracts: pd.Index) -> Iterator[AreaFile]:
    """The file's block groups, then its tracts."""
    ids = geoids.repair(file.rows["id"], block_groups, tracts, file.name, file.of_tracts)
    rows = file.rows.assign(id=ids)
    us_block_group, us_tract = geoids.is_us(ids, BLOCK_GROUP_DIGITS), geoids.is_us(ids, TRACT_DIGITS)
    if (us := us_block_group | us_tract).mean() > 0.5:
        if not us.all():
            raise InputError(
                f"{file.name}: {ids[~us].iloc[0]!r} is not the id of a block group (12 digits) or a tract (11), "
                "as the others are. Correct or remove that row."
            )
        rows, is_tract = rows.assign(tract=ids.str[:TRACT_DIGITS]), us_tract
    else:
        by_ids = "tract" not in rows and ids.isin(tracts).sum() > ids.isin(block_groups).sum()
        is_tract = pd.Series(file.of_tracts or by_ids, ids.index)
    yield replace(file, rows=rows[~is_tract], of_tracts=False)
    yield replace(file, rows=rows[is_tract].drop(columns="tract", errors="ignore"), of_tracts=True)


def _merge(files: list[AreaFile], ledger: Ledger) -> pd.DataFrame:
    if not files:
        return pd.DataFrame(index=pd.Index([], dtype="str", name="id"))
    return census.derive_features(records.agree([(file.name, file.rows) for file in files], "id", ledger), ledger)
