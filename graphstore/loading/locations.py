"""What follows from a location's category and point: POI or private, its Category, its block group."""

from itertools import chain
from typing import TYPE_CHECKING

import pandas as pd

from graphstore import links
from graphstore.export.tables import is_poi, read_flow_entries
from graphstore.geography import inner_points, locate_checked
from graphstore.loading.change import pairs, same_values
from graphstore.writing.steps import node_steps

if TYPE_CHECKING:
    from graphstore.loading.revision import Revision

PRIVATE_CATEGORIES = (
    "Home",
    "Home (private)",
    "Housing Development",
    "Private Households",
    "Residence",
    "Residential",
    "Residential Building",
    "Residential Building (Apartment / Condo)",
    "Apartment or Condo",
    "814110",
)
_POINT = ["latitude", "longitude"]


def write_locations(revision: "Revision", before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    """Add the steps that lead from one table of locations to the other, and return the new one complete."""
    after = after.assign(private=_private(after, revision.properties.get("private_categories", [])))
    after = after.assign(poi=is_poi(after), block_group=_block_groups(revision, before, after))
    after = _with_homes_blurred(revision, after)
    revision.nodes("Location", before, after.drop(columns=["poi", "block_group"]))
    revision.links(links.IN_CBG, pairs(before["block_group"]), pairs(after["block_group"]))
    _write_categories(revision, before[before["poi"]], after[after["poi"]])
    newly_private = after.index[after["private"]].intersection(before.index[~before["private"]])
    if len(newly_private):
        flows = read_flow_entries(revision.city, "patterns")[["tail", "head"]].drop_duplicates()
        doomed = flows[flows["head"].isin(newly_private)]
        revision.links(links.FLOWS["patterns"], doomed, doomed[:0])
        revision.ledger.count("vendor flows removed, to places that are now private", len(doomed))
    return after


def _private(locations: pd.DataFrame, further: list[str]) -> pd.Series:
    residential = [name.casefold() for name in (*PRIVATE_CATEGORIES, *further)]
    by_kind = locations[["category", "parent_category", "naics"]].apply(
        lambda kind: kind.str.casefold().isin(residential)
    )
    # A cluster of night-time stays has no category to go by, and keeps the mark that it came with.
    return by_kind.any(axis=1) | (locations["category"].isna() & locations["private"].eq(True))


def _block_groups(revision: "Revision", before: pd.DataFrame, after: pd.DataFrame) -> pd.Series:
    block_group = before["block_group"].reindex(after.index)
    moved = ~same_values(before[_POINT].reindex(after.index), after[_POINT]).all(axis=1)
    if revision.topics & {"CBG", "CBG.geometry"}:
        moved[:] = True
    if moved.any() and len(polygons := revision.polygons(revision.block_groups)):
        found = locate_checked(after[moved], polygons, "places")
        block_group = block_group.mask(moved, found)
        if len(found):
            revision.ledger.joined["places inside a block group"] = float(found.notna().mean())
    return block_group


def _with_homes_blurred(revision: "Revision", locations: pd.DataFrame) -> pd.DataFrame:
    """A home found in pings keeps its block group, and gives up its own point once that is known."""
    homes = locations.index[locations["private"] & locations["category"].isna()]
    if not len(homes) or revision.block_groups["geometry"].isna().all():
        return locations
    points = inner_points(revision.block_groups["geometry"]).reindex(locations["block_group"][homes])
    blurred = locations.copy()
    blurred.loc[homes, _POINT] = points.to_numpy()
    return blurred


def _write_categories(revision: "Revision", before: pd.DataFrame, after: pd.DataFrame) -> None:
    city = revision.city.name
    promoted = after.index.difference(before.index)
    demoted = before.index.difference(after.index)
    if len(promoted) or len(demoted):
        steps = node_steps(city, "Location", "promote", promoted), node_steps(city, "Location", "demote", demoted)
        revision.add(chain(*steps), "POI")
    revision.nodes("Category", _categories(before), _categories(after))
    revision.links(links.IN_CATEGORY, pairs(before["category"]), pairs(after["category"]))
    revision.links(links.PART_OF, _parents(before), _parents(after))


def _categories(pois: pd.DataFrame) -> pd.DataFrame:
    names = pd.Index(pd.concat([pois["category"], pois["parent_category"]]).dropna().unique(), dtype="str")
    return pd.DataFrame({"name": names}, names)


def _parents(pois: pd.DataFrame) -> pd.DataFrame:
    found = pairs(pois.set_index("category")["parent_category"]).drop_duplicates()
    return found[found["tail"] != found["head"]]
