import numpy as np
import pandas as pd
import pytest

from analytics.lifestyles.coverage import coverage, income_strata, panel_weights


def test_quartiles_are_of_residents_not_of_areas():
    areas = pd.DataFrame({"income": [10, 20, 30, 40, 50, np.nan], "population": [50, 50, 100, 100, 100, 999]})
    quartile, residents = income_strata(areas, pd.Series([20, 30, 50, np.nan]))
    assert quartile.tolist()[:3] == [1, 2, 4] and np.isnan(quartile[3])
    assert residents.tolist() == [100] * 4


def test_weights_give_each_sampled_stratum_its_share_of_residents():
    stratum = pd.Series(["a", "a", "a", "b", None])
    table = coverage(stratum, pd.Series({"a": 1000, "b": 1000, "unsampled": 500, "park": 0}))
    assert table["people_per_1000"].to_dict() == {"a": 3, "b": 1, "unsampled": 0}
    assert panel_weights(stratum, table).tolist() == pytest.approx([2 / 3, 2 / 3, 2 / 3, 2, 1])
