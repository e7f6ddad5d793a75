"""A city's nodes of one label, as a frame."""

from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from cypher import statement
from graphstore.collector import paused_collector
from graphstore.connection import Row
from graphstore.results.claims import keyed

if TYPE_CHECKING:
    from graphstore.city import City

PAGE_NODES = 50_000
PAGE_VECTORS = 10_000
HANDLE = "\0handle"
"""The column of Neo4j's internal ids. No property's name can hold a null character."""


def _pages(city: "City", label: str, names: list[str], page: int) -> Iterator[Row]:
    city.note_read(label, *(f"{label}.{name}" for name in names))
    text, after = statement("export/nodes", label=label), ""
    while True:
        (found,) = city.store.rows(text, city=city.name, after=after, page=page, names=names)
        yield found
        if len(found["ids"]) < page:
            return
        after = found["ids"][-1]


@paused_collector()
def read_nodes(city: "City", label: str, dtypes: Mapping[str, Any] | None = None) -> pd.DataFrame:
    """The named properties, by sorted id. `HANDLE` may be one of the names."""
    dtypes = dtypes or {}
    names = [name for name in dtypes if name != HANDLE]
    ids: list[str] = []
    columns: dict[str, list[Any]] = {name: [] for name in (*names, HANDLE)}
    for page in _pages(city, label, names, PAGE_NODES):
        ids += page["ids"]
        columns[HANDLE] += page["handles"]
        for name, values in zip(names, zip(*page["rows"], strict=True), strict=False):
            columns[name] += values
    frame = pd.DataFrame(
        {name: pd.Series(columns[name], dtype=dtype) for name, dtype in dtypes.items()}, range(len(ids))
    )
    return frame.set_axis(pd.Index(ids, dtype="str", name="id")).sort_index()


@paused_collector()
def read_property(city: "City", label: str, name: str) -> pd.Series | pd.DataFrame:
    """One property of the nodes that have it; a list of numbers gives one float32 column per entry."""
    parts = []
    for page in _pages(city, label, [name], PAGE_VECTORS):
        found = {id: value for id, (value,) in zip(page["ids"], page["rows"], strict=True) if value is not None}
        index, values = pd.Index(found, dtype="str", name="id"), list(found.values())
        if values and isinstance(values[0], list) and all(isinstance(entry, float) for entry in values[0]):
            parts.append(pd.DataFrame(np.array(values, dtype=np.float32), index))
        elif values:
            parts.append(pd.Series(values, index, name=name))
    return pd.concat(parts).sort_index() if parts else pd.Series([], index, dtype=float, name=name)


def read_result_nodes(city: "City", label: str, key: str | None) -> pd.DataFrame:
    city.note_read(label if key is None else keyed(label, key))
    rows = city.store.rows(statement("export/result_nodes", label=label), city=city.name, key=key)
    frame = pd.DataFrame([row["node"] for row in rows], columns=None if rows else ["id", "analysis", "key", "run"])
    return frame.set_index("id").sort_index().sort_index(axis=1)
