import pytest

import analytics
from analytics.access.crane import EVALUATORS
from analytics.access.parameters import AREA_LEVELS, EVALUATIONS
from analytics.catalog import ANALYSES
from analytics.report.studies import STUDIES
from graphstore import InputError
from graphstore.schema import AREA_LABELS


def test_what_can_be_asked_for_is_what_can_be_done_and_reported():
    assert set(STUDIES) == set(ANALYSES)
    assert set(EVALUATIONS) == {*EVALUATORS, "none"}
    assert set(AREA_LEVELS) == set(AREA_LABELS)


@pytest.mark.parametrize("given", ["nyc", [], None])
@pytest.mark.parametrize("name", ANALYSES)
def test_an_analysis_refuses_what_is_no_city(name, given):
    with pytest.raises(InputError, match=r"store\.city"):
        getattr(analytics, ANALYSES[name].function)(given)
