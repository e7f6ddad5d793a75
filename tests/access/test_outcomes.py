from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from analytics.access.categories import choose_groups
from analytics.access.outcomes import AreaVisits, mobility_outcomes
from graphstore.errors import InputError, MissingDataError

POIS = pd.DataFrame(
    [
        ("gym", "Gym", "713940", 50),
        ("museum", "Museums, Sites", "712110", 40),
        ("school", "School", "611110", 30),
        ("clinic", "Clinic", "622110", 20),
        ("daycare", "Daycare", "624410", 10),
        ("bar", "Bar", None, 45),
    ],
    columns=["id", "category", "naics", "visits"],
).set_index("id")
AREAS = pd.Series(["a", "b", "c"], ["a", "b", "c"])
VISITS = AreaVisits(
    sparse.csr_array(np.array([[10, 0, 0, 0, 0, 30], [0, 5, 0, 0, 0, 0], [0] * 6], float)),
    pd.Series([200, 50, 250], AREAS.index),
    POIS,
    choose_groups(["Sports"], POIS)[0],
    "patterns",
    later=pd.Series([10, 6, 3], AREAS.index),
)


def members(*definitions, pois=POIS):
    return {group.name: list(pois.index[group.holds(pois)]) for group in choose_groups(definitions, pois)[0]}


def test_outcomes_match_values_worked_out_by_hand_and_an_area_the_vendor_never_names_has_none():
    found = mobility_outcomes(VISITS, AREAS)
    assert list(found) == ["visits_per_100", "visit_reduction", "share:Sports", "visits_per_100:Sports"]
    np.testing.assert_allclose(found, [[20, 0.75, 0.25, 5], [10, -0.2, 0, 0], [np.nan] * 4])


def test_a_tract_pools_the_visits_and_residents_of_its_observed_block_groups():
    found = mobility_outcomes(VISITS, pd.Series("t", AREAS.index))
    np.testing.assert_allclose(found, [[18, 1 - 16 / 45, 10 / 45, 4]])


def test_sampled_residents_who_go_nowhere_count_and_an_area_without_any_is_missing():
    sampled = replace(VISITS, source="visits", residents=pd.Series([4, np.nan, 2], AREAS.index))
    np.testing.assert_allclose(mobility_outcomes(sampled, AREAS)["visits_per_100"], [1000, np.nan, 0])


def test_the_default_categories_are_the_papers():
    assert members() == {
        "Art and Recreation": ["museum"],
        "Sports": ["gym"],
        "Education": ["school"],
        "Health": ["clinic"],
    }


def test_without_naics_the_four_most_visited_categories_stand_in():
    assert list(members(pois=POIS.assign(naics=None))) == ["Gym", "Bar", "Museums, Sites", "School"]


def test_a_category_is_defined_by_names_with_commas_codes_and_ranges():
    found = members("Out=Museums, Sites,Bar,7139", "Care=622-624", "health", "School")
    assert found == {
        "Out": ["gym", "museum", "bar"],
        "Care": ["clinic", "daycare"],
        "Health": ["clinic"],
        "School": ["school"],
    }


@pytest.mark.parametrize(
    ("definitions", "error", "message"),
    [
        (["Out=Barr"], InputError, "'Barr' is neither.*Bar"),
        (["Out="], InputError, "write NAME"),
        (["Out=624-622"], InputError, "neither"),
        (["A b=Bar", "a-B=Gym"], InputError, "same name"),
        (["Farms=11"], MissingDataError, "No visited POI belongs to 'Farms'"),
    ],
)
def test_a_bad_category_is_refused_with_its_cause(definitions, error, message):
    with pytest.raises(error, match=message):
        members(*definitions)
