"""Communities and lifestyles at the papers' size.

Synthetic cities of 100,000 people and 248 categories are drawn and loaded into one database for half an hour, their
visits from Parquet. `communities` then runs on the first city, and `lifestyles` on all of them pooled. Each command is
a whole process with default parameters, timed once and split into stages as in the table of every command.
"""

import tempfile
import time
from pathlib import Path

import analytics
from benchmarks.server import scratch_store, server_memory_gb
from benchmarks.stages import Timing, row, staged
from graphstore import City

PEOPLE, LOADING_S = 100_000, 1_800


def load(city: City, seed: int, people: int) -> Timing:
    town = analytics.make_city(size="medium", seed=seed, people=people, categories=248, behaviors=12, reach=1)
    city.load_areas(town.areas, town.tracts)
    city.load_places(town.places)
    with tempfile.TemporaryDirectory() as folder:
        town.visits.to_parquet(file := Path(folder, "visits.parquet"))
        return staged("load", "visits", file, "--city", city.name)


def run(scale: float = 1) -> list[dict[str, str]]:
    people, loads = round(PEOPLE * scale), list[Timing]()
    with scratch_store() as store:
        start = time.perf_counter()
        # Another city is loaded while one more of the usual duration still fits.
        while not loads or (time.perf_counter() - start) * (1 + 1 / len(loads)) < LOADING_S * scale:
            loads.append(load(store.city(f"city{len(loads)}", "America/New_York"), len(loads), people))
        (size,) = store.rows("RETURN COUNT { ()-[:VISITED]->() } AS links")
        communities = staged("communities", "--city", "city0")
        lifestyles = staged("lifestyles", *(f"--city={city}" for city in store.cities()))
        return [
            {"Command": f"`load visits`: {people * len(loads):,} people, {size['links']:,} links"} | row(*loads),
            {"Command": f"`communities`: {people:,} people"} | row(communities),
            {"Command": f"`lifestyles`: {people * len(loads):,} people"} | row(lifestyles),
            {"Command": "Neo4j itself", "Peak GB": f"{server_memory_gb():.1f}"},
        ]
