"""Everything that a city can export, by name."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import shapely

from analytics.export.files import WRITERS
from analytics.export.nodes import LABELS, node_table
from analytics.export.parameters import ExportParameters
from analytics.export.privacy import MIN_PEOPLE
from analytics.export.results import CityResults
from analytics.targets import checked_target, drafting
from graphstore.city import City
from graphstore.errors import InputError, nearest_name
from graphstore.progress import say
from graphstore.results.records import RunRecord

NODE_TABLES = {
    "areas": "Block groups with their features and results.",
    "tracts": "Tracts with their features and results.",
    "places": "Public places with their results.",
    "people": "People with their homes and results. Needs --person-level.",
}


def list_exports(city: City) -> pd.DataFrame:
    """The `name` of each table that `export_table` takes, and what it `holds`."""
    tables = _run_tables(CityResults(city))
    holds = {
        name: "From " + ", ".join(run.id + " (stale)" * run.stale for run in runs) for name, runs in tables.items()
    }
    return pd.DataFrame((NODE_TABLES | holds).items(), columns=["name", "holds"])


def export_table(city: City, what: str, out: str | Path | None = None, **parameters: Any) -> pd.DataFrame:
    """Areas, tracts, places, people or ANALYSIS.TABLE, also written to `out` as CSV, Parquet or GeoPackage."""
    p = ExportParameters.of(**parameters)
    file = None if out is None else checked_target(out, tuple(WRITERS))
    if file and file.exists() and not p.replace:
        raise InputError(f"{file} exists already. Name another file, or give --replace.")
    if what == "people" and not p.person_level:
        raise InputError("A table of people tells who lives where. Give --person-level (person_level=True) to have it.")
    with city.locked():
        results = CityResults(city)
        if what in LABELS:
            table = node_table(results, what, person_level=p.person_level, embeddings=p.embeddings)
        else:
            table = _run_table(results, what, p.person_level)
        table = _with_geometry(table, results)
    if file:
        with drafting(file, private=p.person_level) as draft:
            WRITERS[draft.suffix](table, draft, what.replace(".", "_"))
    return table


def _run_tables(results: CityResults) -> dict[str, list[RunRecord]]:
    found: dict[str, list[RunRecord]] = {}
    for run in results.runs.values():
        for name in run.tables:
            found.setdefault(f"{run.analysis}.{name}", []).append(run)
    return found


def _run_table(results: CityResults, what: str, person_level: bool) -> pd.DataFrame:
    """The table from every run of an analysis, or from the one run whose id is given in its place."""
    tables, (owner, _, name) = _run_tables(results), what.partition(".")
    one = results.runs.get(owner)
    if not (runs := [one] if one and name in one.tables else tables.get(what)):
        raise InputError(f"{results.city.name} has no table {what!r}. {nearest_name(what, [*NODE_TABLES, *tables])}")
    parts = [results.table(run, name, person_level=person_level) for run in runs]
    everything = sum(len(results.table(run, name, person_level=True)) for run in runs)
    if withheld := everything - sum(map(len, parts)):
        say(f"{withheld:,} rows may rest on fewer than {MIN_PEOPLE} people and are left out.")
    stamped = [part.assign(run=run.id, stale=run.stale) for part, run in zip(parts, runs, strict=True)]
    return pd.concat(stamped, ignore_index=True)


def _with_geometry(table: pd.DataFrame, results: CityResults) -> pd.DataFrame:
    """A row's polygon or else its point, as the last column, in a table whose rows have either."""
    if "latitude" in table:
        points = shapely.points(table[["longitude", "latitude"]].to_numpy(float))
        shapes = table.get("geometry", pd.Series(None, table.index, object))
        located = np.where(shapes.notna(), shapes, np.where(table["latitude"].notna(), points, None))
        return table.drop(columns="geometry", errors="ignore").assign(geometry=located)
    if "tract" in table and "id" not in table:
        shapes = table["tract"].map(results.areas("tract")["geometry"]).astype(object)
        return table.assign(geometry=shapes.where(shapes.notna(), None))
    return table
