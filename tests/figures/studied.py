"""A tiny synthetic city with every study run on it, shared by the tests of figures, report, exports and examples."""

from dataclasses import replace
from functools import cache
from types import SimpleNamespace

import pytest

import analytics

MARKUP = '<img src=x onerror="document.title=1">$\\x$'
"""Put before the name of every place, and into that of a category."""
EVALUATIONS = ("convergence", "proximity", "projection", "top_places", "prediction")


@cache
def _study(store, new_city):
    truth = analytics.make_city(size="tiny")
    places = truth.places.assign(name="=" + MARKUP + truth.places["name"])
    places["category"] = places["category"].replace("Cinema", MARKUP)
    places["parent_category"] = "Sector " + places["naics"].astype("str").str[:2]
    city = analytics.load_city(store, new_city().name, replace(truth, places=places))
    methods = {"method": ["deepwalk", "metis", "lda"], "walks": 4, "dimensions": 8, "iterations": 20}
    sweeps = {"sweep_k": [2], "sweep_window": [2, 3], "stability": 1, "suggest_k": True, "shuffles": 99}
    training = {"walks": 2000, "dimensions": 4, "max_steps": 20, "splits": 1, "category": ["Health", "Sports"]}
    outcomes = ["visits_per_100", "share:Health", "poverty_ratio"]
    return SimpleNamespace(
        city=city,
        truth=truth,
        gaps=analytics.find_gaps(city, source="patterns", outcome=outcomes),
        sampled=analytics.find_gaps(
            city,
            source="visits",
            outcome="visits_per_100",
            treatment="income",
            covariate="old_ratio",
            pairs=True,
            name="sampled",
        ),
        crane=analytics.train_crane(city, source="patterns", evaluate=EVALUATIONS, **training),
        communities=analytics.find_communities(city, k=4, **methods, **sweeps),
        lifestyles=analytics.find_lifestyles(city, k=3, restarts=2, max_rank=3, holdouts=2, lda=True),
    )


@pytest.fixture(scope="session")
def studied(store, new_city):
    return _study(store, new_city)
