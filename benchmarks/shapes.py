"""Every analysis from Python, on cities of other shapes.

Seconds per call, from the graph to results in the graph, in a process that has made the same calls before. Each city
has 2,000 people. *Hub-heavy* sends 30% of visits to ten places; *sparse* keeps a tenth of the visits and has ten times
the places; *many categories* has 500 instead of 72. Flows come from the visits, so that the shape reaches every study.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import analytics
from analytics.synthetic.city import SyntheticCity
from benchmarks.server import scratch_store
from benchmarks.timing import timed
from graphstore import Store

SEED = 4217
HUBS, HUB_SHARE = 10, 0.3


def with_hubs(city: SyntheticCity) -> SyntheticCity:
    rng, pois = np.random.default_rng(SEED), city.places.dropna(subset="naics")["id"]
    moved = city.visits["place"].isin(pois) & (rng.random(len(city.visits)) < HUB_SHARE)
    hub = rng.choice(pois.sample(HUBS, random_state=rng), len(moved))
    return replace(city, visits=city.visits.assign(place=city.visits["place"].astype("str").mask(moved, hub)))


def thinned(city: SyntheticCity) -> SyntheticCity:
    return replace(city, visits=city.visits.sample(frac=0.1, random_state=SEED), people=city.homes.reset_index())


def time_calls(store: Store, name: str, synthetic: SyntheticCity, folder: Path) -> dict[str, str]:
    city = store.city(name)
    calls = {
        "`load_city`": lambda: analytics.load_city(store, name, synthetic),
        "`find_communities`": lambda: analytics.find_communities(city),
        "`find_lifestyles`": lambda: analytics.find_lifestyles(city, min_visits=5, min_categories=2),
        "`find_gaps`": lambda: analytics.find_gaps(city, source="visits"),
        "`train_crane`": lambda: analytics.train_crane(city, source="visits"),
        "`to_pyg`": lambda: city.to_pyg("colocation"),
        "`write_report`": lambda: analytics.write_report(city, folder / f"{name}.html"),
    }
    return {call: f"{timed(job)[0]:.2f}" for call, job in calls.items()}


def run(scale: float = 1) -> list[dict[str, str]]:
    def draw(**parameters: int) -> SyntheticCity:
        return analytics.make_city(seed=SEED, people=int(2_000 * scale), **parameters)

    cities = {
        "Warm-up": draw(),
        "Usual": draw(),
        "Hub-heavy": with_hubs(draw()),
        "Sparse": thinned(draw(places=15_000)),
        "Many categories": draw(categories=500),
    }
    with scratch_store() as store, tempfile.TemporaryDirectory() as folder:
        found = {name: time_calls(store, name, city, Path(folder)) for name, city in cities.items()}
    return [{"Call": call} | {name: found[name][call] for name in list(cities)[1:]} for call in found["Usual"]]
