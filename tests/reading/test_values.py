import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstore.errors import InputError

MISSING = ["-666666666", "-999999999", "-888888888", "-666666666.0", "-", "N", "(X)", "**", "null", "", "NA"]


def column(read, cells, name="median_income", **options):
    table = pd.DataFrame({"id": [f"a{i:03}" for i in range(len(cells))], name: cells})
    return read("areas", table, **options).rows[name]


@pytest.mark.parametrize("name", ["median_income", "white_ratio", "B19013_001E", "rent"])
def test_the_census_codes_for_no_value_are_missing(read, name):
    assert column(read, ["0.5", *MISSING], name).dropna().tolist() == [0.5]
    assert column(read, [0.5, -666666666, np.nan], name).dropna().tolist() == [0.5]


@pytest.mark.parametrize("name", ["median_income", "rent"])
def test_top_and_bottom_codes_and_dressed_numbers_are_numbers(read, name):
    cells = ["250,000+", "2,500-", "$1,234.50", "1 234", "1e3"]
    assert column(read, cells, name).tolist() == [250000, 2500, 1234.5, 1234, 1000]


def test_a_share_is_the_same_in_percent_and_as_a_fraction(read):
    for cells in (["35.2", "0.5"], ["0.352", "0.005"], ["35.2%", "0.5%"]):
        assert column(read, cells, "white_ratio").tolist() == [0.352, 0.005]
    assert column(read, ["0.5%"], "white_ratio").tolist() == [0.005]


@pytest.mark.parametrize("cells", [[1.2, 0.3], [35.2, *[0.3] * 20], [350], [-0.2]])
def test_a_share_that_is_neither_gets_a_message(read, cells):
    with pytest.raises(InputError, match=r"fraction"):
        column(read, cells, "white_ratio")


@pytest.mark.parametrize("name", ["population", "rent"])
def test_a_word_among_numbers_is_refused_with_its_row(read, name):
    with pytest.raises(InputError, match=f"row 3: 'many' in column '{name}' is not a number"):
        column(read, ["1", "2", "many"], name)


def test_a_number_that_reads_in_two_ways_needs_the_decimal_mark(read, write):
    path = write("id;population\na;1.234\n")
    with pytest.raises(InputError, match="--decimal"):
        read("areas", path)
    assert read("areas", path, decimal=",").rows["population"].tolist() == [1234]
    assert read("areas", write("id;population;rent\na;1.234;0,5\n")).rows["population"].tolist() == [1234]


@pytest.mark.parametrize("kind", ["areas", "places", "people", "visits", "patterns"])
@pytest.mark.parametrize("point", [(-118.24, 34.05), (-74.0, 40.7), (4_507_000, 583_000)])
def test_swapped_coordinates_and_metres_get_a_message(read, kind, point):
    row = {"id": "a", "user": "ann", "place": "a", "cbg": "060371234001", "visits": 1}
    with pytest.raises(InputError, match=r"not metres.*swapped"):
        read(kind, pd.DataFrame([row | dict(zip(["latitude", "longitude"], point, strict=True))]))


def test_a_place_at_zero_zero_has_no_point(read):
    assert read("places", pd.DataFrame({"id": ["a"], "lat": 0, "lon": 0})).rows["latitude"].isna().all()


@pytest.mark.parametrize("name", ["=1+1", "<script>", "a`}) DETACH DELETE n //"])
def test_a_name_stays_the_text_that_it_is(read, write, name):
    assert read("places", write(f"id,name\n1,{name}\n")).rows["name"].tolist() == [name]


@given(st.text("0123456789.,+-eE%$ N(X)*_inf", max_size=12))
def test_any_census_value_is_a_finite_number_or_missing_or_refused(read, cell):
    try:
        [value] = column(read, [cell])
    except InputError:
        return
    assert np.isnan(value) or (0 <= value < np.inf and any(map(str.isdigit, cell)))


@given(st.lists(st.integers(0, 10**11), min_size=1, max_size=8), st.sampled_from([",.", ".,", " ,"]))
def test_numbers_come_back_from_every_way_of_grouping_them(read, tmp_path_factory, cents, marks):
    cells = [f"{amount / 100:,.2f}".translate(str.maketrans(",.", marks)) for amount in cents]
    path = tmp_path_factory.mktemp("numbers") / "a.csv"
    path.write_text("id;income\n" + "".join(f"a{i};{cell}\n" for i, cell in enumerate(cells)))
    assert read("areas", path).rows["income"].tolist() == [amount / 100 for amount in cents]
