"""Which node properties are results, and how many people a place's results rest on."""

from typing import TYPE_CHECKING, NamedTuple

import pandas as pd

from cypher import statement
from graphstore.results.claims import read_claims

if TYPE_CHECKING:
    from graphstore.city import City


class Written(NamedTuple):
    """A node property, with the run and key that own it."""

    run: str
    key: str
    label: str
    name: str


def written_properties(city: "City") -> list[Written]:
    return sorted(
        Written(claim.run, key, *topic.split(".", 1))
        for claim in read_claims(city.store.connection, city.name)
        for key, topic in claim.written()
        if "." in topic
    )


def place_evidence(city: "City", *, homes: bool = False) -> pd.DataFrame:
    """By location: its distinct `visitors`, whether a `vendor` reports on it, and if asked those with `homes`."""
    (found,) = city.store.rows(statement("export/place_evidence"), city=city.name, homes=homes)
    table = pd.DataFrame(found["rows"], columns=["id", "visitors", "homes", "vendor"])
    return table.astype({"id": "str", "visitors": int, "homes": float, "vendor": bool}).set_index("id").sort_index()
