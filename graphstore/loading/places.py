"""`load places`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from graphstore.geography import inner_points
from graphstore.ledger import Ledger
from graphstore.loading.change import overlaid
from graphstore.loading.options import LoadOptions
from graphstore.loading.revision import Revision
from graphstore.reading.files import Source
from graphstore.reading.places import read_places

if TYPE_CHECKING:
    from graphstore.city import City


def load_places(city: "City", sources: Sequence[Source], options: LoadOptions) -> Ledger:
    revision = Revision(city, Ledger("places"), options)
    add_places(revision, read_places(sources, options, revision.ledger))
    return revision.commit()


def add_places(revision: Revision, places: pd.DataFrame) -> None:
    """Add new places, and let known ones take every value that is given. `revision.locations` then has them all."""
    if "geometry" in places and places["geometry"].notna().any():
        places = overlaid(inner_points(places["geometry"]), places)
    stored = revision.locations.astype({"private": object})
    if "private" in places:
        places = places.assign(private=places["private"].astype(object).where(places["private"]))
    # A NAICS code stands in for a category only until a name is known.
    merged = overlaid(stored.assign(category=stored["category"].mask(stored["category"] == stored["naics"])), places)
    revision.set_locations(merged.assign(category=merged["category"].fillna(merged["naics"]))[stored.columns])
