"""`urbangraph load KIND`, and the commands that read pings without loading them."""

from pathlib import Path
from typing import Annotated, Any

import typer

import analytics
import graphstore
from analytics import catalog
from analytics.cli.options import CityName, Paths, Timezone, with_options
from analytics.text import printable
from analytics.traces.parameters import SensitivityParameters, StayParameters

app = typer.Typer(help="Load files into a city, whole or not at all, and print the ledger.", no_args_is_help=True)

SUMMARIES = {
    "areas": "Block groups or tracts: polygons, census tables or ready-made features. Load these first.",
    "places": "Places: id, with name, category or naics, and a point or polygon.",
    "people": "People: user, with a home area or a home point.",
    "visits": "Visits or check-ins: user and place, with time or count, duration, category and a point.",
    "patterns": "SafeGraph or Advan patterns, or cbg, poi, visits and period.",
    "panel": "A vendor's home panel summary: id, devices and period.",
    "pings": "Raw GPS pings: user, time, latitude, longitude and accuracy.",
}


def _add(kind: str) -> None:
    @app.command(kind, help=SUMMARIES[kind])
    @with_options(catalog.LOADS[kind])
    def load(paths: Paths, city: CityName, timezone: Timezone = None, *, given: dict[str, Any]) -> None:
        with graphstore.connect() as store:
            print(printable(str(catalog.load(store.city(city, timezone), kind, list(paths), given))))


for _kind in catalog.LOADS:
    _add(_kind)


@with_options(StayParameters)
def stays(
    paths: Paths,
    out: Annotated[Path, typer.Option(metavar="FILE.parquet", help="Where to write the stays.")],
    timezone: Timezone = None,
    *,
    given: dict[str, Any],
) -> None:
    """Find stays in pings, with no database."""
    print(printable(str(analytics.write_stays(*paths, timezone=timezone, out=out, **given))))


@with_options(SensitivityParameters)
def sensitivity(paths: Paths, city: CityName, timezone: Timezone = None, *, given: dict[str, Any]) -> None:
    """Show how stays, visits and homes change with each threshold. Loads nothing."""
    with graphstore.connect() as store:
        table = analytics.stay_sensitivity(store.city(city, timezone), *paths, **given)
    print(table.round({"hours": 1, "same_home": 3}).to_string(index=False))
