"""Equation 3 written out term by term in torch and trained by minibatch Adam: CRANE's peer, and its oracle in tests."""

import warnings

import numpy as np
import torch
from torch.nn.functional import embedding, logsigmoid


class MinibatchCrane(torch.nn.Module):
    def __init__(self, network, walks, penalty, dimensions, initial_sd=0.01):
        super().__init__()
        self.random = torch.Generator().manual_seed(0)
        sizes = len(network.categories) + len(network.pois), len(network.areas) + len(network.level_nodes)
        self.places, self.contexts = (
            torch.nn.Parameter(initial_sd * torch.randn(n, dimensions, generator=self.random)) for n in sizes
        )
        with warnings.catch_warnings(action="ignore"):  # torch calls its CSR tensors a beta.
            self.penalty = torch.sparse_csr_tensor(penalty.indptr, penalty.indices, penalty.data, penalty.shape)
        self.level_of = torch.tensor(network.level_node_of + len(network.areas))
        categories, count = walks.poi.shape
        self.start = torch.tensor(
            np.column_stack([np.arange(categories).repeat(count), walks.poi.ravel() + categories])
        )
        self.area = torch.tensor(walks.area.ravel()).long()
        self.alternative = torch.tensor(walks.alternative.reshape(categories * count, -1)).long()

    def walk_loss(self, batch):
        area, alternative = self.area[batch], self.alternative[batch]
        nodes = torch.cat([area[:, None], self.level_of[area], alternative, self.level_of.gather(0, alternative)], 1)
        dots = embedding(nodes, self.contexts) @ embedding(self.start[batch], self.places).mT
        treatments = alternative.shape[1]
        observed, other_areas, other_levels = dots.split([1 + treatments, treatments, treatments], 1)
        fit = logsigmoid(observed).sum() + logsigmoid(-other_areas).sum() / treatments + logsigmoid(-other_levels).sum()
        return -fit / len(area)

    def penalty_loss(self):
        # The matrix is symmetric, so this has the penalty's gradient without a second sparse product.
        return 2 * (self.contexts * (self.penalty @ self.contexts.detach())).sum()

    def vectors(self):
        return torch.cat([self.places, self.contexts]).detach().numpy()

    def steps(self, batch_size, rate, epochs):
        optimizer = torch.optim.Adam(self.parameters(), lr=rate, fused=True)
        for _ in range(epochs):
            for batch in torch.randperm(len(self.area), generator=self.random).split(batch_size):
                optimizer.zero_grad()
                (self.walk_loss(batch) + self.penalty_loss()).backward()
                optimizer.step()
                yield self
