import numpy as np
import pandas as pd
import pytest

from analytics import find_gaps, find_lifestyles
from analytics.access.parameters import COVARIATES
from graphstore.errors import InputError, MissingDataError

PERIODS = {"before": "2019-04..2019-06", "after": "2020-04..2020-06"}


def near(found, planted):
    return (abs(found["estimate"] - planted) < 3 * found["standard_error"] + 0.1 * abs(planted)).all()


def test_vendor_files_give_the_planted_gaps_in_all_visits_and_in_a_category(town):
    found = find_gaps(town.city, source="patterns", outcome=["visits_per_100", "visits_per_100:Health"], name="all")
    planted = town.truth.gaps.set_index(["category", "feature"])
    for outcome, category in (("visits_per_100:Health", "Health"), ("visits_per_100", "All")):
        effects = found.effects.set_index(["outcome", "feature"]).loc[outcome].join(planted.loc[category])
        assert len(effects) == 5 and near(effects, effects["effect"])
    hidden = effects.set_index("kind").loc["reversed"]
    assert hidden["reverses"] and hidden["high"] < 0


def test_two_periods_give_the_planted_reduction_and_everything_is_in_the_graph(town, store):
    city, found = town.city, find_gaps(town.city, source="patterns", period=PERIODS, pairs=True)
    reduction = found.effects.query("outcome == 'visit_reduction'").set_index("feature")
    assert near(reduction, town.truth.gaps.groupby("feature")["reduction_effect"].first()[reduction.index])

    nodes = city.nodes("Effect").query("run == @found.run.id").merge(found.effects, on=["outcome", "feature"])
    assert len(nodes) == 6 * 5
    for name in ("estimate", "low", "high", "p", "q"):
        np.testing.assert_allclose(nodes[f"{name}_x"], nodes[f"{name}_y"])
    tables = store.run(found.run.id).tables
    sports = tables["description"].set_index("measure").loc["share:Sports"]
    shares = city.read("CBG", sports["property"])
    pairs = tables["pairs"].query("outcome == 'share:Sports' and feature == 'income'")
    slopes = (pairs["area"].map(shares) - pairs["match"].map(shares)) / (pairs["area_level"] - pairs["match_level"])
    assert sports["mean"] == pytest.approx(pairs["area"].map(shares).mean())
    assert slopes.mean() == pytest.approx(
        nodes.set_index(["outcome", "feature"])["unadjusted_x"]["share:Sports", "income"]
    )


def test_cities_side_by_side_get_what_each_gets_alone(town, village):
    asked = {"source": "patterns", "outcome": "share:Health", "name": "both"}
    alone, both = find_gaps(village.city, **asked), find_gaps([town.city, village.city], **asked)
    assert set(both.description["city"]) == {town.city.name, village.city.name}
    pd.testing.assert_frame_equal(both.effects[5:].reset_index(drop=True), alone.effects)


def test_an_outcome_known_only_by_tract_is_analysed_by_tract(town):
    found = find_gaps(town.city, outcome="pct_obesity", treatment="income", covariate=["old_ratio"])
    assert found.effects[["level", "areas"]].values.tolist() == [["tract", town.truth.tracts["pct_obesity"].count()]]
    assert any("only by tract" in note for note in found.notes)


def test_flows_of_individuals_are_per_sampled_resident_and_keep_their_number(town):
    city, found = town.city, find_gaps(town.city, source="visits", outcome="visits_per_100", name="people")
    homes, visits = city.people()["block_group"], city.visits()
    outings = visits[visits["place"].map(city.locations()["poi"]) & (visits["duration"] <= 240)]
    residents, stored = homes.value_counts().sort_index(), city.read("CBG", "outcome_visits_per_100_people")
    np.testing.assert_allclose(stored, 100 * outings["user"].map(homes).value_counts().sort_index() / residents)
    assert city.read("CBG", "outcome_visits_per_100_people_people").tolist() == residents.tolist()
    assert (found.effects["people"] >= found.effects["areas"]).all()


def test_a_behaviours_mean_weight_is_an_outcome_by_name_or_index(town):
    city = town.city
    find_lifestyles(city, k=4, restarts=1, name="four")
    name = city.nodes("Behavior").set_index("index")["name"][2]
    found = find_gaps(city, outcome=[f"lifestyle:{name}", "lifestyle:2"], treatment="female_ratio", lifestyles="four")
    means = city.read("User", "lifestyle_four")[2].groupby(city.people()["block_group"]).mean()
    np.testing.assert_allclose(city.read("CBG", "outcome_lifestyle_2"), means, atol=1e-6)
    assert found.effects["estimate"].count() == 2 and found.effects["estimate"].nunique() == 1
    with pytest.raises(InputError, match="no behaviour 'Nightlife'"):
        find_gaps(city, outcome="lifestyle:Nightlife", lifestyles="four")
    with pytest.raises(MissingDataError, match="give --lifestyles four"):
        find_gaps(city, outcome="lifestyle:2")


def test_an_effect_without_an_estimate_gets_a_note_and_no_node(village):
    found = find_gaps(village.city, outcome="density", treatment="income", min_overlap=1)
    assert found.effects["estimate"].isna().all() and "No overlap" in str(found)
    assert village.city.nodes("Effect", "density").empty


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"source": None}, "--source"),
        ({"outcome": "pct_obesety"}, "pct_obesity"),
        ({"outcome": "pct_obesity", "level": "block_group"}, "never copied down"),
        ({"outcome": "share:Sport"}, "share:Sports"),
        ({"outcome": "visit_reduction"}, "two periods"),
        ({"outcome": "lifestyle:0"}, "no lifestyles yet"),
        ({"period": {"then": "1990-01..1990-03"}}, "1990"),
        ({"period": {"all": "2019..2020", "after": "2020"}}, "all and after share days"),
        ({"treatment": "incme"}, "income"),
        ({"treatment": "geometry"}, "must be numbers"),
        ({"covariate": "tract"}, "must be numbers"),
        ({"outcome": "id"}, "must be numbers"),
        ({"kernel_km": -1}, "kernel_km"),
    ],
)
def test_a_bad_question_names_its_cause_and_changes_nothing(village, asked, message):
    before = village.city.properties()
    with pytest.raises((InputError, MissingDataError), match=message):
        find_gaps(village.city, **{"source": "patterns"} | asked)
    assert village.city.properties() == before


def test_a_city_without_flows_still_has_gaps_in_its_own_columns_and_names_what_it_lacks(city, village):
    city.load_areas(village.truth.areas.drop(columns="disability_ratio").assign(score=lambda t: t["income"].rank()))
    found = find_gaps(city, outcome="score")
    assert found.effects.set_index("feature").loc["income", "low"] > 0
    assert any("lack disability_ratio" in note for note in found.notes)
    with pytest.raises(MissingDataError, match="has no flows"):
        find_gaps(city)
    city.write("CBG", "huge", village.truth.areas["id"], village.truth.areas["income"] * 1e200)
    with pytest.raises(InputError, match=r"up to 1e\+30.*huge"):
        find_gaps(city, outcome="huge")


def test_a_vendors_top_category_holds_its_sub_categories(city, village):
    city.load_areas(village.truth.areas)
    ids, places = village.truth.areas["id"], [("Bar", "Food, Drink"), ("Cafe", "Food, Drink"), ("Gym", "Sport")]
    rows = [(area, sub, sub, top, 1 + n * (sub == "Gym")) for n, area in enumerate(ids) for sub, top in places]
    city.load_patterns(pd.DataFrame(rows, columns=["cbg", "poi", "sub_category", "top_category", "visits"]))
    found = find_gaps(city, category=["Food, Drink"], outcome="share:Food, Drink", treatment="income")
    shares = found.outcomes.set_index("area")["value"]
    np.testing.assert_allclose(shares, 2 / (3 + pd.Index(ids).get_indexer(shares.index)))


def test_a_table_that_reaches_beyond_the_polygons_changes_no_result(city, village):
    areas = village.truth.areas.assign(households=400)
    city.load_areas(areas)
    alone = find_gaps(city, outcome="density")
    table = areas[["id", "population", "households", *COVARIATES]]
    county = table.assign(id=[f"{table['id'][0][:5]}9{number:05}1" for number in table.index], income=1e6)
    ledger = city.load_areas(pd.concat([table, county, county.assign(id="06037" + county["id"].str[5:])]))
    found = find_gaps(city, outcome="density")
    assert len(city.areas()) == ledger.rows_kept == 2 * len(areas)
    pd.testing.assert_frame_equal(found.effects, alone.effects)
    pd.testing.assert_frame_equal(found.description, alone.description)
    assert found.description.set_index("measure").at["households", "mean"] == 400
