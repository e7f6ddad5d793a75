"""One step of many walkers, in Cypher. Its `rand()` takes no seed, so the random numbers are passed in."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from cypher import statement
from graphstore.arrays import FloatArray

if TYPE_CHECKING:
    from graphstore.city import City


def take_step(city: "City", name: str, nodes: Any, draws: FloatArray, **parameters: Any) -> NDArray[np.object_]:
    """Each walker's next id, or None at a dead end, by the statement `name`.

    Walkers are grouped, so that a node's neighbours are read once. The statement gets the distinct ids as `$nodes`
    and a list of draws in [0, 1) for each as `$draws`. It returns `at`, a position in `$nodes`, and its `targets`.
    """
    group, ids = pd.factorize(np.asarray(nodes, dtype=object))
    targets = np.full(len(group), None, dtype=object)
    walkers = np.split(np.argsort(group, kind="stable"), np.cumsum(np.bincount(group))[:-1])
    grouped = {"nodes": ids.tolist(), "draws": [draws[some].tolist() for some in walkers]}
    for row in city.store.rows(statement(name), city=city.name, **grouped, **parameters):
        targets[walkers[row["at"]]] = row["targets"]
    return targets


def visit_step(city: "City", label: str, nodes: Any, draws: FloatArray, *, weighted: bool) -> NDArray[np.object_]:
    """A step on the co-location network from nodes of one `label`, "User" or "Location"."""
    city.note_read("VISITED")
    return take_step(city, "walks/step", nodes, draws, label=label, weighted=weighted)
