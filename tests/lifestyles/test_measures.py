import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from analytics.lifestyles.measures import exploration, income_integration, normalized_entropy

# Five people at three places. The last person's income is unknown; only the first goes to the last place.
MINUTES = csr_array(np.array([[30.0, 10, 60], [10, 0, 0], [0, 10, 0], [0, 20, 0], [10, 10, 0]]))
QUARTILE = np.array([1, 2, 3, 4, 0])


def integration(minutes, quartile, own_time=False, shuffles=1):
    return income_integration(minutes, quartile, np.random.default_rng(0), own_time=own_time, shuffles=shuffles)


def test_entropy_runs_from_one_behaviour_to_all_alike():
    shares = np.array([[1, 0, 0, 0], [0.5, 0.5, 0, 0], [0.25] * 4])
    assert normalized_entropy(shares) == pytest.approx([0, 0.5, 1])


def test_exploration_is_places_per_visit():
    assert exploration(MINUTES, np.array([6, 1, 4, 2, 2])) == pytest.approx([0.5, 1, 0.25, 0.5, 1])


def test_integration_matches_the_values_worked_out_by_hand():
    # The first person meets (0, 3/4, 1/12, 1/6), the third (1/3, 0, 0, 2/3), the last (1/2, 1/8, 1/8, 1/4).
    found = integration(MINUTES, QUARTILE)
    assert found.people == pytest.approx([1 / 3, 0, 1 / 3, 1 / 3, 2 / 3])
    assert found.places == pytest.approx([1 / 3, 2 / 3, 0])
    assert found.place_visitors.tolist() == [2, 3, 1]


def test_own_time_makes_the_papers_index():
    # The first person meets (0.85, 0.075, 0.025, 0.05).
    assert integration(MINUTES, QUARTILE, own_time=True).people == pytest.approx([0.2, 1 / 3, 2 / 3, 2 / 3, 2 / 3])


@given(st.integers(0, 1000), st.booleans())
def test_integration_equals_a_loop_over_people_and_places(seed, own_time):
    rng = np.random.default_rng(seed)
    minutes, quartile = rng.uniform(1, 200, (9, 7)) * (rng.random((9, 7)) < 0.3), rng.integers(0, 5, 9)
    expected = []
    for person, own in enumerate(minutes):
        met = np.zeros(4)
        for place, spent in enumerate(own):
            company = minutes[:, place] * (own_time | (np.arange(9) != person))
            mix = np.bincount(quartile, company, minlength=5)[1:]
            met += spent * mix / mix.sum() if mix.any() else 0
        expected.append(1 - 2 / 3 * np.abs(met / met.sum() - 0.25).sum() if met.any() else np.nan)
    np.testing.assert_allclose(integration(csr_array(minutes), quartile, own_time).people, expected, atol=1e-9)


def test_shuffled_incomes_undo_segregation():
    quartile = np.repeat([1, 2, 3, 4], 100)
    found = integration(csr_array(np.eye(4)[quartile - 1]), quartile, shuffles=5)
    assert found.people == pytest.approx(0, abs=1e-9)
    assert found.people_shuffled.mean() > 0.85
