"""Frames of nodes and links as steps of a write."""

from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cypher import statement
from graphstore.arrays import IntArray
from graphstore.connection import Connection
from graphstore.links import Link
from graphstore.writing.journal import Step, step_rows

VALUES_PER_ROW = 128
"""This many entries of a list weigh about as much in a transaction as one node or link."""

Packer = Callable[[pd.DataFrame, IntArray], Mapping[str, list[Any]]]
"""From some rows, and the bounds of each link among them, to one list per property with one entry per link."""


def node_steps(
    city: str, label: str, action: str, ids: pd.Index, values: Any = None, name: str | None = None
) -> Iterator[Step]:
    """Do one action of `write/nodes` to each id. `values` is a frame of properties, or an array for `name`."""
    weight = 1 + (values.shape[1] // VALUES_PER_ROW if np.ndim(values) == 2 else 0)
    size = max(1, step_rows() // weight // 2)
    for start in range(0, len(ids), size):
        part = slice(start, start + size)
        parameters = {"city": city, "ids": ids[part].tolist(), "name": name, "values": _plain(values, part)}
        rows = len(parameters["ids"])
        if isinstance(values, pd.DataFrame) and not len(values.columns):
            parameters["values"] = [{}] * rows
        yield Step(statement("write/nodes", label=label, action=action), parameters, rows * weight)


def _plain(values: Any, part: slice) -> list[Any]:
    if values is None:
        return []
    if isinstance(values, pd.DataFrame):
        return pa.Table.from_pandas(values.iloc[part], preserve_index=False).to_pylist()
    return values[part].tolist()


def link_steps(city: str, link: Link, rows: pd.DataFrame, pack: Packer | None = None) -> Iterator[Step]:
    """Create a link for each run of rows with the same `tail` and `head` (Categoricals, sorted by both).

    Without `pack`, a link is one row and the other columns are its properties.
    """
    for part, bounds, ends in _batches(rows):
        if pack:
            properties = dict(pack(part, bounds))
        else:
            properties = {name: part[name].tolist() for name in part.columns.drop(["tail", "head"])}
        if link.source:
            properties["source"] = [link.source] * (len(bounds) - 1)
        text = statement("write/link", tail=link.tail, type=link.type, head=link.head, properties=tuple(properties))
        yield Step(text, {"city": city, **ends, **properties}, len(bounds) + len(part) // VALUES_PER_ROW)


def unlink_steps(city: str, link: Link, rows: pd.DataFrame) -> Iterator[Step]:
    """Delete the links between the rows' `tail` and `head` (Categoricals, sorted by both)."""
    text = statement("write/unlink", tail=link.tail, type=link.type, head=link.head)
    for _, bounds, ends in _batches(rows):
        yield Step(text, {"city": city, "source": link.source, **ends}, len(bounds))


def split(values: pd.Series, bounds: IntArray) -> list[list[Any]]:
    """One list per link, for a packer."""
    flat = values.tolist()
    return [flat[start:end] for start, end in pairwise(bounds.tolist())]


def pair_keys(rows: pd.DataFrame) -> IntArray:
    """One number per (tail, head), in their order."""
    heads = len(rows["head"].cat.categories)
    return rows["tail"].cat.codes.to_numpy(np.int64) * heads + rows["head"].cat.codes.to_numpy()


def _bounds(keys: IntArray) -> IntArray:
    return np.flatnonzero(np.diff(keys, prepend=-1, append=-1)) if len(keys) else np.zeros(1, dtype=np.int64)


def _batches(rows: pd.DataFrame) -> Iterator[tuple[pd.DataFrame, IntArray, dict[str, list[Any]]]]:
    every = _bounds(pair_keys(rows))
    weight = np.arange(len(every) - 1) + every[:-1] // 8
    for first, last in pairwise(_bounds(weight // step_rows())):
        part, bounds = rows.iloc[every[first] : every[last]], every[first : last + 1] - every[first]
        tail, head = (part[end].cat.codes.to_numpy()[bounds[:-1]] for end in ("tail", "head"))
        heads, position = np.unique(head, return_inverse=True)
        by_tail = _bounds(tail)
        yield (
            part,
            bounds,
            {
                "tails": rows["tail"].cat.categories[tail[by_tail[:-1]]].tolist(),
                "bounds": by_tail.tolist(),
                "heads": rows["head"].cat.categories[heads].tolist(),
                "head": position.tolist(),
            },
        )


def clear_steps(
    connection: Connection, city: str, label: str, analysis: str | None = None, key: str | None = None
) -> Iterator[Step]:
    """Delete a city's nodes of one label with their links; with `analysis`, only that analysis' nodes of `key`."""
    which = {"city": city, "analysis": analysis, "key": key}
    (extent,) = connection.rows(statement("write/extent", label=label), **which)
    for part in ("links", "nodes"):
        if extent[part]:
            text = statement("write/clear", label=label, part=part)
            yield Step(text, which | {"slice": step_rows()}, extent[part], repeat=True)


def city_step(city: str, properties: Mapping[str, Any]) -> Step:
    """Set properties of the City, and a new revision, by which readers notice a write."""
    return Step(statement("write/city"), {"city": city, "properties": dict(properties)})
