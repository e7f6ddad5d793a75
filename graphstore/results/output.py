"""What a run writes to one city under one key."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from graphstore import schema
from graphstore.arrays import among
from graphstore.errors import InputError, nearest_name
from graphstore.features import FEATURES
from graphstore.links import Link
from graphstore.writing.journal import Step
from graphstore.writing.links import link_steps
from graphstore.writing.steps import node_steps

if TYPE_CHECKING:
    from graphstore.city import City

MAX_DIMENSIONS = 4096
MAX_NAME_LENGTH = 200
_SCALARS = ("string", "floating", "integer", "mixed-integer-float", "boolean", "empty")
_AREA_VALUES = ("population", "land_area_m2", "median_income", *FEATURES)
"""What a later load may give or derive."""


class Output:
    def __init__(self, city: "City", analysis: str, key: str, run: str) -> None:
        self.city, self.key = city, key
        self._stamp = {"analysis": analysis, "key": key, "run": run}
        self.values: dict[tuple[str, str], tuple[pd.Index, np.ndarray]] = {}
        self.new_nodes: dict[str, pd.DataFrame] = {}
        self._links: list[tuple[Link, pd.DataFrame]] = []

    def set(self, label: str, name: str, ids: Any, values: Any) -> None:
        """Give each node a number, a text or a float32 vector. A missing value leaves the property unset."""
        label = "Location" if label == "POI" else label
        if label not in schema.DATA_LABELS:
            raise InputError(f"Results cannot be written on {label!r}. {nearest_name(label, schema.DATA_LABELS)}")
        if not 0 < len(name) <= MAX_NAME_LENGTH or not name.isprintable():
            raise InputError(f"A property's name is 1 to {MAX_NAME_LENGTH} printable characters, unlike {name[:50]!r}.")
        derivable = label in schema.AREA_LABELS.values() and name in _AREA_VALUES
        if derivable or name in schema.OWN_PROPERTIES or name in self.city.loaded_columns(label):
            raise InputError(f"{label}.{name} is for loaded data, which a result may not overwrite. Use another name.")
        try:
            ids = _text_ids(ids)
            values = _in_order_of(ids, values)
        except (TypeError, ValueError):
            raise InputError(
                f"{name} needs a list of ids, and one value or one vector of one length for each."
            ) from None
        if ids.has_duplicates:
            raise InputError(f"{name} has two values for {label} {ids[ids.duplicated()][0]!r}.")
        if values.ndim not in (1, 2) or len(values) != len(ids):
            raise InputError(f"{name} needs one value or one vector for each of {len(ids):,} ids, not {values.shape}.")
        if values.ndim == 2:
            values = _vectors(name, values)
        elif values.dtype.kind in "uO" and any(isinstance(v, int) and abs(v) >= 2**63 for v in values.tolist()):
            raise InputError(f"{name} has whole numbers beyond 63 bits.")
        elif pd.api.types.infer_dtype(values) not in _SCALARS:
            raise InputError(f"{name} must be numbers or text, or a 2-D array of vectors.")
        elif values.dtype == object:
            values = pd.Series(values).convert_dtypes().to_numpy(object)
        present = ~pd.isna(values) if values.ndim == 1 else ~np.isnan(values[:, 0])
        self.values[label, name] = ids[present], values[present]

    def nodes(self, label: str, frame: pd.DataFrame) -> None:
        """Add result nodes, one for each id in the frame's index."""
        assert label in schema.RESULT_LABELS
        stamped = frame.assign(**self._stamp).set_axis(_text_ids(frame.index))
        self.new_nodes[label] = pd.concat([self.new_nodes[label], stamped]) if label in self.new_nodes else stamped

    def link(self, type: str, tail: str, tail_ids: Any, head: str, head_ids: Any, **properties: Any) -> None:
        """Add links to or from this output's nodes, with which they will also go."""
        assert tail in self.new_nodes or head in self.new_nodes
        ends = {"tail": pd.Categorical(_text_ids(tail_ids)), "head": pd.Categorical(_text_ids(head_ids))}
        rows = pd.DataFrame(ends | {name: np.asarray(values) for name, values in properties.items()})
        self._links.append(
            (Link(tail, type, head), rows.drop_duplicates(["tail", "head"]).sort_values(["tail", "head"]))
        )

    def topics(self) -> list[str]:
        return [*self.new_nodes, *(f"{label}.{name}" for label, name in self.values)]

    def node_steps(self) -> Iterator[Step]:
        for label, frame in self.new_nodes.items():
            yield from node_steps(self.city.name, label, "create", frame.index, frame)

    def value_steps(self) -> Iterator[Step]:
        for (label, name), (ids, values) in self.values.items():
            yield from node_steps(self.city.name, label, "vector" if values.ndim == 2 else "value", ids, values, name)
        for link, rows in self._links:
            yield from link_steps(self.city.name, link, rows)

    def named_ids(self) -> Iterator[tuple[str, pd.Index]]:
        """Every set of ids that must exist, with its label."""
        for (label, _), (ids, _) in self.values.items():
            yield label, ids
        for link, rows in self._links:
            yield link.tail, rows["tail"].cat.categories
            yield link.head, rows["head"].cat.categories


def _text_ids(ids: Any) -> pd.Index:
    return pd.Index(np.asarray(ids, dtype=object) if not isinstance(ids, pd.Index) else ids).astype("str")


def _in_order_of(ids: pd.Index, values: Any) -> np.ndarray:
    """Values go by position, unless they are labelled with these same ids."""
    labelled = isinstance(values, pd.Series | pd.DataFrame) and pd.api.types.is_string_dtype(values.index)
    if labelled and not values.index.equals(ids) and values.index.is_unique and among(ids, values.index).all():
        values = values.loc[ids]
    return np.asarray(values.detach().cpu() if hasattr(values, "detach") else values)


def _vectors(name: str, values: np.ndarray) -> np.ndarray:
    if values.dtype.kind not in "fiub" or not 0 < values.shape[1] <= MAX_DIMENSIONS:
        raise InputError(f"{name} must be vectors of 1 to {MAX_DIMENSIONS:,} numbers.")
    with np.errstate(over="ignore"):
        vectors = values.astype(np.float32, copy=False)
    if not (np.isfinite(vectors).all(axis=1) | np.isnan(vectors).all(axis=1)).all():
        raise InputError(f"{name} has a vector with an infinite or missing entry. Leave that node out.")
    return vectors
