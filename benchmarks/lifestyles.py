"""Lifestyles: the whole command, by stage.

`urbangraph lifestyles` with its defaults and one tract outcome, in a fresh process with compiled kernels, on synthetic
cities of 784 block groups, 12,000 POIs, 248 categories and 12 behaviours, in a local Neo4j that shares the cores. The
stages are those of the table of every command, with four parts of the computing set apart.
"""

import analytics
from benchmarks.server import scratch_store
from benchmarks.stages import row, staged
from graphstore.store import Store

PARTS = {
    "Activity": "lifestyles/population.py",
    "Fit": "lifestyles/fitting.py",
    "Project, measure": "lifestyles/profiles.py",
    "Regressions": "lifestyles/associations.py",
}


def load(store: Store, name: str, people: int) -> int:
    town = analytics.make_city(people=people, places=12_000, categories=248, behaviors=12, reach=1)
    city = store.city(name, timezone=town.timezone)
    city.load_areas(town.areas, town.tracts)
    city.load_places(town.places)
    city.load_visits(town.visits)
    return len(town.visits)


def measure(store: Store, people: int) -> dict[str, str]:
    name = f"lifestyles_{people}"
    size = {"People": f"{people:,}", "Visits": f"{load(store, name, people):,}"}
    return size | row(staged("lifestyles", "--city", name, "--outcome", "pct_obesity", parts=PARTS), parts=PARTS)


def run(scale: float = 1) -> list[dict[str, str]]:
    with scratch_store() as store:
        measure(store, 200)
        return [measure(store, round(people * scale)) for people in (10_000, 100_000)]
