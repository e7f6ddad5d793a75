"""The vendor's home panel summary: the tracked devices that live in each block group."""

from collections.abc import Sequence

import pandas as pd

from graphstore.arrays import among
from graphstore.ledger import Ledger
from graphstore.reading import geoids, periods, records, values
from graphstore.reading.files import Source
from graphstore.reading.headers import AREA, Fields
from graphstore.reading.limits import MAX_NUMBER
from graphstore.reading.options import ReadOptions
from graphstore.reading.tables import Table, read_tables

FIELDS = Fields(
    names={"id": (*AREA, "id"), "devices": ("number_devices_residing",), "region": ("state",), **periods.NAMES},
    required=["id", "devices"],
)


def read_panel(sources: Sequence[Source], options: ReadOptions, ledger: Ledger, block_groups: pd.Index) -> pd.Series:
    """Devices by id and period, sorted. Vendors give the whole country, so most rows may lie outside the city."""
    frames, seen = [], pd.Index([], dtype="str")
    for table in read_tables(sources, FIELDS, options, ledger):
        rows = _read_file(table, options, ledger, block_groups)
        inside = rows["id"].isin(block_groups)
        ledger.drop("not a block group of the city", (~inside).sum())
        frames.append((table.name, _over_regions(rows[inside], table.name, ledger)))
        seen = seen.union(rows["id"].unique())
    matched = among(block_groups, seen).sum()
    geoids.check_join(matched, min(len(seen), len(block_groups)), "the panel's block groups")
    records.check_kept(ledger)
    ledger.joined["block groups of the city that are in the panel"] = float(matched / len(block_groups))
    return records.agree(frames, ["id", "period"], ledger)["devices"]


def _over_regions(rows: pd.DataFrame, file: str, ledger: Ledger) -> pd.DataFrame:
    """A block group that one file lists under several states has the devices of all of them."""
    devices = records.agree([(file, rows)], ["id", "period", "region"], ledger)["devices"]
    return devices.groupby(["id", "period"]).sum().reset_index()


def _read_file(table: Table, options: ReadOptions, ledger: Ledger, block_groups: pd.Index) -> pd.DataFrame:
    rows = table.arrow(
        id=values.identifier(table, "id"),
        period=periods.expression(table, "id", options),
        region=f"lower(coalesce({values.text(table, 'region')}, ''))",
        devices=values.number(table, "devices", 0, MAX_NUMBER),
    )
    rows = records.with_ids(rows.to_pandas(), "id", ledger)
    ledger.drop("no count of devices", rows["devices"].isna().sum())
    rows = rows.dropna(subset="devices")
    written = rows["period"].unique()
    return rows.assign(
        id=geoids.repair(rows["id"], block_groups, block_groups[:0], table.name),
        period=rows["period"].map(dict(zip(written, periods.canonical_names(written, table.name), strict=True))),
    )
