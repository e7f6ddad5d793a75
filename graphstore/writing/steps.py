"""Nodes and cities as steps of a write."""

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from cypher import statement
from graphstore.writing.journal import VALUES_PER_ROW, Step, step_rows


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
        yield Step(statement("write/nodes", label=label, action=action), parameters, rows * weight, alongside=start > 0)


def _plain(values: Any, part: slice) -> list[Any] | np.ndarray:
    if values is None:
        return []
    if isinstance(values, pd.DataFrame):
        return pa.Table.from_pandas(values.iloc[part], preserve_index=False).to_pylist()
    return values[part] if values.ndim == 2 else values[part].tolist()


def city_step(city: str, properties: Mapping[str, Any]) -> Step:
    """Set properties of the City, and a new revision, by which readers notice a write."""
    return Step(statement("write/city"), {"city": city, "properties": dict(properties)})
