"""A city's links of one kind, as columns."""

import os
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
import pyarrow as pa

from cypher import statement
from graphstore.collector import paused_collector
from graphstore.export.nodes import HANDLE, read_nodes
from graphstore.links import Link

if TYPE_CHECKING:
    from graphstore.city import City

PAGE_LINKS = 60_000
SAMPLE_NODES = 200
MAX_READERS = 4


def read_links(
    city: "City", link: Link, types: Mapping[str, pa.DataType] | None = None
) -> tuple[pd.DataFrame, dict[str, pa.ChunkedArray]]:
    """`tail` and `head` as Categoricals over all nodes of their labels, and the named properties beside them."""
    city.note_read(link.topic)
    tails, heads = (read_nodes(city, label, {HANDLE: np.int64})[HANDLE] for label in (link.tail, link.head))
    table = _fetch(city, link, np.sort(tails.to_numpy()), types or {})
    tail, head = (
        pd.Index(nodes).get_indexer(table[end].to_numpy()) for end, nodes in (("tail", tails), ("head", heads))
    )
    # One type can lead to several labels, as LIVES_IN does.
    order = np.flatnonzero(head >= 0)
    order = order[np.argsort(tail[order].astype(np.int64) * len(heads) + head[order])]
    ends = {
        "tail": pd.Categorical.from_codes(tail[order], tails.index),
        "head": pd.Categorical.from_codes(head[order], heads.index),
    }
    return pd.DataFrame(ends), {name: table[name].take(order) for name in types or {}}


def read_targets(city: "City", link: Link) -> pd.Series:
    """For a link that a node has at most one of: the id at its other end, for every node."""
    ends, _ = read_links(city, link)
    return pd.Series(ends["head"].array, ends["tail"].astype("str")).astype("str").reindex(ends["tail"].cat.categories)


@paused_collector()
def _fetch(city: "City", link: Link, handles: np.ndarray, types: Mapping[str, pa.DataType]) -> pa.Table:
    schema = pa.schema({"tail": pa.int64(), "head": pa.int64(), **types})
    if not len(handles):
        return schema.empty_table()
    sample = handles[:: -(-len(handles) // SAMPLE_NODES)].tolist()
    (found,) = city.store.rows(statement("export/degree", type=link.type), tails=sample)
    size = max(1, int(PAGE_LINKS / (found["degree"] + 1)))
    text = statement("export/links", type=link.type, properties=tuple(types))

    def page(start: int) -> pa.Table:
        (columns,) = city.store.rows(text, tails=handles[start : start + size].tolist(), source=link.source)
        return pa.table(columns, schema=schema)

    with ThreadPoolExecutor(min(MAX_READERS, (os.cpu_count() or 1) + 1)) as pool:
        return pa.concat_tables(pool.map(page, range(0, len(handles), size)))
