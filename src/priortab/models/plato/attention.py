"""Each sample's attention over the edges between features (equation 3d)."""

from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from priortab.models.networks.kernels import for_each
from priortab.models.networks.sparse import Pattern
from priortab.models.plato import kernels


class Attention(nn.Module):
    def __init__(self, neighbours: sparse.csr_array, hidden: int) -> None:
        """`neighbours` is (features, features) and has an entry in every row."""
        super().__init__()
        self.edges = Pattern(neighbours)
        self.rows = self.edges.row.numpy().astype(np.uint32)
        self.hidden = nn.Linear(2, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)  # a bias would cancel in the softmax

    def stacked(self) -> Tensor:
        return torch.cat([self.hidden.weight.T, self.hidden.bias[None], self.score.weight])

    def forward(self, x: Tensor) -> Tensor:
        """(samples, features) -> (samples, edges); the edges into each feature sum to 1."""
        if x.device.type == "cpu":
            return CompiledAttention.apply(self, x.contiguous(), self.stacked())
        return fused_attention()(x, self.stacked(), self.edges.row, self.edges.column)

    def spread(self, attention: Tensor, x: Tensor) -> Tensor:
        """A'x for each sample, (samples, features)."""
        if x.device.type == "cpu":
            return CompiledSpread.apply(self.edges, attention, x.contiguous())
        return torch_spread(attention, x, self.edges.row, self.edges.column)


class CompiledSpread(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Pattern, attention: Tensor, x: Tensor) -> Tensor:
        ctx.edges, out = edges, torch.zeros_like(x)
        ctx.save_for_backward(attention, x)
        arrays = [tensor.detach().numpy() for tensor in (attention, x, out)]
        for_each(len(x), lambda i: kernels.spread(*edges.compressed, *(array[i] for array in arrays)))
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor]:
        attention, x = ctx.saved_tensors
        results = torch.empty_like(attention), torch.empty_like(x)
        arrays = [tensor.detach().numpy() for tensor in (attention, x, gradients[0].contiguous(), *results)]
        for_each(len(x), lambda i: kernels.spread_backward(*ctx.edges.compressed, *(a[i] for a in arrays)))
        return None, *results


class CompiledAttention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, module: Attention, x: Tensor, network: Tensor) -> Tensor:
        (indptr, columns), out = module.edges.compressed, x.new_empty(len(x), len(module.edges))
        values, weights, attention = x.detach().numpy(), network.detach().numpy(), out.numpy()

        def one_sample(i: int) -> None:
            kernels.score_edges(module.rows, columns, values[i], weights, attention[i])
            kernels.subtract_row_maximum(indptr, attention[i])
            np.exp(attention[i], out=attention[i])  # NumPy's is vectorised; numba's is not
            kernels.normalise_rows(indptr, attention[i])

        for_each(len(x), one_sample)
        ctx.module = module
        ctx.save_for_backward(x, network, out)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor | None, Tensor]:
        x, network, attention, gradient = (
            t.detach().contiguous().numpy() for t in (*ctx.saved_tensors, *gradients)
        )
        (indptr, columns), wants_x = ctx.module.edges.compressed, ctx.needs_input_grad[1]
        by_network = np.zeros((len(x), *network.shape), x.dtype)
        by_x = np.zeros((len(x), x.shape[1] if wants_x else 0), x.dtype)

        def one_sample(i: int) -> None:
            by_score = np.empty_like(attention[i])
            kernels.softmax_backward(indptr, attention[i], gradient[i], by_score)
            kernels.score_edges_backward(
                ctx.module.rows, columns, x[i], network, by_score, by_network[i], by_x[i]
            )

        for_each(len(x), one_sample)
        return None, torch.from_numpy(by_x) if wants_x else None, torch.from_numpy(by_network.sum(axis=0))


def torch_attention(x: Tensor, network: Tensor, row: Tensor, column: Tensor) -> Tensor:
    """The same attention in elementwise operations and sums, which torch.compile can fuse."""
    a, b, c, v = network
    scores = (v * torch.relu(a * x[:, row, None] + b * x[:, column, None] + c)).sum(dim=2)
    index = row.expand_as(scores)
    largest = torch.full_like(x, -torch.inf).scatter_reduce(1, index, scores.detach(), "amax")
    weights = torch.exp(scores - largest[:, row])
    return weights / torch.zeros_like(x).scatter_add(1, index, weights)[:, row]


def torch_spread(attention: Tensor, x: Tensor, row: Tensor, column: Tensor) -> Tensor:
    return torch.zeros_like(x).index_add(1, column, attention * x[:, row])


@cache
def fused_attention() -> Callable[..., Tensor]:
    return torch.compile(torch_attention, dynamic=True)
