"""The accessibility study on a large city

A synthetic city of 14,000 block groups and 60,000 places is loaded from vendor patterns. Our walks in Cypher are the
200,000 of one category, with all seven steps. The peer takes only the first two steps, of 300 walks, each by `ORDER BY`
a random key, and its time is scaled up. Most of that time goes into choosing among a category's POIs, so the step from
a POI to one of its few block groups is also timed alone. The whole study is `gaps` over two periods and `crane` with
every evaluation and one prediction split, in a process of its own; Neo4j's memory is apart.
"""

import numpy as np

import analytics
import graphstore
from analytics.access.crane import cypher_sampler, read_network
from analytics.access.inputs import CityInputs
from analytics.access.parameters import EVALUATIONS, CraneParameters
from analytics.access.walks import plan_walks, sample_in_memory
from benchmarks.memory import in_fresh_process
from benchmarks.planted_access import LARGEST_CITY
from benchmarks.server import scratch_store
from benchmarks.timing import timed, versus
from graphstore.walks.counterfactual import step_to_areas

PLACES, REACH = 60_000, 16
PERIODS = {"before": "2019-04..2019-06", "after": "2020-04..2020-06"}
PEER_WALKS, PEER_STEPS = 300, 10_000
MEMORY_GB = 4
TO_POI = """UNWIND range(1, $walks) AS walk
CALL (walk) { UNWIND range(0, size($weights) - 1) AS poi RETURN poi ORDER BY -log(rand()) / $weights[poi] LIMIT 1 }
RETURN collect(poi)"""
TO_AREA = """UNWIND $pois AS id
CALL (id) {
  MATCH (:Location {city: $city, id: id})<-[flow:FLOWS_TO {source: 'patterns'}]-(area)
  RETURN area ORDER BY -log(rand()) / flow.visits LIMIT 1
}
RETURN collect(area.id)"""


def load(store, scale):
    sizes = {"block_groups": int(LARGEST_CITY * scale), "places": int(PLACES * scale), "reach": REACH}
    made, city = analytics.make_city(people=1, **sizes), store.city("large")
    city.load_areas(made.areas)
    city.load_places(made.places)
    city.load_patterns(made.patterns)
    city.load_panel(made.panel)
    return city


def walk_rows(city, walks):
    p = CraneParameters()
    network = read_network(CityInputs(city, p, []))
    plan, random = plan_walks(network, p), np.random.default_rng(0)
    draws, sample = random.random((2 + len(plan.strata), walks)), cypher_sampler(city, "patterns")
    ours_s, found = timed(lambda: sample(plan, 0, draws), repeats=2)
    same = np.mean(found[1] == sample_in_memory(plan, 0, draws)[1])
    ids = network.pois.index
    step_s, _ = timed(lambda: step_to_areas(city, "patterns", ids, network.areas, network.access, found[0], draws[1]))

    weights, pois = plan.poi_weights[0][plan.poi_weights[0] > 0].tolist(), ids[found[0][:PEER_STEPS]].tolist()
    first_s = timed(lambda: city.store.rows(TO_POI, walks=PEER_WALKS, weights=weights), 2)[0] * walks / PEER_WALKS
    second_s = timed(lambda: city.store.rows(TO_AREA, city=city.name, pois=pois), 2)[0] * walks / len(pois)
    quality = f"{same:.1%} equal to the walks in memory; the step to a block group alone: {second_s / step_s:.1f}×"
    return [versus(f"{walks:,} walks in Cypher", ours_s, "`ORDER BY`", first_s + second_s, 50, quality)]


def whole_study(walks):
    with graphstore.connect() as store:
        city, evaluations = store.city("large"), [name for name in EVALUATIONS if name != "none"]
        gaps_s, _ = timed(lambda: analytics.find_gaps(city, period=PERIODS))
        crane_s, found = timed(lambda: analytics.train_crane(city, walks=walks, evaluate=evaluations, splits=1))
    return gaps_s, crane_s, len(found.model.areas)


def run(scale: float = 1) -> list[dict]:
    walks = int(CraneParameters().walks * scale)
    with scratch_store() as store:
        rows = walk_rows(load(store, scale), walks)
        (gaps_s, crane_s, areas), peak_gb = in_fresh_process(whole_study, walks)
    study = {
        "Job": f"The whole study, {areas:,} block groups",
        "Ours": f"{peak_gb:.2f} GB; gaps {gaps_s:.0f} s, crane {crane_s:.0f} s",
        "Target": f"{MEMORY_GB} GB" + ", missed" * (peak_gb >= MEMORY_GB),
    }
    return [*rows, study]
