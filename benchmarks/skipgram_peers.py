"""DeepWalk as other libraries do it. Each function gives a vector per person."""

import numpy as np
from scipy import sparse

from analytics.embedding.parameters import EmbeddingParameters
from analytics.embedding.walks import bipartite, canonical, memory_step, random_walks

BATCH_WALKS = 512
ADAM_RATE = 0.01


def gensim_vectors(visits: sparse.csr_array, p: EmbeddingParameters, threads: int) -> np.ndarray:
    """Word2Vec over our walks, since gensim has none. It is given the counts, which spares it a pass."""
    from gensim.models import Word2Vec

    graph, rng = canonical(bipartite(visits)), np.random.default_rng(p.seed)
    starts = np.concatenate([rng.permutation(graph.shape[0]) for _ in range(p.walks)])
    walks = random_walks(memory_step(graph), starts, p.walk_length, rng)
    words = np.arange(graph.shape[0]).astype(str).astype(object)
    model = Word2Vec(
        vector_size=p.dimensions,
        window=p.window,
        negative=p.negatives,
        sg=1,
        sample=0,
        min_count=1,
        workers=threads,
        seed=p.seed,
    )
    model.build_vocab_from_freq(dict(zip(words, np.bincount(walks.ravel()).tolist(), strict=True)))
    model.train(words[walks].tolist(), total_examples=len(walks), epochs=1)
    return model.wv[words[: visits.shape[0]]]


def metapath2vec_vectors(visits: sparse.csr_array, p: EmbeddingParameters, share: float = 1) -> np.ndarray:
    """PyG's MetaPath2Vec on one thread, over a `share` of as many walks as ours. They all start at people."""
    import torch
    from torch_geometric.nn import MetaPath2Vec

    torch.set_num_threads(1)
    torch.manual_seed(p.seed)
    out, back = ("person", "visits", "place"), ("place", "visited_by", "person")
    edges = torch.tensor(np.stack(visits.tocoo().coords), dtype=torch.long)
    model = MetaPath2Vec(
        {out: edges, back: edges.flip(0)},
        p.dimensions,
        [out, back],
        walk_length=p.walk_length - 1,
        context_size=p.window,
        num_negative_samples=1,
        sparse=True,
    )
    # From the default of unit variance, Adam needs many more walks than these to forget where it began.
    torch.nn.init.normal_(model.embedding.weight, std=1 / p.dimensions)
    optimizer = torch.optim.SparseAdam(list(model.parameters()), lr=ADAM_RATE)
    starts = torch.randperm(int(share * p.walks * sum(visits.shape))) % visits.shape[0]
    for batch in starts.split(BATCH_WALKS):
        optimizer.zero_grad()
        model.loss(*model._sample(batch)).backward()
        optimizer.step()
    return model("person").detach().numpy()
