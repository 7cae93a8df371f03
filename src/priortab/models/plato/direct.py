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
        outputs = [values @ self.predictor(self._propagated(values)) for values in x]  # 4
        return torch.stack(outputs) / x.shape[1] ** 0.5

    def pool(self, x: Tensor) -> Tensor:
        return torch.stack([values @ self.predictor[:-1](self._propagated(values)) for values in x])

    def _propagated(self, values: Tensor) -> Tensor:
        """Compute Q, (features, dimensions), for one sample's `values`."""
        j, k = self.attention.edges.row, self.attention.edges.column
        edge_index, gather = torch.stack([k, j]), WeightedSum()
        pairs = torch.stack([values[j], values[k]], dim=1)
        attention = softmax(self.attention.score(torch.relu(self.attention.hidden(pairs))), j)  # 3d
        q = self.embedding  # 3a
        for _ in range(self.rounds):
            q = self.sigma(self.beta * gather(edge_index, q, attention) + (1 - self.beta) * q)  # 3b
        return q
