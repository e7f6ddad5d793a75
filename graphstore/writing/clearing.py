"""The steps that delete many nodes. Their links go first, since those of one node could outgrow a transaction."""

from collections.abc import Iterable, Iterator

import numpy as np
import pandas as pd

from cypher import statement
from graphstore.arrays import IntArray, even_ranges
from graphstore.connection import Connection, Row
from graphstore.writing.journal import Step, step_rows
from graphstore.writing.steps import node_steps
from graphstore.writing.tiles import tiles


def clear_steps(
    connection: Connection, city: str, labels: Iterable[str], analysis: str | None = None, key: str | None = None
) -> Iterator[Step]:
    """Delete a city's nodes of these labels; with `analysis`, only that analysis' nodes of `key`."""
    which = {"city": city, "analysis": analysis, "key": key}
    extents = {label: connection.rows(statement("write/extent", label=label), **which)[0] for label in labels}
    for extent in extents.values():
        if any(extent["links"]):
            tail, head, link = _incoming(connection, extent)
            yield from delete_steps(city, (link[tile] for tile in tiles(tail, head, np.ones_like(link), step_rows())))
    for label, extent in extents.items():
        yield from node_steps(city, label, "delete", pd.Index(extent["ids"]))


def delete_steps(city: str, groups: Iterable[IntArray]) -> Iterator[Step]:
    """Delete groups of links, by Neo4j's internal ids."""
    for number, handles in enumerate(groups):
        yield Step(
            statement("write/delete_links"), {"city": city, "handles": handles}, len(handles), alongside=number > 0
        )


def _incoming(connection: Connection, extent: Row) -> IntArray:
    pages = (extent["handles"][some.start : some.stop] for some in even_ranges(np.array(extent["links"]), step_rows()))
    found = (connection.rows(statement("write/incoming"), heads=heads)[0]["columns"] for heads in pages)
    return np.hstack([np.array(columns, np.int64) for columns in found])
