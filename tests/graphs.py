"""A small town to load, and a city's whole graph as a value that can be compared."""

import json

import pandas as pd
import shapely

from graphstore.schema import CITY_LABELS

WEST, EAST, NORTH = "360610001001", "360610001002", "360610002001"
POINTS = {WEST: (40.705, -74.015), EAST: (40.705, -74.005), NORTH: (40.715, -74.015), None: (41.5, -73.0)}


def town_areas():
    boxes = [shapely.box(lon - 0.005, lat - 0.005, lon + 0.005, lat + 0.005).wkt for lat, lon in POINTS.values()][:3]
    return pd.DataFrame(
        {
            "id": [WEST, EAST, NORTH],
            "geometry": boxes,
            "population": [1000, 3000, 500],
            "white_ratio": [0.2, 0.6, 0.9],
            "median_income": [30_000, 50_000, None],
        }
    )


def town_places():
    rows = [
        ("cafe", "Cafe", WEST),
        ("gym", "Gym", EAST),
        ("mall", "Mall", None),
        ("house_w", "Home (private)", WEST),
        ("house_e", "Home (private)", EAST),
        ("house_far", "Home (private)", None),
        ("spot", None, NORTH),
    ]
    return pd.DataFrame(
        [(id, category, *POINTS[area]) for id, category, area in rows],
        columns=["id", "category", "latitude", "longitude"],
    )


def visits(*rows):
    """From (user, place, local time) and, optionally, minutes."""
    return pd.DataFrame([(*row, None)[:4] for row in rows], columns=["user", "place", "time", "duration"])


def town_visits():
    return visits(
        ("ann", "house_w", "2020-03-02 23:00"),
        ("ann", "house_w", "2020-03-04 01:00"),
        ("ann", "cafe", "2020-03-03 09:00", 30),
        ("ann", "cafe", "2020-04-03 09:00", 20),
        ("ann", "gym", "2020-03-31 23:30", 10),
        ("ann", "mall", "2020-03-05 09:00", 480),
        ("bob", "house_e", "2020-03-02 20:00", 2 * 24 * 60),
        ("bob", "cafe", "2020-03-06 10:00"),
        ("cy", "spot", "2020-03-06 10:00"),
    )


def load_town(city):
    city.load_areas(town_areas())
    city.load_places(town_places())
    city.load_visits(town_visits())
    return city


def snapshot(city, history=False):
    """Every node and link of the city, without its name. With `history`, its Loads and its revision too."""
    labels = [label for label in CITY_LABELS if history or label != "Load"]
    found = []
    for label in labels:
        found += city.store.ask(
            f"""MATCH (n:{label} {{city: $city}}) WHERE n.id IS NOT NULL
                RETURN labels(n) AS labels, properties(n) AS node,
                       [(n)-[r]->(m) | [type(r), properties(r), m.city = $city, m.id]] AS links""",
            {"city": city.name},
        )[1]
    for row in found:
        row["node"] = {name: value for name, value in row["node"].items() if name not in ("city", "run")}
        row["labels"], row["links"] = sorted(row["labels"]), sorted(map(_text, row["links"]))
    ignored = ("name",) if history else ("name", "revision")
    found.append({name: value for name, value in city.properties().items() if name not in ignored})
    found += [[run.analysis, run.parameters, sorted(run.keys), run.stale] for run in city.store.runs(city.name)]
    return sorted(map(_text, found))


def _text(value):
    return json.dumps(value, sort_keys=True, default=repr)
