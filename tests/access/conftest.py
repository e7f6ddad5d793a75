from types import SimpleNamespace

import numpy as np
import pytest

from analytics.access.network import build_network
from analytics.access.parameters import CraneParameters
from analytics.access.training import fit_crane
from analytics.synthetic.city import make_city
from analytics.synthetic.files import load_city
from benchmarks.planted_access import planted_flows, random_effects, synthetic


@pytest.fixture(scope="session")
def areas():
    return synthetic(400)


@pytest.fixture(scope="session")
def planted(areas):
    random = np.random.default_rng(0)
    effects = random_effects(random)
    visits = planted_flows(areas, effects, random, choices=20)
    return SimpleNamespace(effects=effects, visits=visits, network=build_network(areas, visits))


@pytest.fixture(scope="session")
def model(planted):
    return fit_crane(planted.network, CraneParameters(walks=50_000, dimensions=16))


def loaded(store, city, **size):
    truth = make_city(size="tiny", **size)
    return SimpleNamespace(city=load_city(store, city.name, truth), truth=truth)


@pytest.fixture(scope="session")
def town(store, new_city):
    return loaded(store, new_city(), block_groups=576, reach=3)


@pytest.fixture(scope="session")
def village(store, new_city):
    return loaded(store, new_city(), people=1, seed=1)
