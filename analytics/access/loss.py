"""The paper's Equation 3 and its penalties. The loss depends only on how often the walks join each pair of nodes."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import laplacian

from analytics.access import kernels
from analytics.access.nearby import gaussian_kernel
from analytics.access.network import AccessNetwork
from analytics.access.parameters import CraneParameters
from analytics.access.walks import Walks
from graphstore.arrays import FloatArray, IntArray


@dataclass(frozen=True)
class PairWeights:
    """Weights per walk in CSR form, of places (categories, then POIs) × contexts (areas, then levels)."""

    indptr: IntArray
    indices: IntArray
    positive: FloatArray
    total: FloatArray

    def sides(self, vectors: FloatArray) -> list[FloatArray]:
        """Views of the places' and of the contexts' rows."""
        return np.split(vectors, [len(self.indptr) - 1])

    def loss(self, vectors: FloatArray) -> float:
        """Equation 3, averaged over the walks."""
        dots = kernels.pair_dots(self.indptr, self.indices, *self.sides(vectors))
        softplus = np.maximum(dots, 0) + np.log(1 + np.exp(-np.abs(dots)))
        return float((self.total * softplus - self.positive * dots).sum(dtype=np.float64))


def weigh_pairs(network: AccessNetwork, walks: Walks) -> PairWeights:
    """A walk joins its category and its POI to the observed area and levels, and parts them from the alternatives.

    The alternative areas of a walk weigh 1 together, as the observed area does alone.
    """
    categories, count = walks.poi.shape
    poi = walks.poi.ravel()
    lengths = np.concatenate([[0], np.full(categories, count), np.bincount(poi, minlength=len(network.pois))])
    indptr, indices, positive, total = kernels.count_pairs(
        lengths.cumsum(),
        np.concatenate([np.arange(len(poi)), np.argsort(poi, kind="stable")]),
        walks.area.ravel(),
        walks.alternative.reshape(len(poi), -1),
        np.ascontiguousarray(network.level_node_of + len(network.areas), dtype=np.uint32),
        len(network.areas) + len(network.level_nodes),
    )
    return PairWeights(indptr, indices, positive / len(poi), total / len(poi))


def penalty_matrix(network: AccessNetwork, p: CraneParameters) -> sparse.csr_array:
    """The Laplacian L over contexts for which the spatial and adjacent-level penalties are trace(VᵀLV)."""
    nearby = gaussian_kernel(network.features[["latitude", "longitude"]].to_numpy(np.float64), p.spatial_km)
    adjacent = sparse.diags_array(network.level_nodes.get_level_values("level")[1:] > 1, offsets=1, dtype=np.float64)
    links = sparse.block_diag([p.spatial_penalty * nearby, p.level_penalty * adjacent], "csr", np.float32)
    return laplacian(links + links.T).tocsr()
