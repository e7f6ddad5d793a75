import pandas as pd
import pytest

from graphstore.errors import InputError, MissingDataError

A, B = "360610001001", "360610001002"


@pytest.fixture
def city(city):
    city.load_areas(pd.DataFrame({"id": [A, B], "population": [1000, 600]}))
    return city


def summary(month, devices):
    rows = {"census_block_group": list(devices), "number_devices_residing": list(devices.values())}
    return pd.DataFrame({"year": 2020, "month": month, "region": "ny"} | rows)


def stored(city):
    text = "MATCH (area:CBG {city: $city}) RETURN area.panel_periods, area.panel_devices ORDER BY area.id"
    return city.store.query(text, city=city.name).to_numpy().tolist()


def test_months_add_up_in_any_order_and_a_repeat_changes_nothing(city):
    ledger = city.load_panel(summary(4, {A: 50, "060371234001": 7, "060371234002": 7, B: 30}))
    assert ledger.dropped == {"not a block group of the city": 2}
    city.load_panel(summary(3, {A: 100}))
    assert stored(city) == [[["2020-03", "2020-04"], [100, 50]], [["2020-04"], [30]]]
    assert "unchanged" in str(city.load_panel(summary(3, {A: 100})))


def test_another_count_needs_replace(city):
    city.load_panel(summary(3, {A: 100}))
    with pytest.raises(InputError, match=r"100 devices.*not 90.*--replace"):
        city.load_panel(summary(3, {A: 90}))
    city.load_panel(summary(3, {A: 90}), replace=True)
    assert stored(city) == [[["2020-03"], [90]], [None, None]]


def test_a_panel_of_another_geography_is_refused(city):
    with pytest.raises(InputError, match="2010 against 2020"):
        city.load_panel(summary(3, {"360619999001": 5}))


def test_a_panel_without_populations_names_what_is_missing(new_city):
    city = new_city()
    city.load_areas(pd.DataFrame({"id": [A], "income": 1}))
    city.load_panel(summary(3, {A: 100}))
    city.load_patterns(pd.DataFrame({"cbg": [A], "poi": "gym", "visits": 3}))
    with pytest.raises(MissingDataError, match="no population"):
        city.flows()


def test_a_monthly_panel_scales_a_week_and_an_area_without_devices_is_left_out(city):
    city.load_panel(summary(3, {A: 100, B: 0}), summary(4, {A: 10}))
    city.load_patterns(pd.DataFrame({"cbg": [A, B], "poi": "gym", "visits": 3, "period": "2020-03-09..2020-03-15"}))
    flows = city.flows()
    assert flows.table.to_numpy().tolist() == [[A, "gym", 30]]
    assert flows.residents.dropna().to_dict() == {A: 1000}
    assert "1 block groups have no devices" in flows.notes[0]
