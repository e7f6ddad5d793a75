"""`load patterns`. Flows are compared with the graph and written a batch of places at a time."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from cypher import statement
from graphstore import links
from graphstore.arrays import among
from graphstore.errors import InputError, MissingDataError
from graphstore.export.nodes import read_nodes
from graphstore.ledger import Ledger
from graphstore.loading.options import LoadOptions
from graphstore.loading.places import add_places
from graphstore.loading.revision import Revision
from graphstore.loading.rollup import pack_flows
from graphstore.reading.files import Source
from graphstore.reading.pattern_checks import MIXED_SCALES
from graphstore.reading.patterns import BATCH_FLOWS, Patterns, read_patterns
from graphstore.reading.periods import check_disjoint
from graphstore.writing.clearing import delete_steps
from graphstore.writing.journal import Step, step_rows
from graphstore.writing.links import link_steps, pair_keys

if TYPE_CHECKING:
    from graphstore.city import City

_LINK = links.FLOWS["patterns"]
_STORED = pa.schema(
    {
        "handle": pa.int64(),
        "tail": pa.string(),
        "head": pa.int64(),
        "periods": pa.list_(pa.string()),
        "period_visits": pa.list_(pa.float64()),
    }
)


def load_patterns(city: "City", sources: Sequence[Source], options: LoadOptions) -> Ledger:
    revision = Revision(city, Ledger("patterns"), options)
    block_groups = read_nodes(city, "CBG").index
    if not len(block_groups):
        raise MissingDataError(f"Patterns lead from block groups, and {city.name} has none. Run `load areas` first.")
    with read_patterns(sources, options, revision.ledger, block_groups) as patterns:
        known = revision.properties.get("vendor_periods", [])
        periods = pd.Index(sorted({*known, *patterns.periods}), dtype="str")
        check_disjoint(periods)
        if revision.properties.get("prescaled", patterns.prescaled) != patterns.prescaled:
            raise InputError(MIXED_SCALES)
        revision.properties |= {"vendor_periods": periods.tolist(), "prescaled": patterns.prescaled}
        _add_places(revision, patterns.places)
        revision.add(_flow_steps(revision, patterns, periods, bool(known), options.replace))
        return revision.commit()


def _add_places(revision: Revision, places: pd.DataFrame) -> None:
    if len(revision.locations):
        revision.ledger.joined["places that were in the graph"] = float(
            among(places.index, revision.locations.index).mean()
        )
    add_places(revision, places)
    uncategorised = revision.locations["category"][places.index].isna().sum()
    revision.ledger.count("places without a category, which `load places` can give them", uncategorised)


def _flow_steps(
    revision: Revision, patterns: Patterns, periods: pd.Index, has_flows: bool, replace: bool
) -> Iterator[Step]:
    private = revision.locations["private"][patterns.places.index].to_numpy(bool)
    # A batch also holds what the graph has for its places, which grows with the periods that are loaded.
    for given in patterns.flows(max(1, BATCH_FLOWS * len(patterns.periods) // len(periods))):
        given = _by_link(given, periods)
        public = ~private[given["head"].cat.codes]
        revision.ledger.count("flows to private places, left out", (~public).sum())
        given = given[public]
        stored = _stored(revision.city, given) if has_flows else given[:0].assign(handle=0)
        for step in _difference(revision, stored, given, replace, patterns.whole_places):
            revision.topics.add(_LINK.topic)
            yield step


def _by_link(flows: pd.DataFrame, periods: pd.Index) -> pd.DataFrame:
    """The flows sorted by `tail`, `head` and `period`, the last among all the city's periods."""
    flows = flows.rename(columns={"block_group": "tail", "place": "head"})
    flows = flows.assign(period=flows["period"].cat.set_categories(periods)).sort_values("tail", kind="stable")
    if len(twice := np.flatnonzero(np.diff(_entry_keys(flows)) == 0)):
        home, place = flows.iloc[twice[0]][["tail", "head"]]
        raise InputError(f"The visits from {home} to {place!r} are given twice for one period. Keep one.")
    return flows


def _stored(city: "City", given: pd.DataFrame) -> pd.DataFrame:
    """What the graph has for the same places: the columns of `given`, and the `handle` of each entry's link."""
    places = given["head"].cat.remove_unused_categories().cat.categories
    (columns,) = city.store.rows(statement("patterns/stored"), city=city.name, places=places.tolist())
    found = pa.table(columns, schema=_STORED)
    link = np.repeat(np.arange(len(found)), pc.list_value_length(found["periods"]).to_numpy())
    return pd.DataFrame(
        {
            "tail": pd.Categorical(found["tail"].to_pandas(), dtype=given["tail"].dtype)[link],
            "head": pd.Categorical(places, dtype=given["head"].dtype)[found["head"].to_numpy()[link]],
            "period": pd.Categorical(pc.list_flatten(found["periods"]).to_pandas(), dtype=given["period"].dtype),
            "visits": pc.list_flatten(found["period_visits"]).to_numpy(),
            "handle": found["handle"].to_numpy()[link],
        }
    )


def _difference(
    revision: Revision, stored: pd.DataFrame, given: pd.DataFrame, replace: bool, whole_places: bool
) -> Iterator[Step]:
    match = pd.Index(_entry_keys(given)).get_indexer(_entry_keys(stored))
    offered = np.append(given["visits"].to_numpy(), np.nan)[match]
    covered = pd.Index(_row_keys(stored)).isin(_row_keys(given)) if whole_places else match >= 0
    outdated = covered & ~np.isclose(stored["visits"], offered, rtol=1e-12, atol=0)
    if outdated.any() and not replace:
        raise _conflict(stored.assign(offered=offered)[outdated].sort_values(["head", "period", "tail"]).iloc[0])
    fresh = given.drop(given.index[match[(match >= 0) & ~outdated]])
    revision.ledger.count("flows already in the graph", len(given) - len(fresh))
    revision.ledger.count("flows written, one per block group, place and period", len(fresh))
    handles = pd.Series(stored["handle"].to_numpy(), pair_keys(stored)).drop_duplicates()
    fresh = fresh.assign(handle=handles.reindex(pair_keys(fresh), fill_value=-1).to_numpy())
    yield from link_steps(revision.city.name, _LINK, fresh[fresh["handle"] < 0], pack_flows)
    touched = np.union1d(stored["handle"][outdated], fresh["handle"][fresh["handle"] >= 0])
    entries = pd.concat([stored[~outdated], fresh])
    entries = entries[entries["handle"].isin(touched)].sort_values(["handle", "period"])
    yield from _rewrite(revision.city.name, touched, entries)


def _entry_keys(flows: pd.DataFrame) -> np.ndarray:
    return pair_keys(flows) * len(flows["period"].cat.categories) + flows["period"].cat.codes.to_numpy()


def _row_keys(flows: pd.DataFrame) -> np.ndarray:
    return pair_keys(flows.assign(tail=flows["head"], head=flows["period"]))


def _conflict(entry: pd.Series) -> InputError:
    when = f" in {entry['period']}" * bool(entry["period"])
    return InputError(
        f"The graph has {entry['visits']:g} visits from {entry['tail']} to {entry['head']!r}{when}, not "
        f"{np.nan_to_num(entry['offered']):g}. Load with --replace to overwrite what differs; nothing was changed."
    )


def _rewrite(city: str, handles: np.ndarray, entries: pd.DataFrame) -> Iterator[Step]:
    """Give each link its entries, which are sorted by handle, and delete the links that have none."""
    kept, starts = np.unique(entries["handle"], return_index=True)
    bounds, gone, size = np.append(starts, len(entries)), np.setdiff1d(handles, kept), step_rows()
    yield from delete_steps(city, (gone[first : first + size] for first in range(0, len(gone), size)))
    for first in range(0, len(kept), size):
        part, within = kept[first : first + size], bounds[first : first + size + 1]
        properties = pack_flows(entries.iloc[within[0] : within[-1]], within - within[0])
        yield Step(
            statement("patterns/update"), {"handles": part.tolist(), **properties}, len(part), alongside=first > 0
        )
