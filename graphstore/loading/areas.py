"""`load areas`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from graphstore import links, schema
from graphstore.errors import InputError
from graphstore.features import FEATURES, MIN_POPULATION, in_city, quantile_levels
from graphstore.ledger import Ledger
from graphstore.loading.change import overlaid, pairs, refuse_conflicts, same_values
from graphstore.loading.demography import completed, given_values, tract_outlines
from graphstore.loading.options import LoadOptions
from graphstore.loading.revision import Revision
from graphstore.reading.areas import read_areas
from graphstore.reading.files import Source
from graphstore.results.claims import read_claims

if TYPE_CHECKING:
    from graphstore.city import City

_SHAPE = ["tract", "latitude", "longitude", "geometry"]


def load_areas(city: "City", sources: Sequence[Source], options: LoadOptions) -> Ledger:
    revision = Revision(city, Ledger("areas"), options)
    old_groups, old_tracts = revision.block_groups, revision.tracts
    known = {name for areas in (old_groups, old_tracts) for name in given_values(areas).dropna(axis=1, how="all")}
    read = read_areas(sources, options, revision.ledger, old_groups.index, old_tracts.index, known)
    groups = _merged(city, "CBG", old_groups, read.block_groups, options.replace)
    tracts = _merged(city, "Tract", old_tracts, read.tracts, options.replace)
    layout = ["tract", "geometry"]
    same_layout = groups.index.equals(old_groups.index) and same_values(old_groups, groups[layout]).all(axis=None)
    outlines = old_tracts["geometry"] if same_layout else tract_outlines(groups)
    groups, tracts = completed(groups, tracts, outlines, revision.ledger)
    revision.block_groups = _write(revision, "CBG", old_groups, groups)
    revision.tracts = _write(revision, "Tract", old_tracts, tracts)
    revision.links(links.IN_TRACT, pairs(old_groups["tract"]), pairs(revision.block_groups["tract"]))
    before, after = _levels(old_groups), _levels(revision.block_groups)
    revision.nodes("Feature", _feature_nodes(before), _feature_nodes(after))
    revision.links(links.HAS_FEATURE, before, after)
    return revision.commit()


def _merged(city: "City", label: str, stored: pd.DataFrame, given: pd.DataFrame, replace: bool) -> pd.DataFrame:
    results = {topic for claim in read_claims(city.store.connection, city.name) for topic in claim.properties}
    for name in given.columns.difference(_SHAPE):
        if "\0" in name:
            # Neo4j would refuse it only as it is written, when a journalled load can no longer be undone.
            raise InputError(f"The column {name!r} has a null character in its name. Rename it.")
        if name in schema.OWN_PROPERTIES or name.startswith(schema.RESULT_PREFIXES) or f"{label}.{name}" in results:
            raise InputError(f"The column {name!r} has the name of one of urbangraph's own properties. Rename it.")
    known = given_values(stored)
    if not replace:
        refuse_conflicts(known, given, "the area")
    return overlaid(known, given)


def _write(revision: Revision, label: str, before: pd.DataFrame, after: pd.DataFrame) -> pd.DataFrame:
    after = after.reindex(columns=after.columns.union(before.columns))
    after = after.astype({name: before[name].dtype for name in before.columns.intersection(_SHAPE)})
    revision.nodes(label, before, after)
    numeric = after.drop(columns=[*_SHAPE, "derived"], errors="ignore").dropna(axis=1, how="all")
    revision.properties[schema.columns_property(label)] = sorted(numeric.columns)
    return after


def _levels(block_groups: pd.DataFrame) -> pd.DataFrame:
    """A link from each block group to its level of each feature."""
    too_small = block_groups["population"] < MIN_POPULATION
    peopled = block_groups[in_city(block_groups["latitude"].to_numpy(float)) & ~too_small].filter(FEATURES)
    found = [pairs(pd.Series([], dtype="str"))]
    for name, values in peopled.items():
        level = pd.Series(quantile_levels(values.to_numpy(float)), values.index)
        found.append(pairs(f"{name}:" + level[level > 0].astype("str")))
    return pd.concat(found)


def _feature_nodes(levels: pd.DataFrame) -> pd.DataFrame:
    ids = pd.Index(levels["head"].unique(), dtype="str")
    return pd.DataFrame({"name": ids.str[:-2], "level": ids.str[-1].astype(int)}, ids)
