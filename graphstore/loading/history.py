"""The record that each load leaves, by which it is recognised again without reading its files."""

import hashlib
import json
import uuid
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import pandas as pd

from cypher import statement
from graphstore.connection import Connection
from graphstore.ledger import Ledger
from graphstore.parameters import Parameters
from graphstore.writing.journal import Step
from graphstore.writing.steps import node_steps

Load = dict[str, Any]


def record_steps(city: str, ledger: Ledger, parameters: Parameters, in_force: Mapping[str, Any]) -> Iterator[Step]:
    """`in_force` are the parameters that the city remembered from earlier loads, in place of their defaults."""
    load = _stored(ledger) | {
        "kind": ledger.kind,
        "stamp": _stamp(ledger.kind, ledger.files, parameters),
        "parameters": json.dumps({**parameters.model_dump(mode="json"), **in_force}, sort_keys=True),
        "status": "complete",
        "at": datetime.now(UTC).isoformat(),
    }
    return node_steps(city, "Load", "create", pd.Index([uuid.uuid4().hex]), pd.DataFrame([load]))


def amending_steps(city: str, load: Load, ledger: Ledger) -> Iterator[Step]:
    """Give an earlier load another ledger."""
    return node_steps(city, "Load", "update", pd.Index([load["id"]]), pd.DataFrame([_stored(ledger)]))


def read_loads(connection: Connection, city: str) -> list[Load]:
    return [
        load | {"ledger": Ledger(**json.loads(load["ledger"])), "parameters": json.loads(load["parameters"])}
        for load in (row["load"] for row in connection.rows(statement("store/loads"), city=city))
    ]


def is_latest(loads: list[Load], kind: str, files: Iterable[Path], parameters: Parameters) -> bool:
    latest = {frozenset(load["files"]): load.get("stamp") for load in loads if load["kind"] == kind}
    return (mark := _stamp(kind, files, parameters)) is not None and mark in latest.values()


def _stored(ledger: Ledger) -> Load:
    return {"files": ledger.files, "ledger": json.dumps(asdict(ledger))}


def _stamp(kind: str, files: Iterable[str | Path], parameters: Parameters) -> str | None:
    """A digest of the parameters and of each file's name, size and time. A load from memory has none."""
    paths = [Path(file) for file in files]
    if not paths or not all(path.is_file() for path in paths):
        return None
    facts = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths)
    return hashlib.sha256(json.dumps([kind, facts, parameters.model_dump(mode="json")]).encode()).hexdigest()
