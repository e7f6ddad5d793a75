"""The query library.

Each query runs with its defaults on a synthetic city of 100,000 people, 125,000 POIs and 14,000 block groups, with two
weeks of visits. The small city is a fiftieth of that. The results are the planted truth and random vectors of the
usual lengths, stored as the studies store theirs. A time is the better of two runs with a warm cache; database hits
are Neo4j's count of storage accesses in the large city. The last row times the whole command `urbangraph query`, from
the start of Python, against a bare driver script that sends the same statement, at the best of five.
"""

import json
import os
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from typing import Any

import neo4j
import numpy as np
import pandas as pd

import analytics
from analytics.parameters import AnalysisParameters
from analytics.synthetic.city import SyntheticCity
from analytics.synthetic.parameters import SIZES
from benchmarks.server import scratch_store
from benchmarks.timing import timed
from graphstore.city import City
from graphstore.library import Query, library
from graphstore.results.output import Output
from graphstore.store import Store

DAYS = 14
TARGET = 2
BARE = """
import json, os, sys, neo4j
with neo4j.GraphDatabase.driver(sys.argv[1], auth=("neo4j", os.environ["PASSWORD"])) as driver:
    found = driver.execute_query(sys.argv[2], json.loads(sys.argv[3]), database_="neo4j")
print(json.dumps([record.data() for record in found.records]))
"""
STARTS = """
MATCH (person:User {city: $city}) WHERE person.id IS NOT NULL AND person.lifestyle IS NOT NULL
WITH person LIMIT 100
MATCH (area:CBG)<-[:LIVES_IN]-(person)-[:VISITED]->(poi:POI)
RETURN person.id AS user, area.id AS block_group, poi.id AS place, poi.category AS category
ORDER BY COUNT { (poi)<-[:VISITED]-() } DESC, user, place LIMIT 1
"""


def run(scale: float = 1) -> list[dict[str, str]]:
    with scratch_store() as store:
        small, large = (measure(planted_city(store, scale / shrink)) for shrink in (50, 1))
    return [{"Query": row["Query"], "Small city": other["Time"]} | row for other, row in zip(small, large, strict=True)]


def measure(city: City) -> list[dict[str, str]]:
    rows = []
    for query in library().values():
        values = query.bind(arguments(query, city))
        hits = sum(hits for _, hits in profile(city.store, query.text, values))
        seconds, (_, found) = timed(partial(city.store.ask, query.name, values), repeats=2)
        rows.append(
            {"Query": f"`{query.name}`", "Time": _ms(seconds), "Database hits": f"{hits:,}", "Rows": str(len(found))}
        )
    return [*rows, _whole_command(library()["person_places"], city)]


def arguments(query: Query, city: City) -> dict[str, str]:
    """A query's required parameters: a busy POI, one of its visitors and their home."""
    (starts,) = city.store.rows(STARTS, city=city.name)
    return {name: (starts | {"city": city.name})[name] for name, p in query.parameters.items() if p.required}


def profile(store: Store, text: str, values: dict[str, Any]) -> list[tuple[str, int]]:
    """Each operator of a statement's plan, with its database hits."""

    def operators(plan: dict[str, Any]) -> Iterator[tuple[str, int]]:
        yield plan["operatorType"], plan["dbHits"]
        for child in plan.get("children", []):
            yield from operators(child)

    with neo4j.GraphDatabase.driver(
        store.connection.uri, auth=store.connection.auth, notifications_min_severity="OFF"
    ) as driver:
        return list(operators(driver.execute_query(f"PROFILE {text}", values).summary.profile))


def _whole_command(query: Query, city: City) -> dict[str, str]:
    values, connection = query.bind(arguments(query, city)), city.store.connection
    ours = ["-m", "analytics.cli.main", "query", query.name, "--format=json"]
    ours += [f"--param={name}={value}" for name, value in values.items()]
    bare = ["-c", BARE, connection.uri, query.text, json.dumps(values)]
    environment = os.environ | {"PASSWORD": connection.auth[1]}
    (ours_s, ours_rows), (bare_s, bare_rows) = (
        timed(partial(subprocess.check_output, [sys.executable, *command], env=environment), repeats=5)
        for command in (ours, bare)
    )
    assert json.loads(ours_rows) == json.loads(bare_rows)
    verdict = f"{ours_s / bare_s:.2f}× its {_ms(bare_s)}; at most {TARGET}×" + ", missed" * (ours_s > TARGET * bare_s)
    return {"Query": f"`urbangraph query {query.name}`", "Time": _ms(ours_s), "Against the bare script": verdict}


def _ms(seconds: float) -> str:
    return f"{1000 * seconds:,.0f} ms"


def planted_city(store: Store, scale: float) -> City:
    sizes = {name: round(scale * getattr(SIZES["large"], name)) for name in ("people", "block_groups", "places")}
    truth, city = analytics.make_city(size="large", reach=1, **sizes), store.city(f"{scale:g}", SyntheticCity.timezone)
    pois, visits = truth.places.dropna(subset="name"), truth.visits
    early = visits["time"] < visits["time"].min() + pd.Timedelta(days=DAYS)
    counts = visits[early & visits["place"].isin(pois["id"])].groupby(["user", "place"], observed=True).size()
    city.load_areas(truth.areas)
    city.load_places(pois)
    city.load_people(truth.homes.reset_index())
    city.load_visits(counts.reset_index(name="count"))
    with store.running("planted", [city], AnalysisParameters()) as planted:
        out = planted.output(city, "planted")
        _plant_vectors(out, truth, pois["id"])
        _plant_groups(out, truth)
    return city


def _plant_vectors(out: Output, truth: SyntheticCity, pois: pd.Series) -> None:
    rng = np.random.default_rng(0)
    for label, name, ids, length in (
        ("User", "embedding_deepwalk", truth.homes.index, 128),
        ("POI", "embedding_deepwalk", pois, 128),
        ("POI", "embedding_crane", pois, 64),
        ("Feature", "embedding_crane", ["income:1"], 64),
    ):
        out.set(label, name, ids, rng.normal(size=(len(ids), length)))


def _plant_groups(out: Output, truth: SyntheticCity) -> None:
    sizes, weights = truth.communities.value_counts(), truth.weights
    communities = pd.DataFrame({"number": sizes.index, "size": sizes.to_numpy()})
    out.nodes("Community", communities.set_axis([f"deepwalk:{number}" for number in sizes.index]))
    out.link("MEMBER_OF", "User", weights.index, "Community", "deepwalk:" + truth.communities.astype("str"))
    behaviors = weights.mean().rename_axis("name").reset_index(name="mean_weight").reset_index()
    out.nodes("Behavior", behaviors.set_axis("lifestyle:" + behaviors["index"].astype("str")))
    out.nodes("Effect", truth.gaps[["feature"]].assign(estimate=truth.gaps["effect"], q=0.0))
    out.set("User", "lifestyle", weights.index, weights)
    by_tract = weights.groupby(truth.homes.map(truth.areas.set_index("id")["tract"]))
    means, people = by_tract.mean(), by_tract.size()
    out.set("Tract", "lifestyle", means.index, means)
    for name in "affinity_deepwalk", "integration":
        out.set("Tract", name, means.index, means.max(axis=1))
    for name in "affinity_deepwalk", "integration", "lifestyle":
        out.set("Tract", f"{name}_people", people.index, people)
