import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analytics.studyfile.plan import MAX_BYTES, read_plan
from graphstore import InputError

VALID = """
city = "a"
timezone = "America/New_York"

[report]
out = "a.html"

[[communities]]
k = 4

[[load]]
kind = "visits"
files = "visits.csv"
column = { user = "uid" }

[gaps]
city = ["a", "b"]
treatment = "income"
"""


@pytest.fixture(scope="module")
def plan(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "visits.csv").write_text("uid,place\n1,2\n")

    def read(text):
        (folder / "study.toml").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_plan(folder / "study.toml")

    return read


def test_loads_come_first_and_reports_last_with_paths_beside_the_file(plan):
    tasks = plan(VALID)
    assert [task.kind for task in tasks] == ["visits", "communities", "gaps", "report"]
    assert tasks[0].paths[0].is_file()
    assert [task.given for task in tasks[:3]] == [{"column": {"user": "uid"}}, {"k": 4}, {"treatment": ("income",)}]
    assert tasks[2].cities == ("a", "b")


def test_a_file_saved_on_windows_gives_the_same_plan(plan):
    assert plan("\ufeff" + VALID.replace("\n", "\r\n")) == plan(VALID)


@pytest.mark.parametrize(
    ("right", "wrong", "message"),
    [
        ("[[communities]]", "[[comunities]]", "Did you mean 'communities'"),
        ("k = 4", "walk_lenght = 4", r"\[communities\].*Did you mean 'walk_length'"),
        ("k = 4", "k = 1", "k = 1"),
        ("k = 4", 'city = ["a", "b"]', "one city"),
        ('"visits"', '"visit"', "Did you mean 'visits'"),
        ("visits.csv", "vists.csv", "no file"),
        ("user =", "usr =", "Did you mean 'user'"),
        ("New_York", "NewYork", "Did you mean 'America/New_York'"),
        ('"a.html"', '"nowhere/a.html"', "does not exist"),
        ('city = "a"', "", "needs one city"),
        ("k = 4", "k = ", "not TOML"),
        ("k = 4", "k = " + "[" * 100_000, "not TOML"),
        ("k = 4", "#" * MAX_BYTES, "at most"),
    ],
    ids=lambda text: text[:20],
)
def test_a_mistake_is_located_and_led_to_the_nearest_valid_name(plan, right, wrong, message):
    with pytest.raises(InputError, match=message):
        plan(VALID.replace(right, wrong))


VALUES = [
    "1",
    "-1",
    "1e999",
    "nan",
    "true",
    '""',
    '"x"',
    '"\\u0000"',
    '"~nobody-x"',
    "[]",
    "[[1]]",
    "{}",
    "{ a = 1 }",
    "2020-01-01",
]
KEYS = ["city", "timezone", "kind", "files", "out", "column", "k", "method", "period", "name", "load", "cls", "self"]
LINES = st.one_of(
    st.builds("{} = {}".format, st.sampled_from(KEYS), st.sampled_from(VALUES)),
    st.sampled_from(["", "[load]", "[[crane]]", "[gaps.period]", "[lifestyles]"]),
    st.text(max_size=8),
)


@settings(max_examples=400)
@given(st.dictionaries(st.integers(0, VALID.count("\n")), LINES, min_size=1, max_size=2))
def test_a_damaged_file_gives_a_plan_or_a_message(plan, damage):
    try:
        assert plan("\n".join(damage.get(number, line) for number, line in enumerate(VALID.split("\n"))))
    except InputError as error:
        assert str(error).startswith("study.toml")


def test_the_time_zone_at_the_top_binds_loads_only_so_that_cities_of_two_zones_can_be_pooled(plan):
    assert [task.timezone for task in plan(VALID)] == ["America/New_York", None, None, None]
