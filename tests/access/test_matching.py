import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from statsmodels.api import Logit, add_constant

from analytics.access.inference import paired_effects
from analytics.access.matching import Matching, match_areas, nearest_matches
from analytics.access.propensity import centered_ranks, cubic_terms, fit_ordinal_logit, propensity_scores
from benchmarks.matching import all_pairs_matches, statsmodels_fit

levels_and_scores = st.lists(st.tuples(st.integers(1, 5), st.integers(-20, 20)), min_size=2, max_size=40).filter(
    lambda rows: len({level for level, _ in rows}) > 1
)


@pytest.fixture(scope="module")
def income(areas):
    return areas.levels("income").to_numpy(), areas.frame[["white_ratio", "bachelor_ratio", "old_ratio"]].to_numpy()


def test_the_ordinal_logit_gives_the_published_fit_of_the_housing_data(shared):
    cells = pd.read_csv(shared / "data" / "references" / "housing.csv")
    people = cells.loc[cells.index.repeat(cells["Freq"])]
    terms = pd.get_dummies(people[["Infl", "Type", "Cont"]]).drop(columns=["Infl_Low", "Type_Tower", "Cont_Low"])
    fit = fit_ordinal_logit(people["Sat"].map({"Low": 1, "Medium": 2, "High": 3}).to_numpy(), terms.to_numpy(float))
    assert fit.cut_points == pytest.approx([-0.4961353, 0.6907083], abs=1e-5)
    assert fit.coefficients[terms.columns.get_loc("Infl_High")] == pytest.approx(1.2888191, abs=1e-5)
    assert fit.deviance == pytest.approx(3479.149, abs=1e-3)


def test_with_two_levels_the_ordinal_logit_is_logistic_regression(income):
    high, terms = income[0] > 1, cubic_terms(centered_ranks(income[1]))
    fit, oracle = fit_ordinal_logit(high + 1, terms), Logit(high, add_constant(terms)).fit(disp=False)
    assert [*-fit.cut_points, *fit.coefficients] == pytest.approx(oracle.params, abs=1e-7)


def test_the_ordinal_logit_agrees_with_statsmodels(income):
    level, terms = income[0], cubic_terms(centered_ranks(income[1]))
    fit, oracle = fit_ordinal_logit(level, terms), statsmodels_fit(level, terms, gtol=1e-7)
    assert fit.coefficients == pytest.approx(oracle.params[: terms.shape[1]], abs=1e-4)
    assert fit.deviance == pytest.approx(-2 * oracle.llf)


def test_a_repeated_constant_or_rescaled_covariate_changes_no_score(income):
    level, covariates = income
    more = np.column_stack([np.exp(covariates), covariates[:, 0], np.ones(len(level))])
    assert propensity_scores(level, more) == pytest.approx(propensity_scores(level, covariates), abs=1e-6)


@given(levels_and_scores)
def test_no_area_of_another_level_is_nearer_than_the_match(rows):
    level, score = np.array(rows).T
    ours, oracle = (Matching(level, score, find(level, 1.0 * score)) for find in (nearest_matches, all_pairs_matches))
    assert ours.level_gap.all()
    assert ours.distance == pytest.approx(oracle.distance)


@given(levels_and_scores, st.integers(0, 100))
def test_the_weights_and_the_unadjusted_estimate_are_equation_2(rows, seed):
    level, score = np.array(rows).T
    matching, y = Matching(level, score, nearest_matches(level, score)), np.random.default_rng(seed).random(len(level))
    by_hand = np.mean([(y[i] - y[j]) / (level[i] - level[j]) for i, j in enumerate(matching.match)])
    assert matching.weights @ y == pytest.approx(by_hand)
    assert paired_effects(matching, y[:, None])["unadjusted"].item() == pytest.approx(by_hand)


def test_areas_with_equal_covariates_are_not_all_matched_to_one(income):
    level = income[0]
    matching = match_areas(level, np.ones((len(level), 1)), np.random.default_rng(0))
    assert np.bincount(matching.match).max() < 20
