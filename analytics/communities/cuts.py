"""Multilevel partitions of a symmetric graph with whole-number weights."""

import numpy as np
import pymetis
from scipy import sparse

from analytics.communities.cut_kernel import heavy_matching, refine
from analytics.embedding.walks import canonical
from graphstore.arrays import FloatArray, IntArray

METIS_TRIES = 5
STALLED_COARSENING = 0.95
"""A level that keeps this share of its nodes is the last: the leaves of a star cannot be matched."""


def metis(graph: sparse.csr_array, k: int, seed: int, *, volume: bool = False) -> IntArray:
    """Each node's part, among `k` of equal size, for the least edge cut or communication volume."""
    graph = canonical(graph - sparse.diags_array(graph.diagonal()))
    objective = pymetis.ObjType.VOL if volume else pymetis.ObjType.CUT
    _, parts = pymetis.part_graph(
        k,
        pymetis.CSRAdjacency(graph.indptr.astype(np.int64), graph.indices.astype(np.int64)),
        eweights=graph.data.astype(np.int64),
        recursive=False if volume else None,
        options=pymetis.Options(seed=seed, ncuts=METIS_TRIES, objtype=objective),
    )
    return np.array(parts, dtype=np.int64)


def graclus(graph: sparse.csr_array, k: int, seed: int, *, normalized: bool = True) -> IntArray:
    """Each node's part, for the least normalised cut or else the greatest ratio association.

    Metis's partition of the whole graph is refined too, and the better is kept, so this is never worse than Metis.
    """
    weights = graph.sum(axis=1) if normalized else np.ones(graph.shape[0])
    candidates = [
        _multilevel(graph, weights, k, np.random.default_rng(seed)),
        _refined(graph, weights, metis(graph, k, seed)),
    ]
    return max(candidates, key=lambda parts: association(graph, weights, parts))


def association(graph: sparse.csr_array, weights: FloatArray, parts: IntArray) -> float:
    """Σ links(c, c) / weight(c). With degrees as weights it is the number of parts less the normalised cut."""
    total = np.bincount(parts, weights)
    return float((_contracted(graph, parts).diagonal()[total > 0] / total[total > 0]).sum())


def _multilevel(graph: sparse.csr_array, weights: FloatArray, k: int, rng: np.random.Generator) -> IntArray:
    coarsest = max(len(weights) / (40 * np.log2(k)), 20 * k)
    levels = []
    while len(weights) > coarsest:
        merged = heavy_matching(graph.indptr, graph.indices, graph.data, weights, rng.permutation(len(weights)))
        if merged.max() + 1 > STALLED_COARSENING * len(weights):
            break
        levels.append((graph, weights, merged))
        graph, weights = _contracted(graph, merged), np.bincount(merged, weights).astype(float)
    parts = _refined(graph, weights, metis(graph, k, int(rng.integers(2**31))))
    for graph, weights, merged in reversed(levels):
        parts = _refined(graph, weights, parts[merged])
    return parts


def _contracted(graph: sparse.csr_array, groups: IntArray) -> sparse.csr_array:
    source, target = graph.tocoo().coords
    return canonical(sparse.coo_array((graph.data, (groups[source], groups[target])), shape=(groups.max() + 1,) * 2))


def _refined(graph: sparse.csr_array, weights: FloatArray, parts: IntArray) -> IntArray:
    inside = _contracted(graph, parts).diagonal()
    return refine(graph.indptr, graph.indices, graph.data, weights, parts.copy(), inside, np.bincount(parts, weights))
