"""The cities that an analysis is given."""

from collections.abc import Iterable

from graphstore.city import City
from graphstore.errors import InputError


def one_city(given: City) -> City:
    if not isinstance(given, City):
        raise InputError('Give one city, such as store.city("nyc").')
    return given


def some_cities(given: City | Iterable[City]) -> list[City]:
    cities = list(given) if isinstance(given, Iterable) else [given]
    if not cities or not all(isinstance(city, City) for city in cities):
        raise InputError('Give at least one city, such as store.city("nyc"), or a list of cities.')
    return cities
