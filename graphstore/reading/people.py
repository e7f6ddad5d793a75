"""People and their homes."""

from collections.abc import Sequence

import pandas as pd

from graphstore.ledger import Ledger
from graphstore.reading import geoids, locations, records, values
from graphstore.reading.files import Source
from graphstore.reading.headers import AREA, LATITUDE, LONGITUDE, USER, Fields
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import read_tables

FIELDS = Fields(
    names={
        "user": (*USER, "id"),
        "home": ("home_cbg", "home_block_group", "home_geoid", *AREA),
        "tract": ("home_tract",),
        "latitude": ("home_latitude", "home_lat", "latitude", *LATITUDE),
        "longitude": ("home_longitude", "home_lon", "home_lng", "longitude", *LONGITUDE),
    },
    required=["user"],
)


def read_people(
    sources: Sequence[Source],
    options: ReadOptions,
    ledger: Ledger,
    known_block_groups: pd.Index,
    known_tracts: pd.Index,
) -> pd.DataFrame:
    """One row per person, indexed by user: `home` (an area's id), `latitude` and `longitude`."""
    frames = []
    for table in read_tables(sources, FIELDS, options, ledger):
        ids = {field: values.identifier(table, field) for field in ("user", "home", "tract")}
        rows = locations.locate(table.arrow(**ids, **locations.expressions(table)).to_pandas(), table)
        home = geoids.repair(rows["home"], known_block_groups, known_tracts, table.name)
        tract = geoids.repair(rows["tract"], known_block_groups, known_tracts, table.name, are_tracts=True)
        rows = rows.assign(home=home.fillna(tract))[["user", "home", "latitude", "longitude"]]
        frames.append((table.name, records.with_ids(rows, "user", ledger)))
        table.note_unused()
    records.check_kept(ledger)
    return records.agree(frames, "user", ledger)
