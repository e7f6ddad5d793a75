"""Every analysis from Python, as a whole process, on cities of other shapes.

Each row is a script that imports urbangraph, connects and makes one call, timed and split into stages as in the table
of every command. The usual city is that table's. The others have ten times its people and block groups. *Hub-heavy*
sends 30% of visits to ten places; *sparse* keeps a tenth of the visits and has 150,000 places; *many categories* has
500 instead of 72. Flows come from the visits, so that the shape reaches every study. `write` stores a vector of 128
numbers on each person.
"""

import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np

import analytics
from analytics.synthetic.city import SyntheticCity
from analytics.synthetic.parameters import SIZES
from benchmarks.server import scratch_store
from benchmarks.stages import row, staged
from graphstore import City

SEED = 4217
HUBS, HUB_SHARE = 10, 0.3
SCRIPT = """
import os, numpy, pandas, analytics, graphstore
os.chdir({folder!r})
with graphstore.connect() as store:
    city = store.city({city!r})
    {call}"""
CALLS = {
    "load_visits": "city.load_visits(pandas.read_parquet('visits.parquet'))",
    "find_communities": "analytics.find_communities(city)",
    "find_lifestyles": "analytics.find_lifestyles(city, min_visits=5, min_categories=2)",
    "find_gaps": "analytics.find_gaps(city)",
    "train_crane": "analytics.train_crane(city)",
    "write_report": "analytics.write_report(city, 'report.html')",
    "visits": "city.visits()",
    "to_pyg": "city.to_pyg('colocation')",
    "write": "ids = city.people().index; city.write('User', 'mine', ids, numpy.random.rand(len(ids), 128))",
}


def with_hubs(city: SyntheticCity) -> SyntheticCity:
    rng, pois = np.random.default_rng(SEED), city.places.dropna(subset="naics")["id"]
    moved = city.visits["place"].isin(pois) & (rng.random(len(city.visits)) < HUB_SHARE)
    hub = rng.choice(pois.sample(HUBS, random_state=rng), len(moved))
    return replace(city, visits=city.visits.assign(place=city.visits["place"].astype("str").mask(moved, hub)))


def thinned(city: SyntheticCity) -> SyntheticCity:
    return replace(city, visits=city.visits.sample(frac=0.1, random_state=SEED), people=city.homes.reset_index())


def sizes(times: float) -> dict[str, int]:
    return {name: int(getattr(SIZES["small"], name) * times) for name in ("people", "block_groups", "places")}


def time_calls(city: City, synthetic: SyntheticCity) -> dict[str, dict[str, str]]:
    city.load_areas(synthetic.areas, synthetic.tracts)
    city.load_places(synthetic.places)
    city.load_people(synthetic.people)
    with tempfile.TemporaryDirectory() as folder:
        synthetic.visits.to_parquet(Path(folder, "visits.parquet"))
        return {
            name: {"Call": f"`{name}`", "City": city.name}
            | row(staged("-c", SCRIPT.format(folder=folder, city=city.name, call=call)))
            for name, call in CALLS.items()
        }


def run(scale: float = 1) -> list[dict[str, str]]:
    def draw(times: float, **parameters: int) -> SyntheticCity:
        return analytics.make_city(seed=SEED, **sizes(times) | parameters)

    cities = {
        "warm-up": draw(1),
        "usual": draw(1),
        "hub-heavy": with_hubs(draw(10 * scale)),
        "sparse": thinned(draw(10 * scale, places=int(150_000 * scale))),
        "many categories": draw(10 * scale, categories=500),
    }
    with scratch_store() as store:
        _, *found = [time_calls(store.city(name, city.timezone), city) for name, city in cities.items()]
    return [rows[call] for call in CALLS for rows in found]
