"""Frames of links as steps of a write.

A frame has `tail` and `head` as Categoricals, and is sorted by both. A link is a run of rows with the same two.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from cypher import statement
from graphstore.arrays import IntArray, bounds_of, stretches
from graphstore.links import Link
from graphstore.writing.journal import VALUES_PER_ROW, Step, step_rows
from graphstore.writing.tiles import slices, tiles

ROWS_PER_LINK = 8
"""So many further entries in a link's lists take about as long to write as another link."""

Packer = Callable[[pd.DataFrame, IntArray], Mapping[str, list[Any]]]
"""From some rows, and the bounds of each link among them, to one list per property with one entry per link."""


class _Batch(NamedTuple):
    rows: pd.DataFrame
    bounds: IntArray
    """Of each link among the rows."""
    tails: list[str]
    by_tail: IntArray
    """The bounds of each tail among the links."""
    heads: pd.Categorical
    """One for each link."""

    def properties(self, link: Link, pack: Packer | None) -> dict[str, list[Any]]:
        """Without `pack`, a link is one row and the other columns are its properties."""
        packed = pack(self.rows, self.bounds) if pack else self.rows.drop(columns=["tail", "head"]).to_dict("list")
        return {**packed, **({"source": [link.source] * len(self.heads)} if link.source else {})}

    @property
    def weight(self) -> int:
        return len(self.heads) + len(self.rows) // VALUES_PER_ROW


def link_steps(city: str, link: Link, rows: pd.DataFrame, pack: Packer | None = None) -> Iterator[Step]:
    """Create the links."""
    for number, batch in enumerate(_batches(rows, tiles)):
        (used, head), properties = np.unique(batch.heads.codes, return_inverse=True), batch.properties(link, pack)
        ends = {"bounds": batch.by_tail.tolist(), "heads": batch.heads.categories[used].tolist(), "head": head.tolist()}
        text = statement("write/link", tail=link.tail, type=link.type, head=link.head, properties=tuple(properties))
        yield Step(text, {"city": city, "tails": batch.tails, **ends, **properties}, batch.weight, alongside=number > 0)


def relink_steps(city: str, link: Link, action: str, rows: pd.DataFrame, pack: Packer | None = None) -> Iterator[Step]:
    """For links that exist: "delete" them, or "update" them to have the properties of the rows and no others."""
    labels = {"tail": link.tail, "type": link.type, "head": link.head}
    for number, batch in enumerate(_batches(rows, lambda tail, head, weight, limit: slices(weight, limit))):
        heads, properties = _ids(batch.heads), batch.properties(link, pack) if action == "update" else {}
        by_head = [{heads[i]: i for i in range(*bounds)} for bounds in pairwise(batch.by_tail.tolist())]
        ends = {"city": city, "only": link.source, "tails": batch.tails, "rows": by_head}
        text = statement("write/relink", action=action, properties=tuple(properties), **labels)
        # Deleting a link locks its head too, which the next slice has as well.
        yield Step(text, ends | properties, batch.weight, alongside=number > 0 and action == "update")


def split(values: pd.Series, bounds: IntArray) -> list[list[Any]]:
    """One list per link, for a packer."""
    flat = values.tolist()
    return [flat[start:end] for start, end in pairwise(bounds.tolist())]


def pair_keys(rows: pd.DataFrame) -> IntArray:
    """One number per (tail, head), in their order."""
    heads = len(rows["head"].cat.categories)
    return rows["tail"].cat.codes.to_numpy(np.int64) * heads + rows["head"].cat.codes.to_numpy()


def _ids(ends: pd.Categorical) -> list[str]:
    """A Categorical's own `tolist` takes its entries one at a time."""
    return ends.categories[ends.codes].tolist()


def _bounds(keys: IntArray) -> IntArray:
    return np.flatnonzero(np.diff(keys, prepend=-1, append=-1))


def _batches(rows: pd.DataFrame, groups: Callable[..., Iterable[IntArray]]) -> Iterator[_Batch]:
    if rows.empty:
        return
    every = _bounds(pair_keys(rows))
    tails, heads, sizes = rows["tail"].array[every[:-1]], rows["head"].array[every[:-1]], np.diff(every)
    for links in groups(tails.codes, heads.codes, ROWS_PER_LINK + sizes, ROWS_PER_LINK * step_rows()):
        part, bounds = rows.iloc[stretches(every[links], sizes[links])], bounds_of(sizes[links])
        by_tail = _bounds(tails.codes[links])
        yield _Batch(part, bounds, _ids(tails[links[by_tail[:-1]]]), by_tail, heads[links])
