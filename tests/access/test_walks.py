from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analytics.access.crane import cypher_sampler, read_network
from analytics.access.inputs import CityInputs
from analytics.access.parameters import CraneParameters
from analytics.access.walks import draw_walks, plan_walks, sample_in_memory
from graphstore.errors import InputError
from graphstore.walks import counterfactual


def fits(drawn, probabilities):
    """Whether the draws pass a chi-square test, with the rare cells pooled, and hit no impossible cell."""
    counts, expected = np.bincount(drawn, minlength=len(probabilities)), len(drawn) * probabilities
    cell = np.where(expected < 5, expected.argmax(), np.arange(len(expected)))
    observed, pooled = (np.bincount(cell, side)[np.unique(cell)] for side in (counts, expected))
    return not counts[probabilities == 0].any() and stats.chisquare(observed, pooled).pvalue > 0.001


def planned(city, **parameters):
    p = CraneParameters.of(**parameters)
    return plan_walks(read_network(CityInputs(city, p, [])), p)


@pytest.mark.parametrize("variant", ["propensity", "paper"])
@pytest.mark.parametrize("sampler", ["memory", "cypher"])
def test_walks_follow_the_exact_probabilities(village, sampler, variant):
    city, period = village.city, "2020-04..2020-06"
    plan = planned(
        city, source="patterns", period={"late": period}, category="Health", treatment="income", variant=variant
    )
    sample = cypher_sampler(city, "patterns") if sampler == "cypher" else sample_in_memory
    walks = draw_walks(plan, 30_000, np.random.default_rng(0), sample)

    areas, pois = plan.network.areas, plan.network.pois.index
    flows = city.flows("patterns", period).table.pivot(index="poi", columns="block_group", values="visits").fillna(0)
    visits, access = (table.loc[pois, areas].to_numpy() for table in (flows, flows / flows.sum()))
    weight = (visits if variant == "paper" else access).sum(axis=1, keepdims=True)
    joint = weight / weight.sum() * access / access.sum(axis=1, keepdims=True)
    assert fits(walks.poi[0] * len(areas) + walks.area[0], joint.ravel())
    together = plan.strata[0] == plan.strata[0][:, None]
    pairs = joint.sum(axis=0)[:, None] * together / together.sum(axis=1, keepdims=True)
    assert fits(walks.area[0] * len(areas) + walks.alternative[0, :, 0], pairs.ravel())


@pytest.mark.parametrize("source", ["patterns", "visits"])
def test_cypher_and_memory_take_the_same_walks_from_the_same_numbers(town, source, monkeypatch):
    monkeypatch.setattr(counterfactual, "BATCH_WALKS", 300)
    plan = planned(town.city, source=source)
    draws = np.column_stack([np.random.default_rng(0).random((7, 500)), np.zeros(7), np.full(7, 1 - 2**-53)])
    in_cypher = cypher_sampler(town.city, source)(plan, 1, draws)
    for theirs, ours in zip(in_cypher, sample_in_memory(plan, 1, draws), strict=True):
        np.testing.assert_array_equal(theirs, ours)


def test_a_stratum_is_about_twenty_areas_and_hides_the_covariates_but_not_the_treatment(planted):
    network = planted.network
    stratum = plan_walks(network, CraneParameters()).strata[list(network.levels).index("income")]
    assert set(np.bincount(stratum)) <= {20, 21, 22}
    ranks = network.features[["income", "bachelor_ratio"]].rank()
    within = ranks - ranks.groupby(stratum).transform("mean")
    assert abs(within.corr().iloc[0, 1]) < 0.15 and ranks.corr().iloc[0, 1] > 0.5
    assert within["income"].std() > ranks["income"].std() / 3


def test_the_papers_strata_are_the_areas_with_identical_covariate_quintiles(planted):
    network = planted.network
    stratum = plan_walks(network, CraneParameters(variant="paper")).strata[0]
    quintiles = pd.DataFrame({name: network.table.levels(name) for name in network.table.covariates[1:]}).to_numpy()
    assert ((stratum == stratum[:, None]) == (quintiles == quintiles[:, None]).all(axis=2)).all()


@pytest.mark.parametrize("variant", ["propensity", "paper"])
def test_without_covariates_any_area_may_be_the_alternative(planted, variant):
    network = replace(planted.network, table=replace(planted.network.table, treatments=("income",), covariates=()))
    assert not plan_walks(network, CraneParameters(variant=variant)).strata.any()


def test_more_steps_than_fit_in_memory_are_refused(planted):
    network = replace(planted.network, members=pd.concat([planted.network.members] * 5, axis=1, ignore_index=True))
    with pytest.raises(InputError, match="fewer walks"):
        plan_walks(network, CraneParameters(walks=2_000_000))
