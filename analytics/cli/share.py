"""`urbangraph report` and `urbangraph export`."""

from pathlib import Path
from typing import Annotated, Any

import typer

import analytics
import graphstore
from analytics.cli.options import CityName, with_options
from analytics.export.parameters import ExportParameters
from analytics.report.parameters import ReportParameters
from analytics.text import printable
from graphstore.errors import InputError


@with_options(ReportParameters)
def report(
    city: CityName,
    out: Annotated[Path, typer.Option(metavar="FILE.html", help="Where to write the report.")],
    *,
    given: dict[str, Any],
) -> None:
    """Write the findings, figures and maps of a city as one HTML file."""
    with graphstore.connect() as store:
        print(printable(f"Wrote {analytics.write_report(store.city(city), out, **given)}."))


@with_options(ExportParameters)
def export(
    city: CityName,
    what: Annotated[
        str | None, typer.Argument(metavar="[WHAT]", help="areas, tracts, places, people or ANALYSIS.TABLE.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE", help="A .csv, .parquet or .gpkg file.")] = None,
    *,
    given: dict[str, Any],
) -> None:
    """Write a table of results as CSV, Parquet or GeoPackage. Without WHAT, list the tables."""
    if (what is None) != (out is None):
        raise InputError("Give both WHAT and --out FILE, or neither to list what there is.")
    with graphstore.connect() as store:
        if what is None:
            listing = analytics.list_exports(store.city(city))
            width = listing["name"].str.len().max()
            print(*(printable(f"{name:{width}}  {holds}") for name, holds in listing.to_numpy()), sep="\n")
        else:
            table = analytics.export_table(store.city(city), what, out, **given)
            print(printable(f"Wrote {len(table):,} rows to {out}."))
