"""Train PyG's MetaPath2Vec, write its embeddings back, and score them like a built-in method.

Run `urbangraph demo`, then `python metapath2vec.py [CITY]`.
"""

import sys

import torch
from torch_geometric.nn import MetaPath2Vec

import analytics
import graphstore

torch.manual_seed(0)
PATH = [("User", "VISITED", "Location"), ("Location", "rev_VISITED", "User")]

with graphstore.connect() as store:
    city = store.city(sys.argv[1] if sys.argv[1:] else "demo")
    data = city.to_pyg("colocation")
    model = MetaPath2Vec(
        data.edge_index_dict,
        16,
        PATH,
        walk_length=10,
        context_size=5,
        walks_per_node=4,
        num_nodes_dict=data.num_nodes_dict,
    )
    optimizer = torch.optim.Adam(model.parameters(), lr=0.1)
    for _ in range(10):
        for walks, noise in model.loader(batch_size=64, shuffle=True):
            optimizer.zero_grad()
            model.loss(walks, noise).backward()
            optimizer.step()

    city.write("User", "embedding_metapath", data["User"].ids, model("User"))
    found = analytics.find_communities(city, method="metapath", k=8)
    print(found)
