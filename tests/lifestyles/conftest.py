import numpy as np
import pandas as pd
import pytest

from analytics.lifestyles.activity import most_visited, tally_activity
from analytics.lifestyles.behaviors import draw_sample
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.synthetic.catalog import HOME


@pytest.fixture(scope="session")
def observe():
    """A synthetic city's activity and sample, without a trip through the graph."""

    def observe(town):
        category = town.places["category"].where(town.places["category"] != HOME)
        local = town.visits["time"].dt.tz_convert(town.timezone).dt.tz_localize(None)
        always, p = np.ones(len(local), dtype=bool), LifestyleParameters.of()
        activity = tally_activity(town.visits.assign(count=1), category, pd.DatetimeIndex(local), always, p)
        categories = most_visited([activity], p.top_categories)
        return activity, draw_sample([activity], categories, p.sample, np.random.default_rng(0))

    return observe
