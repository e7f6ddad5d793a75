from types import SimpleNamespace

import pytest

import analytics


@pytest.fixture(scope="session")
def studied(store, new_city):
    """A tiny city on which every study has run, so that the queries meet results as the studies really store them."""
    truth = analytics.make_city(size="tiny")
    city = analytics.load_city(store, new_city().name, truth)
    return SimpleNamespace(
        city=city,
        truth=truth,
        gaps=analytics.find_gaps(city, source="patterns"),
        lifestyles=analytics.find_lifestyles(city, k=4, restarts=1),
        communities=analytics.find_communities(city, k=4, min_residents=2),
        crane=analytics.train_crane(
            city,
            source="patterns",
            treatment=["income", "population"],
            walks=1000,
            max_steps=10,
            dimensions=8,
            evaluate="none",
        ),
    )


@pytest.fixture
def ask(store, studied):
    return lambda name, **parameters: store.query(name, city=studied.city.name, **parameters)
