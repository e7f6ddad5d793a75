"""The three studies on real check-ins and census tables, by command, read back with plain Cypher."""

import shlex

import pytest

COMMANDS = """
load areas block_groups.geojson.gz block_group_acs.csv --timezone America/New_York \
    --column female_ratio=share_female --column white_ratio=share_white --column black_ratio=share_black \
    --column bachelor_ratio=share_bachelor_or_higher --column poverty_ratio=share_hh_poverty \
    --column income=median_household_income
load visits checkins.csv.gz --column user=user_id --column place=venue_index \
    --column category=venue_category --column time=utc_time
load areas tract_health.csv
communities --min-residents 2
lifestyles
gaps
gaps --level tract --outcome pct_obesity
report --out {report}
"""


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return tmp_path_factory.mktemp("report") / "nyc.html"


@pytest.fixture(scope="module")
def one(shared, cli, new_city, report):
    city = new_city()
    for line in COMMANDS.format(report=report).strip().splitlines():
        done = cli(*shlex.split(line), "--city", city.name, cwd=shared / "data" / "nyc")
        assert done.returncode == 0, done.stderr
    return lambda text: city.store.query(text, city=city.name).iloc[0, 0]


@pytest.mark.parametrize(
    ("pattern", "count"),
    [
        ("(:CBG {city: $city})", 6_493),
        ("(:User {city: $city})", 1_083),
        ("(:Location {city: $city})", 5_135),
        ("(:Location {city: $city, private: true})", 440),
        ("(:POI {city: $city})", 4_254),
        ("(:User {city: $city})-[:LIVES_IN]->(:CBG)", 210),
        ("(:CBG {city: $city})-[:FLOWS_TO]->({private: true})", 0),
        ("(u:User {city: $city}) WHERE size(u.embedding_deepwalk) = 128", 1_083),
        ("(u:User {city: $city})-[:MEMBER_OF]->(c:Community) WHERE c.number = u.community_deepwalk", 1_083),
        ("(:Community {city: $city})", 18),
        ("(t:Tract {city: $city}) WHERE 0 <= t.affinity_deepwalk <= 1", 26),
        ("(u:User {city: $city}) WHERE size(u.lifestyle) = 12 AND u.lifestyle_entropy >= 0", 875),
        ("(:Behavior {city: $city})", 12),
        ("(:Run {status: 'complete'})-[:ON]->(:City {name: $city})", 4),
    ],
)
def test_the_graph_holds_the_known_counts_and_each_result(one, pattern, count):
    assert one(f"MATCH {pattern} RETURN count(*)") == count


def test_repeated_check_ins_count_once(one):
    assert one("MATCH (:User {city: $city})-[v:VISITED]->() RETURN sum(v.visits)") == 147_480


def test_each_effect_has_an_interval_around_it_and_names_its_run(one):
    found = one(
        """MATCH (e:Effect {city: $city}), (:Run {id: e.run})
           RETURN [collect(DISTINCT e.outcome), collect(DISTINCT e.low <= e.estimate <= e.high AND e.p <= e.q)]"""
    )
    assert {"pct_obesity", "visits_per_100"} <= set(found[0])
    assert found[1] == [True]


def test_the_report_is_under_ten_megabytes(one, report):
    assert 100_000 < report.stat().st_size < 10_000_000
