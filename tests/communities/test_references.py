import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse

from analytics.communities.cuts import graclus, metis
from analytics.communities.methods.brim import brim
from analytics.communities.network import Colocation
from analytics.communities.parameters import CommunityParameters
from analytics.embedding.walks import canonical
from analytics.threads import limited_threads
from benchmarks import community_references as published
from benchmarks.community_graphs import planted


@pytest.fixture(scope="module")
def references(shared):
    return shared / "data" / "references"


@pytest.fixture(scope="module")
def mesh(references):
    lines = (references / "3elt.graph").read_text().splitlines()[1:]
    ends = np.array([(node, int(other) - 1) for node, line in enumerate(lines) for other in line.split()])
    return canonical(sparse.coo_array((np.ones(len(ends)), ends.T)))


def normalized_cut(graph, parts):
    return sum(graph[parts == part][:, parts != part].sum() / graph[parts == part].sum() for part in set(parts))


def ratio_association(graph, parts):
    return sum(graph[parts == part][:, parts == part].sum() / (parts == part).sum() for part in set(parts))


def test_deepwalk_is_within_a_point_of_its_published_blogcatalog_score(references):
    """Two of the published five epochs are enough."""
    with limited_threads(1):
        scores = published.blogcatalog(references, [0.1, 0.5], splits=2, epochs=2)
    for share, score in scores.items():
        assert score >= published.PUBLISHED_MICRO_F1[share] - 0.01


def test_bine_is_within_a_hundredth_of_its_published_dblp_score(references):
    assert published.dblp(references, CommunityParameters())["F1"] >= published.PUBLISHED_RECOMMENDATION["F1"] - 0.01


def test_brim_reaches_barbers_modularity_of_the_southern_women(references):
    attended = pd.read_csv(references / "southern_women.csv")
    links = pd.crosstab(attended["woman"], attended["event"]).to_numpy()
    modules, modularity = brim(Colocation.of(sparse.csr_array(links)), 4, CommunityParameters().restarts, seed=0)
    surplus = links - np.outer(links.sum(axis=1), links.sum(axis=0)) / links.sum()
    by_definition = surplus[modules[: len(links), None] == modules[len(links) :]].sum() / links.sum()
    assert [modularity, by_definition] == pytest.approx([0.345537] * 2, abs=1e-6)


def test_metis_halves_3elt_across_at_most_92_edges(mesh):
    parts = metis(mesh, 2, seed=0)
    assert mesh[parts == 0][:, parts == 1].sum() <= 92
    assert parts.mean() == pytest.approx(0.5, abs=0.015)


def test_graclus_cuts_3elt_better_than_metis(mesh):
    assert normalized_cut(mesh, graclus(mesh, 8, seed=0)) < normalized_cut(mesh, metis(mesh, 8, seed=0))


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), k=st.integers(2, 6))
def test_graclus_is_never_worse_than_metis_by_either_objective(seed, k):
    graph = Colocation.of(planted(120, 150, 4, visits=6, seed=seed)[0]).adjacency()
    balanced = metis(graph, k, seed)
    assert normalized_cut(graph, graclus(graph, k, seed)) <= normalized_cut(graph, balanced) + 1e-9
    found = graclus(graph, k, seed, normalized=False)
    assert ratio_association(graph, found) >= ratio_association(graph, balanced) - 1e-9


def test_metis_by_volume_recovers_clear_communities():
    graph = Colocation.of(sparse.block_diag([np.ones((6, 4))] * 3)).adjacency()
    parts = metis(graph, 3, seed=0, volume=True)
    assert (len(set(parts)), normalized_cut(graph, parts)) == (3, 0)
