"""Every command, as a whole process.

Synthetic cities from a seed that no test uses, with default parameters, on a server that is already running. The
usual city has 2,000 people, 784 block groups and 1,500 places. The large one has ten times as many of each, and 300
categories instead of 72; since fewer of its visits repeat, it has thirteen times the links. *First use* is the usual
city with an empty numba cache, on a server that has just started. The second `load visits` adds the last of the eight
weeks to the first seven, `run` finds its study file unchanged, and the backup is of all three, loaded from pings.
Stages come from sampling the stack every 5 ms: start-up is the interpreter, imports, and compiling or loading kernels;
Neo4j is reading from the graph; writing is writing to it. Only the main thread is sampled, so for pings, reading and
compiling count as computing, as does the wait for a backup. Peak memory leaves out the server.
"""

import tempfile
from pathlib import Path

import pandas as pd

import analytics
from analytics.synthetic.outings import WEEKS
from benchmarks.server import scratch_store
from benchmarks.shapes import SEED, sizes
from benchmarks.stages import row, staged
from graphstore import Store

COMMANDS = {
    "`load areas`": "load areas {folder}/areas.geojson {folder}/tracts.csv --timezone America/New_York {city}",
    "`load places`": "load places {folder}/places.csv {city}",
    "`load people`": "load people {folder}/people.csv {city}",
    "`load visits`": "load visits {folder}/earlier.csv {city}",
    "`load visits`, one more week": "load visits {folder}/later.csv {city}",
    "`load patterns`": "load patterns {folder}/patterns.csv {city}",
    "`load panel`": "load panel {folder}/panel.csv {city}",
    "`communities`": "communities {city}",
    "`lifestyles`": "lifestyles {city}",
    "`gaps`": "gaps --source patterns {city}",
    "`crane`": "crane --source patterns {city}",
    "`query`": "query mixing_places {city}",
    "`export`": "export areas --out {out}/areas.gpkg {city}",
    "`report`": "report --out {out}/report.html {city}",
    "`run`": "run {out}/study.toml",
    "`communities`, ten methods": "communities --method all --no-without-homes {city}",
    "`erase`": "erase --user u000001 --yes {city}",
    "`drop`": "drop --yes {city}",
    "`stays`": "stays {folder}/pings.parquet --out {out}/stays.parquet",
    "`sensitivity`": "sensitivity {folder}/pings.parquet {city}",
    "`load pings`": "load pings {folder}/pings.parquet {city}",
}
STUDY = """
city = "{city}"
[[load]]
kind = "patterns"
files = "{folder}/patterns.csv"
[communities]
[lifestyles]
"""


def write_files(folder: Path, times: float, **parameters: int) -> Path:
    analytics.write_city(folder, seed=SEED, pings=True, **sizes(times), **parameters)
    visits = pd.read_csv(folder / "visits.csv", dtype="str")
    time = pd.to_datetime(visits["time"])
    is_later = time >= time.min() + pd.Timedelta(weeks=WEEKS - 1)
    visits[~is_later].to_csv(folder / "earlier.csv", index=False)
    visits[is_later].to_csv(folder / "later.csv", index=False)
    return folder


def time_city(store: Store, city: str, folder: Path, cache: Path) -> dict[str, dict[str, str]]:
    rows = {}
    with tempfile.TemporaryDirectory() as out:
        Path(out, "study.toml").write_text(STUDY.format(city=city, folder=folder))
        for command, template in COMMANDS.items():
            if command == "`sensitivity`":
                store.city(city, "America/New_York").load_areas(folder / "areas.geojson")
                store.city(city).load_places(folder / "places.csv")
            arguments = [word.format(folder=folder, out=out, city=f"--city={city}") for word in template.split()]
            rows[command] = {"Command": command, "City": city} | row(staged(*arguments, NUMBA_CACHE_DIR=str(cache)))
    return rows


def run(scale: float = 1) -> list[dict[str, str]]:
    with scratch_store() as store, tempfile.TemporaryDirectory() as scratch:
        usual = write_files(Path(scratch, "usual"), 1)
        large = write_files(Path(scratch, "large"), 10 * scale, categories=300)
        cities = {"first use": usual, "usual": usual, "large": large}
        found = [time_city(store, name, folder, Path(scratch, "cache")) for name, folder in cities.items()]
        backups = [
            {"Command": f"`db {action}`", "City": "all"} | row(staged("db", action, Path(scratch, "all.dump"), *more))
            for action, *more in (["backup"], ["restore", "--yes"])
        ]
    return [*(rows[command] for command in COMMANDS for rows in found), *backups]
