"""`load panel`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from graphstore.errors import InputError, MissingDataError
from graphstore.export.nodes import read_nodes
from graphstore.ledger import Ledger
from graphstore.loading.options import LoadOptions
from graphstore.loading.revision import Revision
from graphstore.reading.files import Source
from graphstore.reading.panel import read_panel

if TYPE_CHECKING:
    from graphstore.city import City

_PROPERTIES = ["panel_periods", "panel_devices"]


def load_panel(city: "City", sources: Sequence[Source], options: LoadOptions) -> Ledger:
    revision = Revision(city, Ledger("panel"), options)
    before = read_nodes(city, "CBG", dict.fromkeys(_PROPERTIES, object))
    if not len(before):
        raise MissingDataError(f"A panel belongs to block groups, and {city.name} has none. Run `load areas` first.")
    given = read_panel(sources, options, revision.ledger, before.index)
    stored = before.dropna().explode(_PROPERTIES).set_index("panel_periods", append=True)["panel_devices"].astype(float)
    stored = stored.rename_axis(given.index.names)
    if not options.replace:
        _refuse_conflicts(stored, given)
    merged = given.combine_first(stored).sort_index().reset_index("period").set_axis(_PROPERTIES, axis=1)
    revision.nodes("CBG", before, merged.groupby("id").agg(list).reindex(before.index))
    if revision.properties.get("prescaled"):
        revision.ledger.note("The city's patterns are scaled to the population already, so the panel is not applied.")
    return revision.commit()


def _refuse_conflicts(stored: pd.Series, given: pd.Series) -> None:
    old = stored.reindex(given.index)
    if len(differing := given.index[old.notna() & (old != given)]):
        area, period = first = differing[0]
        raise InputError(
            f"The graph has {old[first]:g} devices in {area}{f' for {period}' * bool(period)}, not {given[first]:g} "
            f"({len(differing):,} such values in all). Load with --replace to overwrite them; nothing was changed."
        )
