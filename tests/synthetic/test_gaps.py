import pandas as pd
import pytest

from analytics.access.effects import AreaTable, estimate_effects
from analytics.access.parameters import COVARIATES, GapParameters
from analytics.synthetic.city import make_city
from graphstore.features import MIN_POPULATION


@pytest.fixture(scope="module", params=[0, 1, 2])
def town(request):
    return make_city(seed=request.param, people=1)


def estimate(town, kind, outcomes):
    planted = town.gaps.set_index("kind").loc[kind]
    areas = AreaTable(
        town.areas.set_index("id").query(f"population >= {MIN_POPULATION}"), (planted["feature"],), COVARIATES
    )
    rates = pd.DataFrame({str(number): each[planted["category"]] for number, each in enumerate(outcomes)})
    return planted["effect"], estimate_effects(areas, rates, GapParameters.of()).effects


def test_matching_finds_the_gap_that_the_raw_correlation_reverses(town):
    planted, found = estimate(town, "reversed", [town.visit_rates])
    assert found["high"].item() < 0 < found["correlation"].item()
    assert found["estimate"].item() == pytest.approx(planted, abs=3 * found["standard_error"].item())


def test_the_zero_gap_is_rejected_in_at_most_a_tenth_of_redrawn_outcomes(town):
    planted, found = estimate(town, "zero", map(town.redraw_visit_rates, range(100)))
    assert planted == 0 and (found["correlation_p"] < 0.05).all()
    assert found["p"].count() == 100 and (found["p"] < 0.05).mean() <= 0.1
