"""The activity of a synthetic city's people, without a trip through the graph."""

import numpy as np
import pandas as pd

from analytics.lifestyles.activity import Activity, most_visited, tally_activity
from analytics.lifestyles.behaviors import Sample, draw_sample
from analytics.lifestyles.parameters import LifestyleParameters
from analytics.synthetic.catalog import HOME
from analytics.synthetic.city import SyntheticCity


def observe(town: SyntheticCity, **parameters: int) -> tuple[Activity, Sample]:
    """Everyone's activity, and the sample that the study would fit on."""
    category = town.places["category"].where(town.places["category"] != HOME)
    local = town.visits["time"].dt.tz_convert(town.timezone).dt.tz_localize(None)
    always, p = np.ones(len(local), dtype=bool), LifestyleParameters.of(**parameters)
    activity = tally_activity(town.visits.assign(count=1), category, pd.DatetimeIndex(local), always, p)
    categories = most_visited([activity], p.top_categories)
    return activity, draw_sample([activity], categories, p.sample, np.random.default_rng(0))
