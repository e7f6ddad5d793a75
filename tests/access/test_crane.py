import numpy as np
import pandas as pd
import pytest

from analytics import train_crane
from graphstore.errors import InputError, MissingDataError

QUICK = {"source": "patterns", "walks": 1_000, "dimensions": 8, "max_steps": 5, "evaluate": "none"}


def test_embeddings_are_written_on_all_four_kinds_of_node_and_tables_on_the_run(town, store):
    city, found = town.city, train_crane(town.city, source="patterns", walks=30_000)
    model = found.model
    for label, vectors in (("POI", model.pois), ("CBG", model.areas)):
        pd.testing.assert_frame_equal(city.read(label, "embedding_crane"), vectors, check_names=False)
    dots = store.query(
        """MATCH (c:Category {city: $city}), (f:Feature {city: $city})
        WHERE c.embedding_crane IS NOT NULL AND f.embedding_crane IS NOT NULL
        RETURN c.name AS category, f.name AS feature, f.level AS level,
          reduce(dot = 0.0, k IN range(0, 63) | dot + c.embedding_crane[k] * f.embedding_crane[k]) AS dot""",
        city=city.name,
    )
    tables = store.run(found.run.id).tables
    both = dots.merge(tables["level_proximity"])
    assert len(both) == len(dots) == 4 * 25
    np.testing.assert_allclose(both["dot"], both["proximity"], atol=1e-5)
    assert set(tables) == {"training", "level_proximity", "convergence", "proximity", "projection", "top_places"}
    assert tables["proximity"].query("significant")["agrees"].mean() > 0.8
    assert tables["top_places"]["poi"].isin(town.truth.places["id"]).all()


def test_an_embedded_level_holds_the_block_groups_that_the_graph_links_to_it(village, store):
    levels = train_crane(village.city, **QUICK).model.network.levels["income"]
    linked = store.query(
        "MATCH (a:CBG {city: $city})-[:HAS_FEATURE]->(f {name: 'income'}) RETURN a.id AS id, f.level AS level",
        city=village.city.name,
    )
    assert linked.set_index("id")["level"].to_dict() == levels.to_dict()


def test_the_cypher_sampler_gives_the_same_embeddings(village):
    memory, cypher = (train_crane(village.city, **QUICK, sampler=name).model for name in ("memory", "cypher"))
    pd.testing.assert_frame_equal(cypher.pois, memory.pois)


def test_own_categories_and_treatments_get_nodes_that_the_next_run_takes_away(village):
    city = village.city
    category = village.truth.places["category"].mode()[0]
    train_crane(city, **QUICK, category=["Mine=61,71", category], treatment=["population", "income"])
    assert set(city.read("Category", "embedding_crane").index) == {"crane:Mine", category}
    assert len(city.read("Feature", "embedding_crane")) == 10 and len(city.nodes("Feature", "crane")) == 5
    found = train_crane(city, **QUICK, category="Sports")
    assert city.read("Category", "embedding_crane").index.tolist() == ["crane:Sports"]
    assert city.read("POI", "embedding_crane").index.equals(found.model.pois.index)
    assert city.nodes("Feature", "crane").empty


def test_one_category_and_one_treatment_pass_through_every_evaluation_and_transfer(town, village):
    evaluations = ["convergence", "proximity", "projection", "top_places", "prediction"]
    asked = QUICK | {"evaluate": evaluations, "splits": 1, "category": "Health", "treatment": "income"}
    found = train_crane(village.city, **asked, transfer_from=town.city.name)
    assert all(len(found.tables[name]) for name in evaluations)
    assert found.transfer["source"].tolist() == [town.city.name] * 5
    assert found.transfer["explained_variance"].between(-1, 1).all()


def test_top_places_from_individuals_say_how_many_people_they_rest_on(town):
    found = train_crane(town.city, **QUICK | {"source": "visits", "evaluate": "top_places", "name": "people"})
    visitors = town.truth.visits.groupby("place")["user"].nunique()
    assert found.top_places["people"].between(0, found.top_places["poi"].map(visitors)).all()


@pytest.mark.parametrize(
    ("asked", "message"),
    [
        ({"transfer_from": "nowhere"}, "no city 'nowhere'"),
        ({"evaluate": "proximty"}, "proximity"),
        ({"category": "Farms=11"}, "No visited POI"),
        ({"treatment": "pct_obesity"}, "Only its tracts"),
        ({"source": "visits"}, "CRANE needs|no flows|No visited"),
        ({"walks": 10**9}, "walks"),
    ],
)
def test_a_bad_question_names_its_cause_and_changes_nothing(village, asked, message):
    before = village.city.properties()
    with pytest.raises((InputError, MissingDataError), match=message):
        train_crane(village.city, **QUICK | asked)
    assert village.city.properties() == before
