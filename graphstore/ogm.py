"""Object models for browsing the graph with py2neo, which the `ogm` extra installs."""

import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from typing import Any, NoReturn, Self

from py2neo.ogm import Model, Property, RelatedFrom, RelatedTo, Repository

from graphstore.errors import InputError
from graphstore.store import Store


@contextmanager
def browse(store: Store) -> Iterator[Repository]:
    """A py2neo repository on the store's server and database."""
    connection = store.connection
    # py2neo has no neo4j:// scheme; it reaches the same server by bolt://.
    repository = Repository(re.sub("^neo4j", "bolt", connection.uri), connection.database, auth=connection.auth)
    with closing(repository.graph.service.connector):
        yield repository


class Entity(Model):
    """Any property, such as a result, reads as `entity[name]`."""

    city = Property()
    id = Property()

    @classmethod
    def find(cls, repository: Repository, city: str, id: str) -> Self | None:
        """An id is unique only within its city, and py2neo's `get` cannot take a key of two parts."""
        return cls.match(repository).where(city=city, id=id).first()

    def __repr__(self) -> str:
        return f"{type(self).__name__}(city={self.city!r}, id={self.id!r})"

    def __getitem__(self, name: str) -> Any:
        return self.__node__[name]

    def _refuse(self, *_: object) -> NoReturn:
        raise InputError(
            "The object models only read: a write would pass by the city's lock. Use City.write or a load."
        )

    __db_push__ = __db_merge__ = __db_delete__ = _refuse


class Area(Entity):
    """A block group or a tract: a home may be either."""

    population = Property()
    residents = RelatedFrom("User", "LIVES_IN")


class Tract(Area):
    block_groups = RelatedFrom("CBG", "IN_TRACT")


class CBG(Area):
    tract = RelatedTo(Tract, "IN_TRACT")
    features = RelatedTo("Feature", "HAS_FEATURE")
    destinations = RelatedTo("POI", "FLOWS_TO")


class Feature(Entity):
    name = Property()
    level = Property()
    block_groups = RelatedFrom(CBG, "HAS_FEATURE")


class Category(Entity):
    name = Property()
    parent = RelatedTo("Category", "PART_OF")
    places = RelatedFrom("POI", "IN_CATEGORY")


class Location(Entity):
    name = Property()
    private = Property()
    block_group = RelatedTo(CBG, "IN_CBG")
    visitors = RelatedFrom("User", "VISITED")


class POI(Location):
    naics = Property()
    category = RelatedTo(Category, "IN_CATEGORY")
    origins = RelatedFrom(CBG, "FLOWS_TO")


class User(Entity):
    home = RelatedTo(Area, "LIVES_IN")
    visited = RelatedTo(Location, "VISITED")
    communities = RelatedTo("Community", "MEMBER_OF")


class Community(Entity):
    method = Property()
    number = Property()
    size = Property()
    members = RelatedFrom(User, "MEMBER_OF")


class Behavior(Entity):
    name = Property()
    mean_weight = Property()
    categories = Property()


class Effect(Entity):
    feature = Property()
    outcome = Property()
    estimate = Property()
    low = Property()
    high = Property()
