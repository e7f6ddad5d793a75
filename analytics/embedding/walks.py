"""Random walks. All walkers take each step together, so the step may be taken in memory or in the database."""

from collections.abc import Callable
from functools import partial

import numpy as np
from scipy import sparse

from analytics.embedding.walk_kernel import are_linked, next_nodes
from graphstore.arrays import FloatArray, IntArray

Step = Callable[[IntArray, FloatArray], IntArray]
"""From each walker's node and a draw in [0, 1) to its next node."""

Bias = Callable[[IntArray, IntArray, IntArray], FloatArray]
"""From each walker's previous, present and proposed node to the chance that it accepts the proposal."""


def bipartite(matrix: sparse.sparray) -> sparse.csr_array:
    """The symmetric adjacency of a two-mode network: its rows first, then its columns."""
    return sparse.block_array([[None, matrix], [matrix.T, None]], format="csr")


def canonical(adjacency: sparse.sparray) -> sparse.csr_array:
    """A copy in the form that the kernels need: sorted, with no repeated and no zero entry."""
    graph = sparse.csr_array(adjacency, dtype=np.float64, copy=True)
    graph.sum_duplicates()
    graph.eliminate_zeros()
    graph.indices, graph.indptr = sparse.safely_cast_index_arrays(graph, np.int32)
    return graph


def memory_step(graph: sparse.csr_array) -> Step:
    """The step to a neighbour in proportion to the edge's weight. No walker may stand on a node without edges."""
    cumulative = np.concatenate([[0], np.cumsum(graph.data)]) if np.ptp(graph.data) else np.empty(0)
    return partial(next_nodes, graph.indptr, graph.indices, cumulative)


def node2vec_bias(graph: sparse.csr_array, p: float, q: float) -> Bias:
    """Weigh a step back by 1/p, one to a neighbour of the previous node by 1, and any other by 1/q."""
    dead_end = np.diff(graph.indptr) == 1

    def chance(previous: IntArray, present: IntArray, proposed: IntArray) -> FloatArray:
        onward = np.where(are_linked(graph.indptr, graph.indices, previous, proposed), 1, 1 / q)
        return np.where(dead_end[present], 1, np.where(proposed == previous, 1 / p, onward) * min(p, 1, q))

    return chance


def random_walks(
    step: Step, starts: IntArray, length: int, rng: np.random.Generator, bias: Bias | None = None
) -> IntArray:
    """One row of `length` nodes from each start. A bias is met exactly, by rejection."""
    walks = np.empty((length, len(starts)), dtype=np.int32)
    walks[0] = starts
    for at in range(1, length):
        walks[at] = step(walks[at - 1], rng.random(len(starts)))
        if bias and at > 1:
            _redraw_rejected(step, bias, walks[at - 2 : at + 1], rng)
    return np.ascontiguousarray(walks.T)


def _redraw_rejected(step: Step, bias: Bias, last_three: IntArray, rng: np.random.Generator) -> None:
    previous, present, proposed = last_three
    pending = np.flatnonzero(rng.random(len(present)) >= bias(previous, present, proposed))
    while len(pending):
        proposed[pending] = step(present[pending], rng.random(len(pending)))
        pending = pending[rng.random(len(pending)) >= bias(previous[pending], present[pending], proposed[pending])]
