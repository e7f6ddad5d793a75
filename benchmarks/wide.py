"""Every command, as a whole process.

Synthetic cities from a seed that no test uses, with default parameters, on a server that is already running. The
usual city has 2,000 people, 784 block groups and 1,500 places. The large one has ten times as many of each, and 300
categories instead of 72. *First use* is the usual city with an empty numba cache, on a server that has just started.
Stages come from sampling the stack every 5 ms: start-up is the interpreter, imports, and compiling or loading kernels;
Neo4j is reading from the graph; writing is writing to it. Only the main thread is sampled, so for pings, reading and
compiling count as computing. Peak memory leaves out the server.
"""

import tempfile
from pathlib import Path

import analytics
from analytics.synthetic.parameters import SIZES
from benchmarks.server import scratch_store
from benchmarks.shapes import SEED
from benchmarks.stages import row, staged
from graphstore import Store

COMMANDS = {
    "load areas": "{folder}/areas.geojson {folder}/tracts.csv --timezone America/New_York",
    "load places": "{folder}/places.csv",
    "load people": "{folder}/people.csv",
    "load visits": "{folder}/visits.csv",
    "load patterns": "{folder}/patterns.csv",
    "load panel": "{folder}/panel.csv",
    "communities": "",
    "lifestyles": "",
    "gaps": "--source patterns",
    "crane": "--source patterns",
    "query": "mixing_places",
    "export": "areas --out {folder}/{city}.gpkg",
    "report": "--out {folder}/{city}.html",
    "drop": "--yes",
    "load pings": "{folder}/pings.parquet",
}


def write_files(folder: Path, times: float, **parameters: int) -> Path:
    usual = SIZES["small"]._asdict()
    sizes = {name: int(usual[name] * times) for name in ("people", "block_groups", "places")}
    analytics.write_city(folder, seed=SEED, pings=True, **sizes, **parameters)
    return folder


def time_city(store: Store, name: str, folder: Path, cache: Path) -> dict[str, dict[str, str]]:
    rows, city = {}, name.replace(" ", "_")
    for command, template in COMMANDS.items():
        if command == "load pings":
            store.city(city, "America/New_York").load_areas(folder / "areas.geojson")
            store.city(city).load_places(folder / "places.csv")
        arguments = [*command.split(), *(word.format(folder=folder, city=city) for word in template.split())]
        timing = staged(*arguments, "--city", city, NUMBA_CACHE_DIR=str(cache))
        rows[command] = {"Command": f"`{command}`", "City": name} | row(timing)
    return rows


def run(scale: float = 1) -> list[dict[str, str]]:
    with scratch_store() as store, tempfile.TemporaryDirectory() as scratch:
        usual = write_files(Path(scratch, "usual"), 1)
        large = write_files(Path(scratch, "large"), 10 * scale, categories=300)
        cities = {"first use": usual, "usual": usual, "large": large}
        found = [time_city(store, name, folder, Path(scratch, "cache")) for name, folder in cities.items()]
    return [rows[command] for command in COMMANDS for rows in found]
