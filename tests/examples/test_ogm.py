import pytest
from py2neo.ogm import Property, Related

from graphstore import InputError, ogm
from graphstore.schema import CITY_LABELS


@pytest.fixture
def graph(store):
    with ogm.browse(store) as repository:
        yield repository


def test_every_kind_of_node_in_a_city_has_a_model():
    assert set(CITY_LABELS) - {
        model.__primarylabel__ for model in vars(ogm).values() if isinstance(model, type(ogm.Entity))
    } == {"Load"}


@pytest.mark.parametrize(
    "name", ["Tract", "CBG", "Feature", "Category", "POI", "User", "Community", "Behavior", "Effect"]
)
def test_every_attribute_of_a_model_is_in_the_graph(graph, studied, name):
    model = getattr(ogm, name)
    some = graph.match(model).where(city=studied.city.name).limit(40).all()
    declared = {key: value for kind in model.__mro__ for key, value in vars(kind).items()}
    for key, value in declared.items():
        if isinstance(value, Property):
            assert any(getattr(each, key) is not None for each in some), key
        elif isinstance(value, Related) and (name, key) != ("Tract", "residents"):
            assert any(len(getattr(each, key)) for each in some), key


def test_a_person_is_found_by_city_and_id_with_their_results(graph, studied):
    user, community = next(iter(studied.communities.labels["metis"].items()))
    person = ogm.User.find(graph, studied.city.name, user)
    assert person["community_metis"] == community
    assert [each.number for each in person.communities if each.method == "metis"] == [community]
    assert ogm.User.find(graph, "elsewhere", user) is None


@pytest.mark.parametrize("write", ["save", "delete"])
def test_the_models_do_not_write(graph, studied, write):
    area = graph.match(ogm.Tract).where(city=studied.city.name).first()
    population, area.population = area.population, -1
    with pytest.raises(InputError, match="only read"):
        getattr(graph, write)(area)
    assert studied.city.areas("tract").loc[area.id, "population"] == population
