import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.lifestyles.summaries import correlations, describe, histograms
from graphstore.features import group_means


@given(st.integers(0, 1000))
def test_a_whole_weight_acts_like_so_many_copies_of_a_person(seed):
    rng = np.random.default_rng(seed)
    values = pd.DataFrame(rng.random((30, 3)), columns=list("abc"))
    values.loc[:5, "c"] = np.nan
    weight, group = pd.Series(rng.integers(1, 4, 30)), pd.Series(rng.integers(0, 3, 30))
    copies = values.assign(group=group).loc[values.index.repeat(weight)]
    pd.testing.assert_frame_equal(group_means(values, group, weight), copies.groupby("group").mean(), check_names=False)
    assert describe(values, weight, "x")["mean"].tolist() == pytest.approx(copies[list("abc")].mean().tolist())
    found = correlations(values[["a", "b"]], values[["c"]], weight)
    assert found["r"].tolist() == pytest.approx(copies.corr()["c"][["a", "b"]].tolist())
    assert found["people"].tolist() == [24, 24]


def test_a_histogram_counts_everyone_with_a_value():
    found = histograms(pd.DataFrame({"a": [0, 1, 1, np.nan], "b": np.nan}))
    assert found["people"].tolist() == [1, *[0] * 18, 2]
