import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.graphs import EAST, NORTH, WEST, snapshot, town_areas, town_places, town_visits

TABLES = [
    ("areas", town_areas()),
    ("areas", pd.DataFrame({"id": [WEST[:11], NORTH[:11]], "median_income": [41_000, 90_000]})),
    ("places", town_places()),
    ("people", pd.DataFrame({"user": ["cy", "dee"], "home": [NORTH, EAST]})),
    ("visits", town_visits()),
    (
        "patterns",
        pd.DataFrame({"cbg": [WEST, WEST, EAST], "poi": "gym", "visits": [4, 8, 5], "period": [2019, 2020, 2020]}),
    ),
    ("panel", pd.DataFrame({"id": [WEST, EAST], "devices": [50, 100]})),
]


@pytest.fixture(scope="module")
def clean(new_city):
    city = new_city()
    for kind, table in TABLES:
        city.load(kind, table)
    return snapshot(city)


@settings(max_examples=5)
@given(st.integers(0, 2**32))
def test_row_order_splitting_repeats_and_load_order_leave_the_same_graph(new_city, clean, seed):
    rng = np.random.default_rng(seed)
    loads = []
    for kind, table in TABLES:
        rows, cut = table.sample(frac=1, random_state=rng), rng.integers(1, len(table))
        # The first part overlaps the second by a row, or not at all.
        parts = rows[: cut + rng.integers(2)], rows[cut:]
        loads += [(kind, [part]) for part in parts] if rng.integers(2) else [(kind, [rows[:cut], rows[cut:]])]
    loads.append(loads[rng.integers(len(loads))])
    city = new_city()
    for number in sorted(rng.permutation(len(loads)), key=lambda number: loads[number][0] != "areas"):
        city.load(loads[number][0], *loads[number][1])
    assert snapshot(city) == clean
