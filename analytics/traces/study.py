"""From pings to stays, places, visits and homes."""

from collections.abc import Generator, Sequence
from contextlib import closing
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd
import pyarrow as pa

from analytics.targets import checked_target
from analytics.traces.dwellings import find_dwellings, with_durations
from analytics.traces.export import for_users, in_order, write_parquet
from analytics.traces.matching import check_not_swapped
from analytics.traces.parameters import PingParameters, SensitivityParameters, StayParameters, StayRule
from analytics.traces.pipeline import stays_by_part
from analytics.traces.sensitivity import sensitivity_table, variants_of
from analytics.traces.visits import Visits, made_from_stays, visits_from_stays
from graphstore.arrays import among
from graphstore.clock import checked_zone
from graphstore.errors import InputError
from graphstore.geography import locate_checked
from graphstore.ledger import Ledger
from graphstore.loading.options import HomeRule
from graphstore.progress import progress
from graphstore.reading.files import PARQUET, Source
from graphstore.reading.pings import ping_files

if TYPE_CHECKING:
    from graphstore.city import City

NO_VISITS = pd.DataFrame(columns=["user", "place", "start", "end"]).astype(
    {"user": "str", "place": "str", "start": "int64", "end": "int64"}
)


def find_stays(*sources: Source, timezone: str | None = None, **parameters: Any) -> pd.DataFrame:
    """Stays by person and time, with no database. `attrs["ledger"]` accounts for the pings.

    Times without a zone are read in `timezone`, and the result's times are shown in it.
    """
    p, ledger = StayParameters.of(**parameters), Ledger("pings")
    stays = for_users(in_order(_stays(sources, timezone, p, ledger)), timezone).to_pandas()
    stays.attrs["ledger"] = asdict(ledger)
    return stays


def write_stays(*sources: Source, out: str | Path, timezone: str | None = None, **parameters: Any) -> Ledger:
    """As `find_stays`, into a new Parquet file. It is written a part at a time, so people are in no order."""
    p, ledger = StayParameters.of(**parameters), Ledger("pings")
    with closing(_stays(sources, timezone, p, ledger)) as parts:
        write_parquet((for_users(stays, timezone) for stays in parts), checked_target(out, PARQUET))
    return ledger


def load_pings(city: "City", *sources: Source, **parameters: Any) -> Ledger:
    """Load the stays in pings as visits, whole or not at all. The pings themselves remain in their files."""
    p, ledger, timezone = PingParameters.of(**parameters), Ledger("pings"), city.require_timezone()
    with city.locked():
        _refuse_other_thresholds(city, sources, p)
        home_rule = p.over(city.properties())
        stays = in_order(_stays(sources, timezone, p, ledger))
        with progress("Matching stays to places"):
            polygons, places = _map_of(city)
            earlier = _earlier_visits(city)
            found = visits_from_stays(_located(stays, polygons, places), places, earlier, p)
            visits = pd.concat([earlier, found.visits], ignore_index=True)
            homes = find_dwellings(visits[made_from_stays(visits["place"])], timezone, home_rule)
        locations = found.locations[["latitude", "longitude"]].reindex(found.locations.index.union(homes))
        _account(ledger, found, places, exact_homes=len(homes) > 0 and polygons.empty)
        locations["private"] = among(locations.index, homes)
        return city.load_stays(with_durations(found.visits), locations, ledger, p)


def stay_sensitivity(city: "City", *sources: Source, **parameters: Any) -> pd.DataFrame:
    """What these pings would give in the city's areas and places as each threshold varies. Nothing is written."""
    p, timezone = SensitivityParameters.of(**parameters), city.require_timezone()
    variants = variants_of(p, p.over(city.properties()))
    settings = {variant.rule: variant.p for variant in variants}
    parts = list(stays_by_part(sources, timezone, list(settings), p, Ledger("pings")))
    polygons, places = _map_of(city)
    found: dict[StayRule, Visits] = {}
    with progress("Matching stays to places", len(settings)) as advance:
        for (rule, setting), stays in zip(settings.items(), zip(*parts, strict=True), strict=True):
            found[rule] = visits_from_stays(_located(in_order(stays), polygons, places), places, NO_VISITS, setting)
            advance(1)
    return sensitivity_table(variants, found, places, timezone)


def _stays(
    sources: Sequence[Source], timezone: str | None, p: StayParameters, ledger: Ledger
) -> Generator[pa.Table, None, None]:
    for [stays] in stays_by_part(sources, timezone and checked_zone(timezone), [p], p, ledger):
        ledger.count("stays", len(stays))
        yield stays
    if "stays" not in ledger.counts:
        ledger.note("No stay was found. Sparse pings may need a longer max_gap_minutes.")


def _refuse_other_thresholds(city: "City", sources: Sequence[Source], p: PingParameters) -> None:
    """Stays found in one file by two rules would merge into visits that neither gives."""
    given = p.model_dump(mode="json", exclude=set(HomeRule.model_fields))
    files = {str(file) for file in ping_files(sources) if isinstance(file, Path)}
    for load in city.loads():
        if load["kind"] == "pings" and (again := files.intersection(load["files"])):
            for name, value in given.items():
                if (was := load["parameters"].get(name, value)) != value:
                    raise InputError(
                        f"{min(again)} is already in {city.name} with {name} = {was}, not {value}, and a load never "
                        "takes visits away. Drop the city first, or load into another; nothing was changed."
                    )


def _map_of(city: "City") -> tuple[pd.DataFrame, pd.DataFrame]:
    """The block groups that have a polygon, and the places. Beside polygons, a home's point is not its own."""
    polygons = city.areas(columns=[], geometry=True).dropna(subset="geometry")
    places = city.locations(geometry=True)
    return polygons, places.assign(hidden=places["private"] & made_from_stays(places.index) & (not polygons.empty))


def _located(found: pa.Table, polygons: pd.DataFrame, places: pd.DataFrame) -> pd.DataFrame:
    stays = found.to_pandas()
    check_not_swapped(stays, places)
    return stays.assign(block_group=locate_checked(stays, polygons, "pings"))


def _earlier_visits(city: "City") -> pd.DataFrame:
    visits = city.visits().query("start.notna() and duration > 0")
    visits = visits.assign(end=visits["start"] + (60 * visits["duration"]).round())
    return visits[NO_VISITS.columns].astype(NO_VISITS.dtypes)


def _account(ledger: Ledger, found: Visits, places: pd.DataFrame, exact_homes: bool) -> None:
    if len(found.stay_places):
        ledger.joined["stays at a POI"] = float(among(found.stay_places, places.index[places["poi"]]).mean())
    ledger.count("visits with time not yet in the graph", len(found.visits))
    ledger.count("locations made from stays", len(found.locations))
    if exact_homes:
        ledger.note("The city has no polygons: homes keep their exact points until its areas are loaded.")
