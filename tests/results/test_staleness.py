import threading

import pandas as pd
import pytest

import graphstore
from analytics.parameters import AnalysisParameters
from graphstore import InputError, ServerError
from tests.graphs import WEST, town_areas

RICHER = pd.DataFrame({"id": [WEST], "median_income": [99_000]})


@pytest.fixture
def two(new_city):
    cities = new_city(), new_city()
    for city in cities:
        city.load_areas(town_areas())
    return cities


def derive(analysis, cities, read, writes=None, **parameters):
    """A run that calls `read`, and writes a property and a Behavior to each city."""
    p = AnalysisParameters(**parameters)
    with cities[0].store.running(analysis, cities, p) as run:
        read()
        for city in cities:
            output = run.output(city, p.named(analysis))
            output.set("CBG", writes or output.key, [WEST], [1.0])
            output.nodes("Behavior", pd.DataFrame({"index": [0]}, [output.key]))
    return run.id


@pytest.mark.parametrize("change", [lambda a: a.load_areas(RICHER, replace=True), lambda a: a.store.drop(a.name)])
def test_a_change_to_one_city_outdates_what_another_derived_from_their_pooled_run(store, two, change):
    a, b = two
    derive("pooled", two, a.areas)
    derived = derive("follower", [b], lambda: b.read("CBG", "pooled"))
    apart = derive("apart", [b], b.areas)
    change(a)
    assert (store.run(derived).stale, store.run(apart).stale) == (True, False)


def test_a_run_that_applies_the_model_of_another_city_is_stale_whenever_that_model_changes(store, two):
    a, b = two
    model = derive("fit", [a], a.areas)
    applied = derive("apply", [b], lambda: store.run(model))
    derive("fit", [a], a.areas)
    assert not store.run(applied).stale
    a.load_areas(RICHER, replace=True)
    assert store.run(applied).stale
    derive("apply", [b], lambda: store.run(model))
    assert not store.run(applied).stale
    derive("fit", [a], a.areas)
    assert store.run(applied).stale


def test_a_variant_does_not_outdate_the_readers_of_the_main_result(store, city):
    city.load_areas(town_areas())
    derive("fit", [city], city.areas)
    reader = derive("reader", [city], lambda: city.nodes("Behavior", key="fit"))
    derive("fit", [city], city.areas, name="other")
    assert not store.run(reader).stale
    derive("fit", [city], city.areas, seed=1)
    assert store.run(reader).stale


def test_a_variant_cannot_overwrite_a_property_of_the_main_result(city):
    city.load_areas(town_areas())
    derive("fit", [city], city.areas, writes="fit_people")
    with pytest.raises(InputError, match="fit_people holds the result of run"):
        derive("fit", [city], city.areas, name="people")


def test_a_run_that_only_read_another_city_goes_with_its_own(store, two):
    a, b = two
    run = derive("transfer", [a], b.areas)
    store.drop(a.name)
    assert run not in [record.id for record in store.runs()]


def test_a_load_into_a_city_that_a_run_has_read_waits_for_it_and_then_outdates_it(store, two):
    a, b = two

    def load():
        with graphstore.connect() as other:
            other.city(b.name).load_areas(RICHER, replace=True)

    def read():
        b.areas()
        loader.start()
        loader.join(1)

    loader = threading.Thread(target=load)
    run = derive("transfer", [a], read)
    loader.join()
    assert store.run(run).stale


def test_of_two_runs_that_wait_for_each_others_city_one_is_refused(two):
    both_locked, outcomes = threading.Barrier(2), []

    def transfer(target, source):
        with graphstore.connect() as own:
            try:
                derive("transfer", [own.city(target.name)], lambda: (both_locked.wait(), own.city(source.name).areas()))
                outcomes.append("done")
            except ServerError as error:
                outcomes.append(str(error))

    threads = [threading.Thread(target=transfer, args=cities, daemon=True) for cities in (two, two[::-1])]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join(20)
    assert len(outcomes) == 2
    assert outcomes.count("done") == 1
    assert "waiting for each other" in min(outcomes)
