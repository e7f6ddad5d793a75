"""DeepWalk in memory.

Walks and skip-gram on co-location networks with 18 planted communities and heavy-tailed popularity, at 128
dimensions, walks of 20, window 5 and 5 negatives. Each node starts 40 walks, or 10 in the network of 100,000 people,
for us and for the peer. Quality is the NMI of a Gaussian mixture of the people's vectors with the planted
communities. Times and NMI are means over the seeds. gensim is given our walks and the nodes' counts. `MetaPath2Vec`
runs with one negative walk per walk and sparse Adam. Its cost is the same for every batch of walks, so on the large
network it is timed on a twentieth of them and multiplied, set-up included. Its quality there is not measured.
"""

from collections.abc import Callable
from functools import partial

import numba
import numpy as np
from scipy import sparse

from analytics.embedding.node2vec import deepwalk
from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.walks import bipartite
from analytics.threads import limited_threads
from benchmarks.community_graphs import LARGE, PAPER_SIZE, planted, recovery, scaled
from benchmarks.skipgram_peers import gensim_vectors, metapath2vec_vectors
from benchmarks.timing import timed, versus

TEN_MILLION_TOKENS = {"people": 5000, "locations": 8600}
LARGE_WALKS = 10
TIMED_SHARE = 0.05

Embedder = Callable[[sparse.csr_array, EmbeddingParameters], np.ndarray]


def our_vectors(visits: sparse.csr_array, p: EmbeddingParameters) -> np.ndarray:
    return deepwalk(bipartite(visits), p)[: visits.shape[0]]


class Job:
    def __init__(self, size: dict[str, int], scale: float, **parameters: int) -> None:
        self.visits, self.truth = planted(**scaled(size, scale))
        self.parameters = parameters

    def measure(self, embed: Embedder, threads: int, seeds: int) -> tuple[float, float]:
        """Mean seconds and mean NMI."""
        each = [EmbeddingParameters(seed=seed, **self.parameters) for seed in range(seeds)]
        with limited_threads(threads):
            runs = [timed(partial(embed, self.visits, p)) for p in each]
        return tuple(np.mean([(seconds, recovery(vectors, self.truth)) for seconds, vectors in runs], axis=0))

    def against_gensim(self, threads: int, seeds: int, target: float) -> dict[str, str]:
        ours_s, ours = self.measure(our_vectors, threads, seeds)
        peer_s, peer = self.measure(partial(gensim_vectors, threads=threads), threads, seeds)
        return versus(self.title(threads, seeds), ours_s, "gensim", peer_s, target, f"NMI {ours:.3f} / {peer:.3f}")

    def against_metapath2vec(self, share: float) -> dict[str, str]:
        ours_s, ours = self.measure(our_vectors, threads=1, seeds=1)
        peer_s, peer = self.measure(partial(metapath2vec_vectors, share=share), threads=1, seeds=1)
        quality = f"NMI {ours:.3f} / " + (f"{peer:.3f}" if share == 1 else "not measured")
        return versus(self.title(threads=1, seeds=1), ours_s, "MetaPath2Vec", peer_s / share, 8, quality)

    def title(self, threads: int, seeds: int) -> str:
        p = EmbeddingParameters(**self.parameters)
        tokens = sum(self.visits.shape) * p.walks * p.walk_length
        return f"{len(self.truth):,} people, {tokens / 1e6:.1f}M tokens, cores: {threads}, seeds: {seeds}"


def run(scale: float = 1) -> list[dict[str, str]]:
    cores, tiny = numba.get_num_threads(), planted(200, 200)[0]
    for embed in (our_vectors, partial(gensim_vectors, threads=1), metapath2vec_vectors):
        embed(tiny, EmbeddingParameters(walks=1))
    medium, small, large = Job(TEN_MILLION_TOKENS, scale), Job(PAPER_SIZE, scale), Job(LARGE, scale, walks=LARGE_WALKS)
    return [
        medium.against_gensim(threads=1, seeds=1, target=5),
        medium.against_gensim(cores, seeds=3, target=5),
        small.against_gensim(cores, seeds=1, target=4),
        large.against_gensim(cores, seeds=1, target=6),
        small.against_metapath2vec(share=1),
        large.against_metapath2vec(TIMED_SHARE),
    ]
