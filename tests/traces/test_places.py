import tracemalloc

import numpy as np
import pandas as pd
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist, pdist

from analytics.traces.clustering import cluster_stays
from analytics.traces.timeline import Timeline
from tests.traces.trips import degrees


def stays_at(spots):
    return pd.DataFrame(dict(zip(("latitude", "longitude"), degrees(*spots.T), strict=True)))


@given(st.integers(0, 2**32), st.sampled_from([10, 50, 200]))
def test_every_stay_is_within_the_radius_of_the_nearest_centre_and_centres_are_farther_apart(seed, radius):
    spots = np.random.default_rng(seed).normal(0, 150, (300, 2))
    location, centres = cluster_stays(stays_at(spots), radius)
    apart = cdist(spots, spots[centres])
    own = apart[np.arange(len(spots)), location]
    assert own.max() <= 1.001 * radius
    assert (own <= 1.001 * apart.min(axis=1)).all()
    assert pdist(spots[centres]).min() >= 0.999 * radius


def test_a_street_of_stays_does_not_become_one_location():
    spots = np.column_stack([np.arange(0, 2_000, 2.0), np.zeros(1_000)])
    location, _ = cluster_stays(stays_at(spots), 50)
    assert pd.Series(spots[:, 0]).groupby(location).agg(np.ptp).max() <= 100


def test_half_a_million_stays_at_one_spot_are_one_location_in_bounded_memory():
    stays = stays_at(np.random.default_rng(0).uniform(-15, 15, (500_000, 2)))
    cluster_stays(stays[:10], 50)
    tracemalloc.start()
    location, _ = cluster_stays(stays, 50)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert set(location) == {0}
    assert peak < 300 * len(stays)


visits = st.lists(st.tuples(st.sampled_from("ab"), st.integers(0, 40), st.integers(1, 15)), max_size=6)


@given(visits, visits.filter(len))
def test_the_uncounted_parts_of_stays_are_exactly_the_seconds_that_no_earlier_visit_covers(earlier, new):
    def frame(rows):
        rows = [(user, "x", start, start + length) for user, start, length in rows]
        return pd.DataFrame(rows, columns=["user", "place", "start", "end"]).astype({"start": int, "end": int})

    def seconds(rows):
        return [(user, second) for user, _, start, end in rows.to_numpy() for second in range(start, end)]

    parts = Timeline.of(frame(earlier), pd.Index(["a", "b"])).uncounted(frame(new), 0)
    assert seconds(parts) == [second for second in seconds(frame(new)) if second not in seconds(frame(earlier))]
