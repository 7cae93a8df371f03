"""Equations 3a to 4 as the paper writes them. This serves a nonlinear sigma, and is the fast path's oracle."""

from collections.abc import Callable

import torch
from torch import Tensor
from torch_geometric.nn import MessagePassing
from torch_geometric.utils import softmax

from priortab.models.plato.fast import FirstLayer


class WeightedSum(MessagePassing):
    def __init__(self) -> None:
        super().__init__(aggr="add")

    def forward(self, edge_index: Tensor, q: Tensor, attention: Tensor) -> Tensor:
        return self.propagate(edge_index, q=q, attention=attention)

    def message(self, q_j: Tensor, attention: Tensor) -> Tensor:
        return attention * q_j


class DirectFirstLayer(FirstLayer):
    """The fast layer's parameters, with none of its algebra."""

    sigma: Callable[[Tensor], Tensor] = staticmethod(lambda q: q)

    def predicted(self, x: Tensor) -> Tensor:
        j, k = self.attention.edges.row, self.attention.edges.column
        edge_index, gather, outputs = torch.stack([k, j]), WeightedSum(), []
        for values in x:
            pairs = torch.stack([values[j], values[k]], dim=1)
            attention = softmax(self.attention.score(torch.relu(self.attention.hidden(pairs))), j)  # 3d
            q = self.embedding  # 3a
            for _ in range(self.rounds):
                q = self.sigma(self.beta * gather(edge_index, q, attention) + (1 - self.beta) * q)  # 3b
            outputs.append(values @ self.predictor(q))  # 4
        return torch.stack(outputs) / x.shape[1] ** 0.5
