import pytest

from graphstore import InputError, MissingDataError
from tests.graphs import EAST, WEST, load_town, town_areas, town_visits


@pytest.fixture(scope="module")
def town(new_city):
    return load_town(new_city())


def test_the_colocation_matrix_counts_the_visits(town):
    network = town.to_scipy("colocation")
    counts = town_visits().groupby(["user", "place"]).size().unstack(fill_value=0)
    assert (network.matrix.toarray() == counts.reindex(index=network.rows, columns=network.columns, fill_value=0)).all(
        axis=None
    )


def edges(data, kind):
    tails, heads = data[kind[0]].ids, data[kind[2]].ids
    pairs = zip(data[kind].edge_index.T.tolist(), data[kind].edge_weight.tolist(), strict=True)
    return {(tails[tail], heads[head]): weight for (tail, head), weight in pairs}


def test_both_networks_are_valid_heterodata_whose_rows_map_back_to_ids(town):
    colocation, access = town.to_pyg("colocation"), town.to_pyg("access")
    for data in (colocation, access):
        assert data.validate()
        assert data.is_undirected()
        assert all(nodes.x.isfinite().all() and len(nodes.x) == len(nodes.ids) for nodes in data.node_stores)
    assert (
        edges(colocation, ("User", "VISITED", "Location")) == town_visits().groupby(["user", "place"]).size().to_dict()
    )
    assert edges(access, ("CBG", "FLOWS_TO", "POI")) == {(WEST, "cafe"): 2, (WEST, "gym"): 1, (EAST, "cafe"): 1}
    assert ("gym", "Gym") in edges(access, ("POI", "IN_CATEGORY", "Category"))
    assert (EAST, "white_ratio:2") in edges(access, ("CBG", "HAS_FEATURE", "Feature"))


def test_an_export_names_what_is_missing(town, city):
    city.load_areas(town_areas())
    with pytest.raises(MissingDataError, match="has no flows"):
        city.to_scipy("access")
    with pytest.raises(InputError, match="Its periods are 2020-03, 2020-04"):
        town.flows(period="2019")
    with pytest.raises(InputError, match="Did you mean 'colocation'"):
        town.to_scipy("co-location")
