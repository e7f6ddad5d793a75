"""The category–POI–block group–feature network on which counterfactual walks run."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy import sparse

from analytics.access.effects import AreaTable
from analytics.access.outcomes import AreaVisits
from graphstore.arrays import FloatArray, IntArray
from graphstore.errors import MissingDataError

MIN_AREAS = 30


@dataclass(frozen=True)
class AccessNetwork:
    table: AreaTable
    """All areas over which levels are defined, of which `areas` are the ones that walks can reach."""
    areas: pd.Index
    pois: pd.DataFrame
    members: pd.DataFrame
    """Whether each POI (row) belongs to each category (column)."""
    visits: sparse.csr_array
    """POIs × areas."""
    total: FloatArray
    """Each area's visits to all POIs of the city, in these categories or not."""
    sampled: bool
    """Whether the visits are those of individuals."""

    @property
    def categories(self) -> pd.Index:
        return self.members.columns

    @cached_property
    def features(self) -> pd.DataFrame:
        return self.table.frame.loc[self.areas]

    @cached_property
    def access(self) -> sparse.csr_array:
        """The edge weights, POIs × areas: the POI's share of the area's visits."""
        visits = self.visits
        return sparse.csr_array((visits.data / self.total[visits.indices], visits.indices, visits.indptr), visits.shape)

    @cached_property
    def shares(self) -> pd.DataFrame:
        """Accessibility, areas × categories: the category's share of the area's visits."""
        return pd.DataFrame(self.access.T @ self.members.to_numpy(np.float64), self.areas, self.categories)

    @cached_property
    def levels(self) -> pd.DataFrame:
        """Areas × treatments, from 1 up."""
        return pd.DataFrame({name: self.table.levels(name)[self.areas] for name in self.table.treatments})

    @cached_property
    def level_nodes(self) -> pd.MultiIndex:
        """(feature, level) of each level's node."""
        nodes = [(name, level + 1) for name in self.levels for level in range(self.table.levels(name).max())]
        return pd.MultiIndex.from_tuples(nodes, names=["feature", "level"])

    @cached_property
    def level_node_of(self) -> IntArray:
        """Areas × treatments: positions in `level_nodes`."""
        first = [self.level_nodes.get_loc((name, 1)) for name in self.levels]
        return self.levels.to_numpy() - 1 + np.array(first)

    @cached_property
    def at_level(self) -> FloatArray:
        """Areas × `level_nodes`: 1 where the area is at that level."""
        return np.eye(len(self.level_nodes), dtype=np.int8)[self.level_node_of].sum(axis=1, dtype=np.float64)

    def among(self, rows: IntArray) -> "AccessNetwork":
        """The network as if the city had only these areas: its levels are theirs, and its POIs those they visit."""
        rows = np.sort(rows)
        areas, visits = self.areas[rows], self.visits[:, rows]
        table, kept = replace(self.table, frame=self.table.frame.loc[areas]), visits.sum(axis=1) > 0
        return AccessNetwork(
            table, areas, self.pois[kept], self.members[kept], visits[kept], self.total[rows], self.sampled
        )


def build_network(table: AreaTable, visits: AreaVisits) -> AccessNetwork:
    """Keep the block groups that have every feature and some visits, and the POIs of the groups that they visit."""
    total = pd.Series(visits.matrix.sum(axis=1), visits.residents.index)
    areas = table.frame[table.features].dropna().index.intersection(total.index[total > 0], sort=False)
    if len(areas) < MIN_AREAS:
        raise MissingDataError(
            f"Only {len(areas)} block groups have visits and all of {', '.join(table.features)}; CRANE needs "
            f"{MIN_AREAS}. Load more flows, or name features that more areas have."
        )
    matrix = visits.matrix[total.index.get_indexer(areas)].T.tocsr()
    matrix.eliminate_zeros()
    members = pd.DataFrame({group.name: group.holds(visits.pois) for group in visits.groups}, visits.pois.index)
    members = members.loc[:, members.T @ matrix.sum(axis=1) > 0]
    varied = tuple(name for name in table.treatments if table.levels(name)[areas].nunique() > 1)
    if members.empty or not varied:
        raise MissingDataError(
            "CRANE needs a category that the complete block groups visit, and a treatment in which they differ. "
            "Name others with --category and --treatment."
        )
    kept = members.any(axis=1).to_numpy() & (matrix.sum(axis=1) > 0)
    table, totals = replace(table, treatments=varied), total[areas].to_numpy()
    return AccessNetwork(table, areas, visits.pois[kept], members[kept], matrix[kept], totals, visits.sampled)
