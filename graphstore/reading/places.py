"""Places, from a table of their own or from the columns that describe them in visits and patterns."""

from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from graphstore.ledger import Ledger
from graphstore.reading import layouts, locations, records, values
from graphstore.reading.files import Source
from graphstore.reading.headers import Fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Table, read_tables

KEYS = (*layouts.spellings("key"), "place", "place_id", "poi", "poi_id", "venue_id", "location_id")
DESCRIPTION = {
    "name": ("location_name", "place_name", "venue_name"),
    "category": ("sub_category", "venue_category"),
    "parent_category": ("top_category",),
    "naics": ("naics_code",),
    "parent": ("parent_id",),
    **dict.fromkeys(layouts.spellings("parent"), ()),
    **locations.NAMES,
}
FIELDS = Fields({"id": (*layouts.spellings("key"), "id", *KEYS), **DESCRIPTION}, required=["id"])
COLUMNS = ["name", "category", "parent_category", "naics", "parent", "latitude", "longitude", "geometry"]
_POINT = ["latitude", "longitude"]


def read_places(sources: Sequence[Source], options: ReadOptions, ledger: Ledger) -> pd.DataFrame:
    """One row per place, indexed by id, with all of `COLUMNS`."""
    frames = []
    for table in read_tables(sources, FIELDS, options, ledger):
        rows = table.arrow(id=values.identifier(table, "id"), **describe(table, "id")).to_pandas()
        frames.append(locations.locate(records.with_ids(rows, "id", ledger), table))
    records.check_kept(ledger)
    places = merge(frames, ledger)
    ledger.drop("repeated", sum(map(len, frames)) - len(places))
    return places


def describe(table: Table, key: str) -> dict[str, str]:
    """SQL for each of `COLUMNS`, in a table whose field `key` holds the place."""
    layout = layouts.layout_with(key=table.header(key))
    parent = layout.parent if layout and layout.parent and "parent" not in table else "parent"
    texts = {field: values.text(table, field) for field in ("name", "category", "parent_category")}
    codes = {"naics": _naics(table), "parent": values.identifier(table, parent)}
    return texts | codes | locations.expressions(table)


def _naics(table: Table) -> str:
    code = values.identifier(table, "naics")
    if "naics" not in table:
        return code
    complaint = "is not a NAICS code, such as 713940. Correct it, or pass over the column with --column naics="
    return table.require("naics", code, rf"NOT regexp_full_match({code}, '\d+(-\d+)?')", complaint)


def distinct(rows: pa.Table, table: Table) -> pd.DataFrame:
    """The different descriptions among many rows of `id` and `COLUMNS`."""
    found = table.connection.from_arrow(rows).filter("id IS NOT NULL").distinct().to_arrow_table()
    return locations.locate(found.to_pandas(), table)


def merge(frames: Sequence[pd.DataFrame], ledger: Ledger) -> pd.DataFrame:
    """One row per place. Of several values the least is kept, so that neither order nor repetition matters."""
    rows = pd.concat(frames, ignore_index=True)
    rows["category"] = rows["category"].fillna(rows["parent_category"])
    rows["parent_category"] = rows["parent_category"].mask(rows["parent_category"] == rows["category"])
    rows["parent"] = rows["parent"].mask(rows["parent"] == rows["id"])
    ids = pd.Index(rows["id"].unique(), name="id").sort_values()
    if len(ids) == len(rows):
        return rows.set_index("id")[COLUMNS].reindex(ids)
    places, varied = pd.DataFrame(index=ids), set()
    for together in (["name"], ["category", "parent_category"], ["naics"], ["parent"], _POINT, ["geometry"]):
        given = rows.loc[rows[together[0]].notna(), ["id", *together]].drop_duplicates()
        if (others := given["id"].duplicated()).any():
            varied.update(given["id"][others])
            given = given.sort_values(together).drop_duplicates("id")
        places = places.join(given.set_index("id"))
    ledger.count("places described in several ways, of which one is kept", len(varied))
    return places
