"""A run as it is stored on its node."""

import io
import json
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd

TABLE_PREFIX = "table_"


@dataclass(frozen=True)
class RunRecord:
    id: str
    analysis: str
    cities: list[str]
    keys: list[str]
    """The methods or outcomes whose results in the graph are still this run's."""
    parameters: dict[str, Any]
    version: str
    at: str
    tables: dict[str, pd.DataFrame]
    notes: list[str]
    stale: bool = False
    """Whether something that the run read has changed since."""
    whole: bool = True
    """Whether no later run has taken any of its keys."""

    def to_node(self) -> dict[str, Any]:
        return {
            "id": self.id,
            "analysis": self.analysis,
            "cities": self.cities,
            "parameters": json.dumps(self.parameters, sort_keys=True),
            "seed": self.parameters.get("seed"),
            "version": self.version,
            "at": self.at,
            "status": "stale" if self.stale else "complete",
            "keys": self.keys,
            "notes": self.notes,
            "tables": list(self.tables),
        } | {TABLE_PREFIX + name: table.to_parquet(compression="zstd") for name, table in self.tables.items()}

    @classmethod
    def from_node(cls, node: dict[str, Any], keys: list[str]) -> Self:
        return cls(
            **{name: node[name] for name in ("id", "analysis", "cities", "version", "at", "notes")},
            keys=keys,
            parameters=json.loads(node["parameters"]),
            tables={name: pd.read_parquet(io.BytesIO(node[TABLE_PREFIX + name])) for name in node["tables"]},
            stale=node["status"] == "stale",
            whole=set(keys) == set(node["keys"]),
        )
