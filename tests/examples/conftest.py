import pytest

import analytics
from tests.figures.studied import studied as studied


@pytest.fixture(scope="module")
def tiny(store, new_city):
    """A city of its own, since the examples write to it."""
    truth = analytics.make_city(size="tiny")
    return analytics.load_city(store, new_city().name, truth), truth
