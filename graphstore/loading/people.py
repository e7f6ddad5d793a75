"""`load people`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from graphstore.errors import MissingDataError
from graphstore.geography import locate_checked
from graphstore.ledger import Ledger
from graphstore.loading.change import overlaid, refuse_conflicts
from graphstore.loading.options import LoadOptions
from graphstore.loading.revision import Revision
from graphstore.reading.files import Source
from graphstore.reading.geoids import check_join
from graphstore.reading.people import read_people

if TYPE_CHECKING:
    from graphstore.city import City


def load_people(city: "City", sources: Sequence[Source], options: LoadOptions) -> Ledger:
    revision = Revision(city, Ledger("people"), options)
    areas = revision.block_groups.index, revision.tracts.index
    people = read_people(sources, options, revision.ledger, *areas)
    homes = people["home"].astype("str")
    if len(named := homes.dropna()) and any(map(len, areas)):
        _check_join(revision, "given homes", named.isin(areas[0].append(areas[1])))
    if len(points := people.loc[homes.isna(), ["latitude", "longitude"]].dropna()):
        homes = homes.fillna(_located(revision, points))
    given = homes.to_frame("given_home")
    if not options.replace:
        refuse_conflicts(revision.people, given, "the person")
    revision.set_people(overlaid(revision.people, given))
    return revision.commit()


def _located(revision: Revision, points: pd.DataFrame) -> pd.Series:
    for areas in (revision.block_groups, revision.tracts):
        if len(polygons := revision.polygons(areas)):
            found = locate_checked(points, polygons, "homes")
            _check_join(revision, "home points", found.notna())
            return found
    raise MissingDataError(
        "A home is stored as the area that holds it, so load areas with polygons before these people."
    )


def _check_join(revision: Revision, what: str, joined: pd.Series) -> None:
    check_join(joined.sum(), len(joined), f"the {what}")
    revision.ledger.joined[f"{what} in a loaded area"] = float(joined.mean())
