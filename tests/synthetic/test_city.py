import json

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import normalized_mutual_info_score

from analytics.synthetic.catalog import HOME, MALL
from analytics.synthetic.city import make_city
from analytics.synthetic.sampling import draw_from_pools
from analytics.synthetic.vendor import category_groups
from graphstore.errors import InputError
from graphstore.features import MIN_POPULATION, SHARES, quantile_levels

TABLES = "areas", "tracts", "places", "people", "visits", "patterns", "panel"


@pytest.fixture(scope="module", params=[0, 1, 2])
def town(request):
    return make_city(seed=request.param)


def test_the_seed_alone_decides_the_city():
    first, again, other = (make_city(size="tiny", seed=seed) for seed in (3, 3, 4))
    for table in TABLES:
        pd.testing.assert_frame_equal(getattr(first, table), getattr(again, table))
        assert not getattr(first, table).equals(getattr(other, table))


def test_the_vendor_files_do_not_depend_on_the_sample():
    few, many = make_city(size="tiny", people=1), make_city(size="tiny")
    pd.testing.assert_frame_equal(few.areas, many.areas)
    pd.testing.assert_frame_equal(few.patterns, many.patterns)


@settings(max_examples=12)
@given(
    people=st.integers(1, 40),
    block_groups=st.integers(36, 90),
    communities=st.integers(1, 100),
    behaviors=st.integers(1, 36),
    categories=st.integers(72, 150),
)
def test_any_size_gives_the_numbers_asked_for(**sizes):
    made = make_city(size="tiny", places=150, **sizes)
    assert len(made.homes) == made.visits["user"].nunique() == sizes["people"]
    assert made.areas["id"].nunique() == sizes["block_groups"]
    assert made.behaviors.shape == (sizes["behaviors"], sizes["categories"])
    assert made.behaviors.index.is_unique and made.behaviors.columns.is_unique
    assert np.allclose(made.weights.sum(axis=1), 1) and np.allclose(made.behaviors.sum(axis=1), 1)
    assert made.tracts.notna().all(axis=None) and made.areas.notna().all(axis=None)


@pytest.mark.parametrize("parameters", [{"people": 10**9}, {"size": "huge"}, {"size": "tiny", "categories": 500}])
def test_impossible_sizes_are_refused(parameters):
    with pytest.raises(InputError):
        make_city(**parameters)


def test_draws_follow_the_weights_within_each_pool():
    wanted = np.repeat([0, 2], 20_000)
    drawn = draw_from_pools(np.random.default_rng(0), np.array([2, 0, 2, 0]), np.array([1.0, 0, 3, 5]), wanted)
    assert np.bincount(drawn) / 20_000 == pytest.approx([0.25, 0, 0.75, 1], abs=0.01)


def test_block_groups_tile_the_city_and_contain_their_homes(town):
    polygons = pd.Series(shapely.from_wkt(town.areas["geometry"].to_numpy()), town.areas["id"])
    assert shapely.coverage_is_valid(polygons.to_numpy())
    assert town.areas["id"].str.fullmatch(r"36999\d{7}").all()
    assert ((town.areas[list(SHARES)] >= 0) & (town.areas[list(SHARES)] <= 1)).all(axis=None)
    nights = town.visits.astype({"user": str, "place": str}).merge(town.places, left_on="place", right_on="id")
    nights = nights[nights["category"] == HOME]
    homes = polygons[town.homes[nights["user"]]].to_numpy()
    assert shapely.contains_xy(homes, nights[["longitude", "latitude"]].to_numpy()).all()


def test_nobody_is_in_two_places_at_once(town):
    end = town.visits["time"] + pd.to_timedelta(town.visits["duration"], unit="min")
    following = town.visits.groupby("user")["time"].shift(-1)
    assert (following - end).min() >= pd.Timedelta(minutes=10)


def test_every_race_and_poverty_group_has_ten_well_sampled_tracts(town):
    areas, residents = town.areas, town.homes.str[:11].value_counts()
    totals = areas[["white_ratio", "black_ratio", "poverty_ratio"]].mul(areas["population"], axis=0)
    tracts = totals.groupby(areas["tract"]).sum().div(areas.groupby("tract")["population"].sum(), axis=0)
    tracts = tracts.loc[residents.index[residents >= 5]]
    for group in ("white_ratio > 0.7", "black_ratio > 0.7", "poverty_ratio <= 0.2", "poverty_ratio >= 0.4"):
        assert len(tracts.query(group)) >= 10
    assert len(tracts) >= 160


def test_communities_go_with_home_tracts_only_loosely(town):
    tract = town.homes.str[:11]
    shuffled = np.random.default_rng(0).permutation(town.communities)
    score = normalized_mutual_info_score(town.communities, tract)
    assert normalized_mutual_info_score(shuffled, tract) + 0.1 < score < 0.5


def test_the_mean_profile_is_a_poor_guess_at_the_behaviours(town):
    mean = town.weights.mean() @ town.behaviors
    cosine = town.behaviors @ mean / np.linalg.norm(town.behaviors, axis=1) / np.linalg.norm(mean)
    assert cosine.mean() < 0.6


def test_raw_correlations_mislead_about_the_reversed_and_the_zero_gap(town):
    areas, gaps = town.areas.set_index("id"), town.gaps.set_index("kind")
    reversed_, zero = gaps.loc["reversed"], gaps.loc["zero"]
    assert areas[reversed_["feature"]].corr(town.visit_rates[reversed_["category"]]) > 0.1 > 0 > reversed_["effect"]
    assert areas[zero["feature"]].corr(town.visit_rates[zero["category"]]) < -0.3
    assert zero["effect"] == 0


def test_redrawn_rates_scatter_around_the_planted_effects(town):
    planted = town.gaps.pivot(index="feature", columns="category", values="effect")
    areas = town.areas.set_index("id").query(f"population >= {MIN_POPULATION}")
    levels = areas[planted.index].apply(lambda feature: quantile_levels(feature.to_numpy())).assign(intercept=1)
    draws = [town.redraw_visit_rates(seed).loc[areas.index, planted.columns] for seed in range(20)]
    assert not draws[0].equals(draws[1])
    assert np.linalg.lstsq(levels, sum(draws) / 20)[0][:-1] == pytest.approx(planted.to_numpy(), abs=8)


def test_the_vendor_files_give_the_rates_back_once_parents_and_panel_are_allowed_for(town):
    rows = town.patterns.assign(edge=[list(json.loads(cell).items()) for cell in town.patterns["visitor_home_cbgs"]])
    rows = rows.explode("edge").dropna(subset="edge").reset_index(drop=True)
    rows[["home", "visitors"]] = rows["edge"].tolist()
    assert rows["visitors"].astype(int).min() == 4
    devices = town.panel.set_index(["date_range_start", "census_block_group"])["number_devices_residing"]
    visits = rows["visitors"].astype(int) * rows["raw_visit_counts"] / rows["raw_visitor_counts"]
    rate = 100 * visits / devices.loc[pd.MultiIndex.from_frame(rows[["date_range_start", "home"]])].to_numpy()
    places = town.places.set_index("id").dropna(subset="naics")
    assert set(places.loc[rows["parent_placekey"].dropna(), "category"]) == {MALL}
    seen = rate.groupby([rows["home"], rows["placekey"].map(category_groups(places["naics"]))]).sum().unstack()
    seen["Other"] -= rate.where(rows["parent_placekey"].notna(), 0).groupby(rows["home"]).sum()
    seen["All"] = seen.sum(axis=1)
    assert (seen.mean() / town.visit_rates.mean()).to_numpy() == pytest.approx(1, abs=0.02)
    assert seen.corrwith(town.visit_rates).min() > 0.85
