"""DeepWalk from the graph in Neo4j to embeddings in Neo4j.

Both sides read the same planted network from the same server and write a vector on every person and location, on all
cores: 20 walks of 20 per node, 128 dimensions, window 5, 5 negatives, no subsampling. Ours is the export, the
training and the write-back. The peer's is the projection and `gds.node2vec.write` of Graph Data Science 2.13.9, whose
`windowSize` is the whole span: 7 there gives as many pairs as our window of 1 to 5 steps each way. Quality is the NMI
of a Gaussian mixture of the stored vectors with the planted communities.
"""

import os
import shutil
from pathlib import Path

import pandas as pd

import graphstore
from analytics.embedding.node2vec import deepwalk
from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.walks import bipartite
from benchmarks.community_graphs import LARGE, planted, recovery, scaled
from benchmarks.server import scratch_store
from benchmarks.timing import timed, versus
from graphstore.server import jars
from graphstore.server.folder import ServerFolder
from graphstore.server.local import LocalServer

WALKS = 20
PROJECT = "CALL gds.graph.project('visits', ['User', 'Location'], {VISITED: {orientation: 'UNDIRECTED'}})"
NODE2VEC = "CALL gds.node2vec.write('visits', $settings) YIELD nodePropertiesWritten RETURN nodePropertiesWritten"


def install_peer() -> None:
    """Stop the scratch server, so that it starts next with Graph Data Science."""
    lines = map(str.split, Path(__file__).with_name("skipgram_gds.txt").read_text().splitlines())
    pinned = [jars.Jar(sha256, *coordinates.split(":")) for sha256, coordinates in lines]
    server = LocalServer()
    server.stop()
    folder = ServerFolder(server.home / "neo4j")
    (folder.path / "plugins").mkdir(exist_ok=True)
    for jar in jars.fetch(pinned, jars.cache() / "graph-data-science"):
        shutil.copy(jar, folder.path / "plugins")
    folder.extra_configuration.write_text("dbms.security.procedures.unrestricted=gds.*\n")


def ours(city: graphstore.City, p: EmbeddingParameters) -> None:
    with city.store.running("deepwalk", [city], p) as run:
        network = city.to_scipy("colocation")
        vectors, out = deepwalk(bipartite(network.matrix.sign()), p), run.output(city, "deepwalk")
        out.set("User", "embedding_ours", network.rows, vectors[: len(network.rows)])
        out.set("Location", "embedding_ours", network.columns, vectors[len(network.rows) :])


def peer(city: graphstore.City, p: EmbeddingParameters) -> None:
    settings = {
        "writeProperty": "embedding_peer",
        "embeddingDimension": p.dimensions,
        "walksPerNode": p.walks,
        "walkLength": p.walk_length,
        "windowSize": p.window + 2,
        "negativeSamplingRate": p.negatives,
        "positiveSamplingFactor": 1.0,
        "concurrency": min(4, os.cpu_count()),  # The free edition allows no more.
    }
    city.store.rows(PROJECT)
    city.store.rows(NODE2VEC, settings=settings)


def run(scale: float = 1) -> list[dict[str, str]]:
    (visits, truth), p = planted(**scaled(LARGE, scale)), EmbeddingParameters(walks=WALKS)
    deepwalk(bipartite(planted(200, 200)[0]), p)
    person, place = visits.tocoo().coords
    with scratch_store():
        install_peer()
        with graphstore.connect() as store:
            city = store.city("planted")
            city.load_visits(pd.DataFrame({"user": person, "place": place, "count": 1}))
            (ours_s, _), (peer_s, _) = timed(lambda: ours(city, p)), timed(lambda: peer(city, p))
            stored = [city.read("User", f"embedding_{side}") for side in ("ours", "peer")]
    quality = " / ".join(f"{recovery(vectors.to_numpy(), truth[vectors.index.astype(int)]):.3f}" for vectors in stored)
    job = f"{len(truth):,} people, {visits.nnz:,} links"
    return [versus(job, ours_s, "Graph Data Science", peer_s, 4, f"NMI {quality}")]
