"""Predict who visits which place with GraphSAGE, and write its embeddings back.

Run `urbangraph demo`, then `python graphsage.py [CITY]`.
"""

import sys

import torch
from sklearn.metrics import roc_auc_score
from torch_geometric import seed_everything
from torch_geometric.nn import GraphSAGE, to_hetero
from torch_geometric.transforms import RandomLinkSplit

import graphstore

seed_everything(0)
VISITED, BACK = ("User", "VISITED", "Location"), ("Location", "rev_VISITED", "User")


def embed(graph):
    # The exported count of visits includes the held-out links, so it would give them away.
    features = {
        kind: nodes.x[:, [name != "log_visits" for name in nodes.feature_names]] for kind, nodes in graph.node_items()
    }
    return model(features, graph.edge_index_dict)


def scores(graph):
    vectors, (user, place) = embed(graph), graph[VISITED].edge_label_index
    return (vectors["User"][user] * vectors["Location"][place]).sum(dim=1)


with graphstore.connect() as store:
    city = store.city(sys.argv[1] if sys.argv[1:] else "demo")
    data = city.to_pyg("colocation")
    split = RandomLinkSplit(num_val=0, num_test=0.1, disjoint_train_ratio=0.3, edge_types=VISITED, rev_edge_types=BACK)
    train, _, test = split(data)

    model = to_hetero(GraphSAGE((-1, -1), hidden_channels=32, num_layers=2), data.metadata())
    embed(train)  # The first call sizes the layers.
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    for _ in range(60):
        optimizer.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(scores(train), train[VISITED].edge_label).backward()
        optimizer.step()

    with torch.no_grad():
        auc = roc_auc_score(test[VISITED].edge_label, scores(test))
        for label, vectors in embed(data).items():
            city.write(label, "embedding_sage", data[label].ids, vectors)
    print(f"AUC on held-out links: {auc:.2f}")
