"""Recognise a load that has been done before, without reading its files."""

import hashlib
import json
from collections.abc import Iterable
from pathlib import Path

from graphstore.parameters import Parameters


def stamp(kind: str, files: Iterable[str | Path], parameters: Parameters) -> str | None:
    """A digest of the parameters and of each file's name, size and time. A load from memory has none."""
    paths = [Path(file) for file in files]
    if not paths or not all(path.is_file() for path in paths):
        return None
    facts = sorted((path.name, path.stat().st_size, path.stat().st_mtime_ns) for path in paths)
    return hashlib.sha256(json.dumps([kind, facts, parameters.model_dump(mode="json")]).encode()).hexdigest()
