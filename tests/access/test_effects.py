from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from pyproj import Geod
from statsmodels.stats.multitest import multipletests

from analytics.access import nearby
from analytics.access.effects import estimate_effects
from analytics.access.inference import robustness_value
from analytics.access.parameters import GapParameters
from benchmarks.gap_coverage import trials
from benchmarks.planted_access import noise, philadelphia
from graphstore.errors import InputError


def estimate(areas, outcome, **parameters):
    return estimate_effects(areas, pd.DataFrame({"y": outcome}), GapParameters.of(**parameters))


@pytest.fixture(scope="module")
def outcome(areas):
    return 0.5 * areas.levels("income") + np.random.default_rng(0).standard_normal(len(areas.frame))


@pytest.mark.parametrize(("spatial_share", "most"), [(0, 0.06), (0.5, 0.1)])
def test_false_positives_in_philadelphia_stay_near_five_percent_unlike_the_papers(shared, spatial_share, most):
    rows = trials(philadelphia(shared), 60, 0, spatial_share, reverse=False)
    assert rows["p"].count() == 300
    assert rows["detected"].mean() <= most < 1 - rows["paired"].mean()


@pytest.mark.parametrize("reverse", [False, True])
def test_intervals_in_philadelphia_cover_a_planted_effect_and_mostly_exclude_zero(shared, reverse):
    rows = trials(philadelphia(shared), 60, 0.1, 0.5, reverse)
    assert len(rows) > 100
    assert rows["covered"].mean() >= 0.9
    assert rows["detected"].mean() > 0.5


def test_an_outcome_made_of_the_level_and_the_covariates_ranks_is_estimated_exactly(areas):
    ranks = areas.frame.rank()
    outcome = 3 * areas.levels("income") - ranks["white_ratio"] ** 2 / 500 + ranks["bachelor_ratio"]
    found = estimate(replace(areas, treatments=("income",)), outcome).effects
    assert found["estimate"].item() == pytest.approx(3)
    assert found["unadjusted"].item() != pytest.approx(3, abs=0.01)


def test_units_and_the_order_of_areas_change_no_conclusion(areas, outcome):
    plain = estimate(areas, outcome).effects
    other = estimate(replace(areas, frame=areas.frame[::-1]), 7 + 1000 * outcome).effects
    np.testing.assert_allclose(other[["estimate", "low", "high"]], 1000 * plain[["estimate", "low", "high"]], 1e-6)
    np.testing.assert_allclose(other[["p", "robustness"]], plain[["p", "robustness"]], 1e-6)


def test_q_values_and_correlations_are_those_of_statsmodels_and_pandas(areas, outcome):
    found = estimate(areas, outcome).effects.set_index("feature")
    assert found["q"].to_numpy() == pytest.approx(multipletests(found["p"], method="fdr_bh")[1])
    assert found["correlation"].to_numpy() == pytest.approx(areas.frame[found.index].corrwith(outcome).to_numpy())


def test_balance_is_that_of_the_pairs_and_matching_improves_it(areas, outcome):
    found = estimate(replace(areas, treatments=("income",)), outcome)
    pairs, balance = found.pairs, found.balance.set_index("covariate").loc["bachelor_ratio"]
    z = areas.frame["bachelor_ratio"] / areas.frame["bachelor_ratio"].std(ddof=0)
    slopes = (pairs["area"].map(z) - pairs["match"].map(z)) / (pairs["area_level"] - pairs["match_level"])
    assert balance["before"] == pytest.approx(np.polyfit(areas.levels("income"), z, 1)[0])
    assert balance["after"] == pytest.approx(slopes.mean())
    assert abs(balance["after"]) < balance["before"] / 4


def test_noise_that_neighbours_share_widens_the_intervals(areas):
    outcomes = pd.DataFrame(noise(areas, 20, np.random.default_rng(0), 0.9), areas.frame.index).add_prefix("y")
    far, near = (estimate_effects(areas, outcomes, GapParameters(kernel_km=km)).effects for km in (0, 4))
    assert near["estimate"].equals(far["estimate"])
    assert (near["standard_error"] >= far["standard_error"]).all()
    assert (near["high"] - near["low"]).mean() > 1.05 * (far["high"] - far["low"]).mean()


@pytest.mark.parametrize("cohens_f", [0.1, 0.5, 2.0])
def test_a_confounder_as_strong_as_the_robustness_value_erases_the_effect(cohens_f):
    level, error, rest = np.eye(3)
    outcome, share = cohens_f * level + error, robustness_value(np.array(cohens_f))
    confounder = np.sqrt(share) * level + np.sqrt(1 - share) * (np.sqrt(share) * error + np.sqrt(1 - share) * rest)
    assert np.linalg.lstsq(np.column_stack([level, confounder]), outcome)[0][0] == pytest.approx(0, abs=1e-9)


def test_robustness_rests_on_the_partial_correlation_of_level_and_outcome(areas, outcome):
    found = estimate(replace(areas, treatments=("income",), covariates=("income",)), outcome).effects
    r = outcome.corr(areas.levels("income"))
    assert found["robustness"].item() == pytest.approx(robustness_value(r / np.sqrt(1 - r**2)), abs=0.05)
    assert 0 < found["robustness_interval"].item() < found["robustness"].item()


def test_a_treatment_without_overlap_gets_a_message_and_the_others_a_number(areas, outcome):
    twin = replace(areas, frame=areas.frame.assign(twin=areas.frame["income"]), covariates=(*areas.covariates, "twin"))
    found = estimate(twin, outcome).effects.set_index("feature")
    assert found.loc["income", "message"].startswith("No overlap")
    assert found.loc["income", ["estimate", "low", "p", "q", "unadjusted"]].isna().all()
    assert found["estimate"].count() == 4


@pytest.mark.parametrize(
    ("spoil", "message"), [(lambda y: y[:20], "Only 20 areas"), (lambda y: y[:0], "Only 0"), (np.sign, "same value")]
)
def test_an_outcome_that_says_too_little_gets_a_message(areas, outcome, spoil, message):
    found = estimate(areas, spoil(outcome.abs())).effects
    assert found["estimate"].isna().all() and found["message"].str.contains(message).all()


def test_the_kernel_falls_with_distance_on_the_earth_and_skips_an_area_without_a_point():
    points = np.array([[60, 179.99], [60, -179.99], [60.5, 179.99], [np.nan, np.nan]])
    km = Geod(a=6371008.8, f=0).inv(179.99, 60, -179.99, 60)[2] / 1000
    kernel = nearby.bartlett_kernel(points, 4)
    assert kernel.nnz == 1 and kernel[0, 1] == pytest.approx(1 - km / 4)


def test_too_many_areas_at_one_point_are_refused():
    with pytest.raises(InputError, match="Check their coordinates"):
        nearby.bartlett_kernel(np.zeros((10_000, 2)), 4)
