"""Moving data in and out of Neo4j.

A million timed visits with durations, of 50,000 people to 50,000 places of very unequal popularity, each pair once.
Ours goes from a DataFrame, and includes the check for duplicates, the people and places, the ledger and the journal.
The peer creates the same nodes, then sends lists of maps to `UNWIND … MERGE` in transactions of 20,000, with the same
properties and the same constraints; grouping the rows into maps is not timed. Both are run on a small input first,
and then twice in turn, ours first. In the first round Java is still compiling Neo4j's code while ours runs, which the
peer then has for free. Ours uses both cores, and the peer one writer.
"""

import neo4j
import numpy as np
import pandas as pd

from benchmarks.server import scratch_store
from benchmarks.timing import timed, versus
from graphstore import City

BATCH = 20_000
MERGE_NODES = "UNWIND $ids AS id MERGE (:{label} {{city: $city, id: id}})"
MERGE_VISITS = """
UNWIND $rows AS row
MATCH (u:User {city: $city, id: row.user}), (p:Location {city: $city, id: row.place})
MERGE (u)-[v:VISITED]->(p)
SET v.visits = row.visits, v.starts = row.starts, v.durations = row.durations
"""
EXPORT = """
MATCH (u:User {city: $city})-[v:VISITED]->(p) WHERE u.id IS NOT NULL
RETURN u.id AS user, p.id AS place, v.visits AS visits
"""


def draw_visits(count: int) -> pd.DataFrame:
    rng, nodes = np.random.default_rng(count), count // 20
    ends = {"user": rng.integers(nodes, size=2 * count), "place": (nodes * rng.random(2 * count) ** 2).astype(int)}
    pairs = pd.DataFrame(ends).drop_duplicates()[:count].astype("str")
    return pairs.assign(time=rng.integers(1_600_000_000, 1_610_000_000, count), duration=rng.uniform(5, 200, count))


def as_maps(visits: pd.DataFrame) -> list[dict[str, object]]:
    return [
        {"user": user, "place": place, "visits": 1, "starts": [start], "durations": [duration]}
        for user, place, start, duration in visits.sort_values("user").itertuples(index=False)
    ]


def merge(driver: neo4j.Driver, city: str, visits: pd.DataFrame, rows: list[dict[str, object]]) -> None:
    for label, end in (("User", "user"), ("Location", "place")):
        driver.execute_query(MERGE_NODES.format(label=label), city=city, ids=visits[end].unique().tolist())
    for start in range(0, len(rows), BATCH):
        driver.execute_query(MERGE_VISITS, city=city, rows=rows[start : start + BATCH])


def compare(driver: neo4j.Driver, city: City, count: int) -> list[dict[str, str]]:
    visits, other = draw_visits(count), f"peer of {city.name}"
    rows = as_maps(visits)
    ours_s, _ = timed(lambda: city.load_visits(visits))
    merge_s, _ = timed(lambda: merge(driver, other, visits, rows))
    export_s, ours = timed(city.visit_counts, repeats=3)
    to_df_s, theirs = timed(lambda: driver.execute_query(EXPORT, city=other, result_transformer_=neo4j.Result.to_df))
    same = set(ours.itertuples(index=False)) == set(theirs.itertuples(index=False))
    quality = f"{len(ours):,} / {len(theirs):,} links, {'the same' if same else 'NOT the same'}"
    return [
        versus(f"`load_visits`, {city.name}", ours_s, "`UNWIND` with `MERGE`", merge_s, 2, quality),
        versus(f"`visit_counts`, {city.name}", export_s, "the driver's `to_df()`", to_df_s, 8, quality),
    ]


def run(scale: float = 1) -> list[dict[str, str]]:
    with scratch_store() as store, neo4j.GraphDatabase.driver(store.connection.uri, auth=store.connection.auth) as peer:
        compare(peer, store.city("warm-up", "UTC"), int(100_000 * scale))
        rounds = [compare(peer, store.city(f"round {number}", "UTC"), int(1_000_000 * scale)) for number in (1, 2)]
    return [row for job in zip(*rounds, strict=True) for row in job]
