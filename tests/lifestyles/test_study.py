import numpy as np
import pandas as pd
import pytest

from analytics.access.gaps import find_gaps
from analytics.lifestyles.behaviors import match_behaviors
from analytics.lifestyles.study import find_lifestyles
from analytics.synthetic.city import make_city
from graphstore.errors import InputError, MissingDataError

OUTCOMES = ["commute_minutes", "distance_km", "pct_inactive", "pct_obesity"]
QUICK = {"k": 4, "restarts": 4}


@pytest.fixture(scope="module")
def found(demo_city):
    return find_lifestyles(demo_city.city, k=6, outcome=OUTCOMES)


@pytest.fixture(scope="module")
def town():
    return make_city(size="tiny")


def load(city, town, visits=None, areas=True):
    if areas:
        city.load_areas(town.areas, town.tracts)
    city.load_places(town.places)
    city.load_visits(town.visits if visits is None else visits)
    return city


@pytest.fixture(scope="module")
def tiny(new_city, town):
    return load(new_city(), town)


def test_results_are_written_on_people_places_areas_and_behaviours(found, demo_city, store):
    city = demo_city.city
    weights, people = found.weights.loc[city.name], found.people.loc[city.name]
    np.testing.assert_allclose(city.read("User", "lifestyle"), weights, atol=1e-6)
    for measure in ("lifestyle_entropy", "exploration", "integration", "integration_shuffled"):
        np.testing.assert_allclose(city.read("User", measure), people[measure])
    for label, level in (("CBG", "block_group"), ("Tract", "tract")):
        np.testing.assert_allclose(city.read(label, "lifestyle"), weights.groupby(people[level]).mean(), atol=1e-6)
        assert city.read(label, "lifestyle_people").to_dict() == people[level].value_counts().to_dict()
    assert city.locations()["poi"][city.read("Location", "integration").index].all()
    nodes = city.nodes("Behavior", key="lifestyle").sort_values("index")
    assert nodes["name"].tolist() == weights.columns.tolist()
    assert nodes["mean_weight"].to_numpy() == pytest.approx(weights.mean().to_numpy())
    assert store.run(found.run.id).tables["components"].equals(found.components)


def test_a_behaviour_is_an_outcome_of_gaps_by_its_name(found, demo_city):
    name, city = found.model.names[1], demo_city.city
    gaps = find_gaps(city, outcome=f"lifestyle:{name}", treatment="income")
    expected = found.weights[name].groupby(found.people["block_group"]).mean()
    values = gaps.outcomes.set_index("area")["value"]
    np.testing.assert_allclose(values, expected[values.index], atol=1e-6)
    assert gaps.effects["estimate"].notna().all() and len(values) > 500


def test_the_ledger_adds_up_to_the_city(found, demo_city):
    assert found.ledger.groupby("unit")["count"].sum().to_dict() == {
        "people": len(demo_city.truth.homes),
        "visits": len(demo_city.truth.visits),
    }


def test_the_planted_coefficients_of_tract_outcomes_come_back(found, demo_city):
    truth = demo_city.truth
    pairs = match_behaviors(found.model.category_shares, truth.behaviors)
    planted = truth.coefficients.rename(pairs.set_index("match")["behavior"])
    planted.loc[found.model.names] -= planted.loc[found.model.names[-1]]
    both = found.coefficients.query("model == 'both' and outcome in @OUTCOMES")
    expected = np.array(
        [planted.loc[term, outcome] for term, outcome in zip(both["term"], both["outcome"], strict=True)]
    )
    errors = (both["per_unit"] - expected) / (both["se"] * both["per_unit"] / both["estimate"])
    assert len(both) == 4 * 9 and (errors.abs() < 2).mean() > 0.75
    assert (np.sign(both["per_unit"]) == np.sign(expected))[(both["p"] < 0.01) & (expected != 0)].all()
    assert np.corrcoef(both["per_unit"], expected)[0, 1] > 0.95
    r2 = found.variance.pivot(index="outcome", columns="model", values="r2_cv")
    assert (r2["both"] - r2["demographics"])[[*OUTCOMES, "exploration"]].min() > 0.05
    assert (
        found.regressions["pct_obesity"]["both"].nobs
        == found.variance.set_index("outcome")["rows"]["pct_obesity"].max()
    )


def test_the_segregated_city_is_less_integrated_than_chance_and_its_sample_richer(found):
    mean = found.measures.set_index("measure")["mean"]
    assert mean["integration"] < mean["integration_shuffled"] - 0.02
    rate = found.coverage_by_income["people_per_1000"]
    assert rate.iloc[-1] > 1.2 * rate.iloc[0]


def test_shuffled_tract_outcomes_show_no_held_out_gain(city, demo_city):
    truth, rng = demo_city.truth, np.random.default_rng(0)
    shuffled = {f"shuffled_{number}": rng.permutation(truth.tracts["pct_obesity"]) for number in range(10)}
    city.load_areas(truth.areas, truth.tracts.assign(**shuffled))
    city.load_places(truth.places)
    city.load_people(truth.homes.reset_index())
    city.load_visits(truth.visits.groupby("user").head(12))
    variance = find_lifestyles(city, k=6, restarts=2, min_visits=6, outcome=list(shuffled)).variance
    r2 = variance[variance["outcome"].isin(shuffled)].groupby("model")["r2_cv"].mean()
    assert r2["both"] < r2["demographics"] < 0


def test_weights_by_income_make_the_sample_match_the_residents(tiny):
    result = find_lifestyles(tiny, **QUICK, reweight="income", name="weighted")
    table, weight = result.coverage_by_income, tiny.read("User", "panel_weight_weighted")
    assert (table["people"] * table["weight"] / table["residents"]).std() == pytest.approx(0, abs=1e-12)
    expected = np.average(result.weights, axis=0, weights=weight)
    assert result.behaviors["mean_weight"].to_numpy() == pytest.approx(expected)
    assert result.city_weights["mean"].to_numpy() == pytest.approx(expected)


def test_a_second_run_replaces_the_first_whole_and_leaves_a_named_one(tiny):
    find_lifestyles(tiny, **QUICK, name="kept")
    find_lifestyles(tiny, k=5, restarts=1)
    stricter = find_lifestyles(tiny, k=3, restarts=1, min_visits=70)
    assert tiny.read("User", "lifestyle").shape == stricter.weights.shape
    assert len(tiny.read("User", "exploration")) == len(stricter.weights)
    assert len(tiny.nodes("Behavior", key="lifestyle")) == 3
    assert tiny.read("User", "lifestyle_kept").shape[1] == len(tiny.nodes("Behavior", key="lifestyle_kept")) == 4


def test_threads_do_not_change_the_result(tiny):
    one, every = (find_lifestyles(tiny, **QUICK, threads=threads) for threads in (1, None))
    pd.testing.assert_frame_equal(one.weights, every.weights, check_exact=True)


def test_people_outside_the_sample_are_projected(tiny):
    everyone, sampled = (find_lifestyles(tiny, **QUICK, sample=size) for size in (1000, 100))
    pairs = match_behaviors(everyone.model.category_shares, sampled.model.category_shares)
    assert sampled.notes[0].startswith("Fitted on 100 people")
    assert np.abs(everyone.weights.to_numpy() - sampled.weights[pairs["match"]].to_numpy()).mean() < 0.02


def test_a_stored_model_applies_to_another_period_and_to_a_city_without_times_or_areas(tiny, town, city):
    first = find_lifestyles(tiny, **QUICK)
    again = find_lifestyles(tiny, model=first.run.id)
    assert first.run.id not in [run.id for run in tiny.store.runs(tiny.name)]
    pd.testing.assert_frame_equal(again.weights, first.weights, check_names=False)

    april = find_lifestyles(tiny, model=first.run.id, period="2019-04", min_visits=20, name="april")
    later = town.visits["time"] >= pd.Timestamp("2019-05-01", tz=town.timezone)
    assert april.ledger.set_index("reason")["count"]["outside the period"] == later.sum()
    assert april.weights.corrwith(first.weights).min() > 0.9

    moved = find_lifestyles(load(city, town, town.visits[["user", "place"]], areas=False), model=first.run.id)
    assert moved.weights.loc[city.name].corrwith(first.weights.loc[tiny.name]).min() > 0.98
    assert city.nodes("Behavior").sort_values("index")["name"].tolist() == first.model.names.tolist()


def test_pooled_cities_share_behaviours_and_get_city_effects(tiny, city, town):
    load(city, town, town.visits[town.visits["user"].cat.codes < 150])
    pooled = find_lifestyles([tiny, city], **QUICK, name="pooled", outcome="pct_obesity")
    assert set(pooled.city_weights["city"]) == set(pooled.ledger["city"]) == {tiny.name, city.name}
    own = city.read("User", "lifestyle_pooled")
    np.testing.assert_allclose(own, tiny.read("User", "lifestyle_pooled").loc[own.index], atol=1e-6)
    assert any(term.startswith("city ") for term in pooled.regressions["exploration"]["both"].params.index)
    assert any("pct_obesity" in note and "not estimable" in note for note in pooled.notes)


def test_ranks_and_lda_come_on_request(tiny):
    result = find_lifestyles(tiny, **QUICK, max_rank=6, holdouts=5, lda=True)
    assert result.ranks["rank"].tolist() == [2, 3, 4, 5, 6]
    assert any("suggests k = 4" in note for note in result.notes)
    assert result.lda["cosine"].mean() > 0.9
    assert "ranks" in repr(result)


def test_a_city_without_times_or_incomes_gets_the_rest(city, town):
    result = find_lifestyles(load(city, town, town.visits[["user", "place"]], areas=False), **QUICK)
    assert match_behaviors(result.model.category_shares, town.behaviors)["cosine"].min() > 0.85
    assert "morning" not in result.behaviors
    assert result.measures["measure"].tolist() == ["lifestyle_entropy", "exploration"]
    assert result.variance[["outcome", "model"]].values.tolist() == [["exploration", "weights"]]
    assert all(any(part in note for note in result.notes) for part in ("no time profile", "Integration is not"))
    with pytest.raises(MissingDataError, match="have no times"):
        find_lifestyles(city, period="2019")


def test_with_few_known_homes_people_are_regressed_on_their_weights_alone(city, town):
    load(city, town, town.visits[["user", "place"]]).load_people(town.homes.head(60).reset_index())
    result = find_lifestyles(city, **QUICK)
    exploration = result.variance.query("outcome == 'exploration'")
    assert exploration[["model", "rows"]].values.tolist() == [["weights", len(result.weights)]]
    assert any("exploration is not estimable" in note and "weights alone" in note for note in result.notes)


def test_a_city_without_visits_or_categories_is_told_so(city, town):
    city.load_places(town.places[["id", "latitude", "longitude"]])
    with pytest.raises(MissingDataError, match="no visits"):
        find_lifestyles(city)
    city.load_visits(town.visits.head(500))
    with pytest.raises(MissingDataError, match="has a category"):
        find_lifestyles(city)


def test_a_model_of_other_categories_is_refused(tiny, city, town):
    city.load_places(town.places.assign(category=town.places["category"].str.upper()))
    city.load_visits(town.visits.head(500))
    with pytest.raises(InputError, match="same category names"):
        find_lifestyles(city, model=find_lifestyles(tiny, **QUICK).run.id)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"min_visits": 1000}, "Nobody in .* qualifies .* 300 have fewer than 1000 visits"),
        ({"period": "1999"}, "No visit in .* counts: .* outside the period"),
        ({"period": "spring"}, "not made of dates"),
        ({"k": 12, "top_categories": 10}, "12 behaviours cannot be told apart with 10 categories"),
        ({"k": 60, "min_visits": 90}, "eligible people. Lower k"),
        ({"outcome": "pct_obesty"}, "Did you mean 'pct_obesity'"),
        ({"demographic": "densty"}, "Did you mean 'density'"),
        ({"reference": "Nothing", **QUICK}, "no behaviour 'Nothing'"),
        ({"model": "nothing"}, "no run 'nothing'"),
        ({"name": "entropy"}, "would clash"),
    ],
)
def test_a_question_without_an_answer_gets_its_cause_and_changes_nothing(tiny, store, parameters, message):
    before = [run.at for run in store.runs(tiny.name)]
    with pytest.raises((InputError, MissingDataError), match=message):
        find_lifestyles(tiny, **parameters)
    assert [run.at for run in store.runs(tiny.name)] == before
