"""The two networks, for SciPy and for PyTorch Geometric."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

import numpy as np
import pandas as pd
from scipy import sparse

from graphstore import links
from graphstore.errors import InputError, nearest_name
from graphstore.export.links import read_links
from graphstore.features import FEATURES

if TYPE_CHECKING:
    from torch_geometric.data import HeteroData

    from graphstore.city import City

NETWORKS = ("colocation", "access")


@dataclass(frozen=True)
class Network:
    """Visits between the ids in `rows` and those in `columns`."""

    matrix: sparse.csr_array
    rows: pd.Index
    columns: pd.Index

    @classmethod
    def of(cls, table: pd.DataFrame) -> Self:
        """From a frame of two Categoricals and a weight."""
        tail, head, weight = (table.iloc[:, column] for column in range(3))
        ends = tail.cat.codes.to_numpy(np.int32), head.cat.codes.to_numpy(np.int32)
        rows, columns = tail.cat.categories, head.cat.categories
        return cls(sparse.csr_array((weight.to_numpy(), ends), (len(rows), len(columns))), rows, columns)


def network_table(city: "City", network: str, source: str | None, period: str | None) -> pd.DataFrame:
    if network not in NETWORKS:
        raise InputError(f"There is no network {network!r}. {nearest_name(network, NETWORKS)}")
    return city.visit_counts() if network == "colocation" else city.flows(source, period).table


def to_pyg(city: "City", network: str, source: str | None, period: str | None) -> "HeteroData":
    """Every edge type also runs backwards as `rev_…`. A node type's `ids` map its rows back to the graph."""
    from torch_geometric.data import HeteroData

    table, data = network_table(city, network, source, period), HeteroData()
    tails, heads = (table.iloc[:, column].cat.categories for column in range(2))
    areas = city.areas(columns=[name for name in city.area_columns() if name in FEATURES]).drop(columns="tract")
    places = city.locations().loc[heads]
    place_features = places[["latitude", "longitude"]].assign(log_visits=_log_totals(table, 1))
    if network == "colocation":
        homes = areas.reindex(city.people()["block_group"]).set_axis(tails).drop(columns=["latitude", "longitude"])
        _add_nodes(data["User"], homes.add_prefix("home_").assign(log_visits=_log_totals(table, 0)))
        _add_nodes(data["Location"], place_features.assign(poi=places["poi"]))
        _add_edges(data, ("User", "VISITED", "Location"), table)
        return data
    levels, _ = read_links(city, links.HAS_FEATURE)
    levels["head"] = levels["head"].cat.remove_unused_categories()
    kinds = pd.DataFrame({"poi": pd.Categorical(heads, heads), "category": pd.Categorical(places["category"])}).dropna()
    _add_nodes(data["CBG"], areas)
    _add_nodes(data["POI"], place_features)
    for label, ids in (("Feature", levels["head"].cat.categories), ("Category", kinds["category"].cat.categories)):
        _add_nodes(data[label], pd.DataFrame(np.eye(len(ids)), ids, ids), standardize=False)
    _add_edges(data, ("CBG", "FLOWS_TO", "POI"), table)
    _add_edges(data, ("CBG", "HAS_FEATURE", "Feature"), levels.assign(weight=1))
    _add_edges(data, ("POI", "IN_CATEGORY", "Category"), kinds.assign(weight=1))
    return data


def _log_totals(table: pd.DataFrame, column: int) -> np.ndarray:
    end = table.iloc[:, column].cat
    return np.log1p(np.bincount(end.codes, table["visits"], minlength=len(end.categories)))


def _add_nodes(nodes: Any, features: pd.DataFrame, *, standardize: bool = True) -> None:
    import torch

    features = features.astype(float)
    if standardize:
        features = ((features - features.mean()) / features.std(ddof=0)).fillna(0)
    nodes.x = torch.tensor(features.to_numpy(np.float32))
    nodes.ids, nodes.feature_names = features.index.tolist(), features.columns.tolist()


def _add_edges(data: "HeteroData", kind: tuple[str, str, str], table: pd.DataFrame) -> None:
    import torch

    index = torch.tensor(np.stack([table.iloc[:, column].cat.codes.to_numpy(np.int64) for column in range(2)]))
    weight = torch.tensor(table.iloc[:, 2].to_numpy(np.float32))
    for edges, ends in ((data[kind], index), (data[kind[2], f"rev_{kind[1]}", kind[0]], index.flip(0))):
        edges.edge_index, edges.edge_weight = ends, weight
