from itertools import combinations, permutations

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from analytics.communities import groups
from analytics.communities.affinity import average_affinity, residents, tract_affinity
from analytics.communities.agreement import agreement


def people_of(community, tract):
    return residents(pd.Series(community), pd.Series(tract), min_residents=2)


def by_pairs(community, tract):
    """Each tract's share of pairs in one community, counted pair by pair."""
    members = {name: np.asarray(community)[np.asarray(tract) == name] for name in sorted(set(tract))}
    return {name: np.mean([a == b for a, b in combinations(own, 2)]) for name, own in members.items() if len(own) > 1}


@given(st.lists(st.tuples(st.integers(0, 3), st.sampled_from("abcd")), min_size=5, max_size=40))
def test_affinity_is_the_share_of_pairs_of_neighbours_in_one_community(rows):
    community, tract = zip(*rows, strict=True)
    assert tract_affinity(people_of(community, tract))["affinity"].to_dict() == pytest.approx(
        by_pairs(community, tract)
    )


def test_people_without_a_home_and_thin_tracts_are_not_scored():
    people = residents(pd.Series([0, 0, 1, 1, 1, 0]), pd.Series(["a", "a", "a", "b", "b", None]), min_residents=3)
    assert people.index.tolist() == [0, 1, 2]


def test_the_shuffled_baseline_is_that_of_all_permutations():
    community, tract = [0, 0, 0, 1, 1, 1, 2], list("aaabbcc")
    every = np.array([np.mean(list(by_pairs(order, tract).values())) for order in set(permutations(community))])
    found = average_affinity(people_of(community, tract), 3, shuffles=100_000, seed=0)
    assert found.shuffled == pytest.approx(every.mean(), abs=0.003)
    assert found.p == pytest.approx((every >= found.affinity - 1e-9).mean(), abs=0.003)


def test_the_exact_uniform_baseline_is_what_the_papers_simulation_tends_to():
    rng = np.random.default_rng(0)
    tract = np.repeat(np.arange(6), [2, 3, 5, 5, 8, 13])
    drawn = rng.integers(4, size=(20_000, len(tract)))
    pairs = [combinations(np.flatnonzero(tract == name), 2) for name in range(6)]
    simulated = np.mean([np.mean([drawn[:, a] == drawn[:, b] for a, b in own], axis=0) for own in pairs], axis=0)
    found = average_affinity(people_of(tract % 4, tract), 4, shuffles=19, seed=0)
    assert found.uniform == pytest.approx(simulated.mean(), abs=0.003)
    assert found.z == pytest.approx((1 - simulated.mean()) / simulated.std(), rel=0.03)


def test_shuffled_homes_are_not_significant_though_unequal_communities_beat_the_uniform_baseline():
    rng = np.random.default_rng(0)
    community = rng.choice(4, 400, p=[0.7, 0.1, 0.1, 0.1])
    found = [average_affinity(people_of(community, rng.integers(40, size=400)), 4, 199, seed) for seed in range(100)]
    assert np.mean([one.p <= 0.05 for one in found]) <= 0.1
    assert min(one.z for one in found) > 5


def tracts_of(white, black):
    share = np.repeat([0.9, 0.1, 0.7], [white, black, 1])
    features = pd.DataFrame({"white_ratio": share, "black_ratio": 1 - share, "poverty_ratio": 0.2})
    affinity = np.random.default_rng(0).normal(0.3 + 0.25 * (share > 0.8), 0.1)
    return pd.DataFrame({"people": 5, "affinity": affinity}), groups.tract_groups(features)


def test_a_contrasts_interval_is_close_to_the_textbook_one():
    tracts, members = tracts_of(white=60, black=40)
    race = groups.contrasts(tracts, members, seed=0).iloc[0]
    white, black = tracts["affinity"][:60], tracts["affinity"][60:100]
    gap, margin = white.mean() - black.mean(), 1.96 * np.hypot(white.sem(), black.sem())
    assert race[["difference", "low", "high"]].tolist() == pytest.approx([gap, gap - margin, gap + margin], abs=0.004)


def test_a_group_of_under_ten_tracts_is_counted_but_not_estimated():
    tracts, members = tracts_of(white=10, black=9)
    table = groups.group_affinity(tracts, members, seed=0).set_index("group")
    assert table["tracts"].to_dict() == {"all": 20, "white": 10, "black": 9, "advantaged": 20, "disadvantaged": 0}
    assert table["estimable"].tolist() == table["affinity"].notna().tolist() == [True, True, False, True, False]
    assert not groups.contrasts(tracts, members, seed=0)["estimable"].any()


def test_agreement_is_measured_within_each_group_of_tracts():
    tract = pd.Series(np.arange(80) // 4)
    first = pd.Series(np.arange(80) % 2)
    second = first.where(tract < 10, np.arange(80) // 2 % 2)
    table = agreement({"a": first, "b": second}, tract, tracts_of(white=10, black=10)[1]).set_index("group")
    assert table.loc[["white", "black"], "nmi"].tolist() == pytest.approx([1, 0])
    assert not table.loc["disadvantaged", "estimable"]
