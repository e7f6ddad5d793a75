"""One load's difference from the graph, collected and then committed whole."""

from collections.abc import Iterable
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphstore.errors import InputError
from graphstore.ledger import Ledger
from graphstore.links import Link
from graphstore.loading.history import record_steps
from graphstore.parameters import Parameters
from graphstore.results.claims import read_claims, stale_steps
from graphstore.writing.journal import Step
from graphstore.writing.links import Packer, link_steps, pair_keys, relink_steps
from graphstore.writing.steps import city_step, node_steps

if TYPE_CHECKING:
    from graphstore.city import City


class Change:
    """Make one under the city's lock."""

    def __init__(self, city: "City", ledger: Ledger, parameters: Parameters) -> None:
        self.city, self.ledger, self.parameters = city, ledger, parameters
        self.topics: set[str] = set()
        """What differs: `Label` for a set of nodes, `Label.property`, or a link's topic."""
        self._stored = city.properties()
        self.properties: dict[str, Any] = self._stored | ({"timezone": city.timezone} if city.timezone else {})
        """The City's properties as they will be."""
        self.in_force: dict[str, Any] = {}
        """Parameters as the city remembers them."""
        self._steps: list[Iterable[Step]] = []

    def add(self, steps: Iterable[Step], *topics: str) -> None:
        """Steps, which may be a generator that is read during the commit, and the topics that they change."""
        self._steps.append(steps)
        self.topics.update(topics)

    def nodes(self, label: str, before: pd.DataFrame, after: pd.DataFrame) -> None:
        """Make the nodes, and the properties that are columns of `after`, as in `after`."""
        name = self.city.name
        gone, new = before.index.difference(after.index), after.index.difference(before.index)
        both = after.index.intersection(before.index)
        differs = ~same_values(before.reindex(index=both, columns=after.columns), after.loc[both])
        altered, columns = both[differs.any(axis=1).to_numpy(bool)], after.columns[differs.any().to_numpy(bool)]
        if len(gone) or len(new):
            filled = after.loc[new].dropna(axis=1, how="all")
            self.add(
                chain(node_steps(name, label, "delete", gone), node_steps(name, label, "create", new, filled)), label
            )
        if len(altered):
            topics = [f"{label}.{column}" for column in columns]
            self.add(node_steps(name, label, "update", altered, after.loc[altered, columns]), *topics)
        self.ledger.count(f"new {label} nodes", len(new))
        self.ledger.count(f"changed {label} nodes", len(altered))

    def links(self, link: Link, before: pd.DataFrame, after: pd.DataFrame, pack: Packer | None = None) -> None:
        """Make the links as in `after`. Both frames have `tail`, `head`, the same other columns and no repeated row."""
        before, after = _differing(*aligned(before, after))
        if len(before) or len(after):
            old, new, name = pd.Index(pair_keys(before)), pd.Index(pair_keys(after)), self.city.name
            known = new.isin(old)
            steps = chain(
                relink_steps(name, link, "delete", before[~old.isin(new)]),
                relink_steps(name, link, "update", after[known], pack),
                link_steps(name, link, after[~known], pack),
            )
            self.add(steps, link.topic)

    def commit(self) -> Ledger:
        """Write it all with its Load, and mark the runs that it makes stale. If nothing differs, write nothing."""
        city, steps = self.city, chain.from_iterable(self._steps)
        first = next(steps, None)
        if first is None and self.properties == self._stored:
            self.ledger.note("The graph already held all of this, and is unchanged.")
            return self.ledger
        steps = chain([city_step(city.name, self.properties)], [first] if first else [], steps, self._closing_steps())
        city.store.journal.commit(steps, [city.name], f"load of {self.ledger.kind} into {city.name}")
        return self.ledger

    def _closing_steps(self) -> Iterable[Step]:
        yield from stale_steps(read_claims(self.city.store.connection), [(self.city.name, t) for t in self.topics])
        yield from record_steps(self.city.name, self.ledger, self.parameters, self.in_force)


def same_values(left: pd.DataFrame, right: pd.DataFrame) -> pd.DataFrame:
    """Cell by cell; two missing values are the same, and so are numbers that differ only by rounding."""

    def same(one: pd.Series, other: pd.Series) -> np.ndarray:
        if one.dtype.kind == other.dtype.kind == "f":
            return np.isclose(one, other, rtol=1e-12, atol=0, equal_nan=True)
        if one.dtype != other.dtype:
            one, other = one.astype(object), other.astype(object)
        return ((one == other) | (one.isna() & other.isna())).to_numpy(bool)

    return pd.DataFrame({name: same(left[name], right[name]) for name in right}, right.index)


def overlaid(stored: pd.DataFrame, given: pd.DataFrame) -> pd.DataFrame:
    """All rows and columns of both, with the given value wherever there is one."""
    index = stored.index.union(given.index.astype("str")).sort_values()
    merged = stored.reindex(index)
    for name in given:
        column = given[name].reindex(index)
        if name not in merged:
            merged[name] = column
        elif column.notna().any():
            merged[name] = column.where(column.notna(), merged[name]).astype(merged[name].dtype)
    return merged


def refuse_conflicts(stored: pd.DataFrame, given: pd.DataFrame, what: str) -> None:
    """A stored value stays unless the user asks to replace it."""
    stored, given = stored.align(given, join="inner")
    conflict = ~same_values(stored, given) & stored.notna() & given.notna()
    if conflict.to_numpy(bool).any():
        id, name = conflict.stack().idxmax()
        values = (
            "another polygon" if name == "geometry" else f"{name} = {stored.at[id, name]}, not {given.at[id, name]}"
        )
        raise InputError(
            f"The graph has {what} {id!r} with {values} ({conflict.to_numpy().sum():,} such values in all). "
            "Load with --replace to overwrite them; nothing was changed."
        )


def pairs(targets: pd.Series, **properties: Any) -> pd.DataFrame:
    """The links from each id in the index to its value, where it has one."""
    frame = pd.DataFrame({"tail": targets.index, "head": targets.to_numpy(), **properties})
    return frame.dropna(subset="head").astype({"tail": "str", "head": "str"})


def aligned(*frames: pd.DataFrame) -> list[pd.DataFrame]:
    """The frames with `tail` and `head` as Categoricals over the same sorted ids."""
    frames = tuple(frame.astype({"tail": "category", "head": "category"}) for frame in frames)
    for end in ("tail", "head"):
        first, *rest = (frame[end].cat.categories.astype("str") for frame in frames)
        ids = first.append(rest).unique().sort_values()
        frames = tuple(frame.assign(**{end: frame[end].cat.set_categories(ids)}) for frame in frames)
    return list(frames)


def _differing(before: pd.DataFrame, after: pd.DataFrame) -> list[pd.DataFrame]:
    """Of each frame, all rows of the links that are not the same in both, in order."""
    if len(before) and len(after):
        odd = pair_keys(pd.concat([before, after[before.columns]]).drop_duplicates(keep=False))
        before, after = (frame[pd.Index(pair_keys(frame)).isin(odd)] for frame in (before, after))
    return [frame.iloc[np.argsort(pair_keys(frame), kind="stable")] for frame in (before, after)]
