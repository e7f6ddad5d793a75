"""One step of many walkers, in Cypher. Its `rand()` takes no seed, so the random numbers are passed in."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cypher import statement
from graphstore.arrays import FloatArray

if TYPE_CHECKING:
    from graphstore.city import City


def visit_step(city: "City", label: str, nodes: Any, draws: FloatArray, *, weighted: bool) -> NDArray[np.object_]:
    """Each walker's next id on the co-location network, or None at a dead end. `label` is "User" or "Location".

    Walkers are grouped, so that a node's neighbours are read once.
    """
    city.note_read("VISITED")
    group, ids = pd.factorize(np.asarray(nodes, dtype=object))
    targets = np.full(len(group), None, dtype=object)
    walkers = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    grouped = {"nodes": ids.tolist(), "draws": [draws[some].tolist() for some in walkers]}
    for row in city.store.rows(statement("walks/step"), city=city.name, label=label, weighted=weighted, **grouped):
        targets[walkers[row["at"]]] = row["targets"]
    return targets
