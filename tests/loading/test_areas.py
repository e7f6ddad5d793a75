import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstore import InputError
from graphstore.features import quantile_levels
from tests.graphs import EAST, NORTH, WEST, load_town, snapshot, town_areas, town_places


def test_a_tract_takes_shape_and_population_weighted_features_from_its_block_groups(city):
    city.load_areas(town_areas())
    tract = city.areas("tract", geometry=True).loc[WEST[:11]]
    assert (tract["population"], tract["white_ratio"], tract["income"]) == pytest.approx((4000, 0.5, 45_000))
    assert tract["geometry"].bounds == pytest.approx((-74.02, 40.70, -74.0, 40.71))
    # A hundredth of a degree square at 40.7° north is 0.845 km by 1.110 km.
    assert city.areas().at[WEST, "density"] == pytest.approx(1000 / 0.938, rel=0.002)


def test_a_tract_table_wins_on_tracts_and_fills_block_groups_only_where_they_lack_a_feature(city):
    city.load_areas(town_areas())
    tracts = pd.DataFrame({"id": [WEST[:11], NORTH[:11]], "median_income": [41_000, 90_000], "obesity": [20, 30]})
    ledger = city.load_areas(tracts)
    assert city.areas("tract")["median_income"].tolist() == [41_000, 90_000]
    assert city.areas()["median_income"].to_dict() == {WEST: 30_000, EAST: 50_000, NORTH: 90_000}
    assert "obesity" not in city.area_columns()
    assert "1 block groups lack median_income and take their tract's value." in ledger.notes
    city.load_areas(pd.DataFrame({"id": [NORTH], "median_income": [70_000]}))
    assert city.areas().at[NORTH, "median_income"] == 70_000


def test_a_different_value_needs_replace_and_then_moves_the_levels(city):
    city.load_areas(town_areas())
    before, changed = snapshot(city, history=True), pd.DataFrame({"id": [WEST], "white_ratio": [0.95]})
    with pytest.raises(InputError, match=f"{WEST}.*white_ratio = 0.2, not 0.95.*--replace"):
        city.load_areas(changed)
    assert snapshot(city, history=True) == before
    city.load_areas(changed, replace=True)
    levels = city.store.query(
        "MATCH (a:CBG {city: $city})-[:HAS_FEATURE]->(f {name: 'white_ratio'}) RETURN a.id ORDER BY f.level",
        city=city.name,
    )
    assert levels["a.id"].tolist() == [EAST, NORTH, WEST]


@pytest.mark.parametrize("name", ["derived", "embedding_crane", "mine"])
def test_a_column_cannot_overwrite_our_properties_or_a_result(city, name):
    city.load_areas(town_areas())
    city.write("CBG", "mine", [WEST], [1.0])
    with pytest.raises(InputError, match="own properties"):
        city.load_areas(town_areas().assign(**{name: 5.0}))


def test_places_with_latitude_and_longitude_swapped_are_refused(city):
    square = "POLYGON ((2 48, 3 48, 3 49, 2 49, 2 48))"
    city.load_areas(pd.DataFrame({"id": ["paris"], "geometry": [square]}))
    with pytest.raises(InputError, match="swapped"):
        city.load_places(pd.DataFrame({"id": ["a"], "latitude": [2.3], "longitude": [48.8]}))


def test_a_second_city_with_the_same_ids_leaves_the_first_unchanged(store, new_city):
    first, second = load_town(new_city()), new_city()
    before = snapshot(first, history=True)
    load_town(second).load_places(town_places().assign(category="Other"))
    second.write("User", "score", ["ann"], [1])
    assert snapshot(first, history=True) == before
    store.drop(second.name)
    assert snapshot(first, history=True) == before
    assert store.query("MATCH (n) WHERE n.city = $city OR n.name = $city RETURN n", city=second.name).empty


@given(st.lists(st.integers(0, 9) | st.none(), max_size=60))
def test_levels_rise_with_the_value_without_gaps_and_equal_values_share_one(values):
    values = np.array(values, dtype=float)
    levels = quantile_levels(values)
    known = ~np.isnan(values)
    assert not levels[~known].any()
    assert set(levels[known]) == set(range(1, levels.max(initial=0) + 1)) <= {1, 2, 3, 4, 5}
    assert all(
        a <= b for x, a in zip(values, levels, strict=True) for y, b in zip(values, levels, strict=True) if x <= y
    )


def test_levels_of_distinct_values_are_quintiles():
    values = np.random.default_rng(0).normal(size=500)
    assert np.array_equal(quantile_levels(values), pd.qcut(values, 5, labels=False) + 1)


def test_an_area_beyond_the_citys_polygons_has_no_level_and_shifts_none(city):
    city.load_areas(town_areas())
    levels = "MATCH (a:CBG {city: $city})-[:HAS_FEATURE]->(f) RETURN a.id, f.id ORDER BY a.id, f.id"
    before = city.store.rows(levels, city=city.name)
    beyond = pd.DataFrame({"id": ["360610009001"], "population": 800, "white_ratio": 0.1})
    city.load_areas(pd.concat([town_areas().drop(columns="geometry"), beyond]))
    assert len(city.areas()) == 4
    assert city.store.rows(levels, city=city.name) == before
