import gc
import tracemalloc
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import r2_score

from analytics.lifestyles import regression
from analytics.lifestyles.regression import Design, NotEstimableError, regress


def make(seed=0, rows=400):
    rng = np.random.default_rng(seed)
    x = pd.DataFrame(rng.normal(size=(rows, 5)) * [1, 50, 0.1, 1, 1], columns=list("abcde"))
    city = pd.Series(rng.choice(["north", "south"], rows))
    groups = {"demographics": x[["a", "b"]], "weights": x[["c", "d", "e"]]}
    y = 2 * x["a"] + 10 * x["c"] + 3 * (city == "south") + rng.normal(size=rows)
    return y.rename("y"), x, Design("tracts", groups, city, pd.Series(rng.integers(5, 20, rows)))


def test_coefficients_and_r2_are_those_of_weighted_least_squares_with_city_effects():
    y, x, design = make()
    found, terms = regress(y, design, 0), x.assign(south=design.city == "south")
    oracle = LinearRegression().fit(terms, y, design.weight)
    both = found.coefficients.query("model == 'both'")
    assert both["per_unit"].to_numpy() == pytest.approx(oracle.coef_[:5])
    assert both["estimate"].to_numpy() == pytest.approx(oracle.coef_[:5] * x.std().to_numpy() / y.std())
    assert found.models["both"].rsquared == pytest.approx(oracle.score(terms, y, design.weight))
    assert found.variance["model"].tolist() == ["cities", "demographics", "weights", "both"]


def test_the_held_out_r2_equals_refitting_on_each_fold():
    y, x, design = make()
    terms, fold, predicted = x.assign(south=design.city == "south"), np.arange(len(y)) % regression.FOLDS, y.copy()
    for held in (fold == number for number in range(regression.FOLDS)):
        predicted[held] = LinearRegression().fit(terms[~held], y[~held], design.weight[~held]).predict(terms[held])
    ours = regression._held_out_r2(regress(y, design, 0).models["both"], fold)
    assert ours == pytest.approx(r2_score(y, predicted, sample_weight=design.weight))


def test_shuffled_outcomes_gain_in_sample_but_not_held_out():
    y, _, design = make(rows=100)
    shuffles = [y.sample(frac=1, random_state=seed).set_axis(y.index) for seed in range(20)]
    variance = pd.concat(regress(outcome, design, 0).variance for outcome in shuffles).groupby("model")[["r2", "r2_cv"]]
    gain = variance.mean().loc["both"] - variance.mean().loc["demographics"]
    assert gain["r2"] > 0 > gain["r2_cv"]


def test_copies_of_a_row_in_one_cluster_add_no_certainty():
    y, _, design = make(rows=100)
    rows = np.repeat(y.index, 9)

    def copied(part):
        return part.loc[rows].reset_index(drop=True)

    groups = {name: copied(frame) for name, frame in design.groups.items()}
    many = regress(copied(y), Design("people", groups, copied(design.city), copied(design.weight), pd.Series(rows)), 0)
    few = regress(y, replace(design, cluster=y.index.to_series()), 0)
    assert many.coefficients["se"].to_numpy() == pytest.approx(few.coefficients["se"].to_numpy(), rel=0.05)
    assert many.variance["r2_cv"].to_numpy() == pytest.approx(few.variance["r2_cv"].to_numpy())


def test_every_model_has_the_same_complete_rows():
    y, x, design = make()
    design = replace(design, groups=design.groups | {"weights": x[["c"]].mask(x["d"] > 1, axis=0)})
    assert {model.nobs for model in regress(y, design, 0).models.values()} == {(x["d"] <= 1).sum()}


def test_rows_that_cannot_support_a_model_are_refused_with_the_reason():
    y, x, design = make()
    cases = {
        "7 terms need 70 tracts with every value, and there are 69": (y.where(y.index < 69), design),
        "y is the same for all tracts": (y * 0 + 0.1, design),
        "determined by the others": (y, replace(design, groups=design.groups | {"more": x[["a"]].add_suffix("2") * 3})),
        "only 2 areas": (y, replace(design, cluster=design.city)),
    }
    for reason, case in cases.items():
        with pytest.raises(NotEstimableError, match=reason):
            regress(*case, 0)


def test_a_regression_keeps_no_copy_of_its_rows():
    y, x, design = make(rows=20_000)
    regress(y, design, 0)
    tracemalloc.start()
    found = regress(y, design, 0)
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < x.memory_usage().sum() / 2
    assert found.models["both"].nobs == len(y)
