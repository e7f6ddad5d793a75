"""Gaps and CRANE at the first paper's size.

Six synthetic cities in one database, the largest with 14,000 block groups, each from vendor files of two periods to
results in the graph. Each command is a whole process with default parameters, timed once and split into stages as in
the table of every command. Where a command runs once per city, seconds are summed and memory is the largest.
"""

import tempfile
from pathlib import Path

import analytics
from benchmarks.server import scratch_store, server_memory_gb
from benchmarks.stages import Timing, row, staged

BLOCK_GROUPS = (14_000, 9_000, 8_000, 7_000, 6_000, 6_000)
POIS = 758_000
LOADS = {"areas": "areas.geojson", "places": "places.csv", "patterns": "patterns.csv", "panel": "panel.csv"}
SIZE = "RETURN COUNT { (:POI) } AS pois, COUNT { ()-[:FLOWS_TO]->() } AS flows"


def load(city: str, seed: int, block_groups: int) -> dict[str, Timing]:
    places = round(POIS * block_groups / sum(BLOCK_GROUPS))
    with tempfile.TemporaryDirectory() as folder:
        analytics.write_city(folder, seed=seed, people=1, block_groups=block_groups, places=places, reach=100)
        return {kind: staged("load", kind, Path(folder, file), "--city", city) for kind, file in LOADS.items()}


def run(scale: float = 1) -> list[dict[str, str]]:
    cities = [f"city{number}" for number in range(len(BLOCK_GROUPS))]
    with scratch_store() as store:
        loads = [load(cities[seed], seed, round(size * scale)) for seed, size in enumerate(BLOCK_GROUPS)]
        (size,) = store.rows(SIZE)
        gaps = staged("gaps", *(f"--city={city}" for city in cities))
        cranes = [staged("crane", "--city", city) for city in cities]
        return [
            *({"Command": f"`load {kind}`"} | row(*(city[kind] for city in loads)) for kind in LOADS),
            {"Command": f"`gaps`: {size['pois']:,} POIs, {size['flows']:,} flows"} | row(gaps),
            {"Command": "`crane`"} | row(*cranes),
            {"Command": "Neo4j itself", "Peak GB": f"{server_memory_gb():.1f}"},
        ]
