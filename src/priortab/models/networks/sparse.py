"""Sparse matrices with a fixed pattern and trainable values."""

import warnings
from typing import Any

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from priortab.models.networks.kernels import AHEAD, for_each, multiply, multiply_backward
from priortab.models.networks.lanes import as_lanes


class Pattern(nn.Module):
    """Where a matrix is not zero, in compressed rows. Its entries are called edges."""

    indptr: Tensor
    row: Tensor  # (edges,)
    column: Tensor  # (edges,)

    def __init__(self, matrix: sparse.csr_array) -> None:
        super().__init__()
        self.shape = matrix.shape
        # Unsigned, so that the kernels need not allow for negative indices.
        self.compressed = (
            matrix.indptr.astype(np.uint32),
            np.pad(matrix.indices, (0, AHEAD)).astype(np.uint32),
        )
        rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
        for name, index in {"indptr": matrix.indptr, "row": rows, "column": matrix.indices}.items():
            self.register_buffer(name, torch.as_tensor(index, dtype=torch.int64), persistent=False)

    def __len__(self) -> int:
        return len(self.row)

    def forward(self, values: Tensor, right: Tensor, keep: float = 0.0) -> Tensor:
        """Multiply for each of a batch: (batch, edges) and (batch or 1, columns, k) give (batch, rows, k).

        A square matrix S may `keep` a share of `right`, as (1 - keep) S + keep I does.
        """
        if not values.is_cpu:
            product = TorchProduct.apply(
                self, values.contiguous(), right.contiguous().expand(len(values), -1, -1)
            )
            return torch.lerp(product, right, keep) if keep else product
        width = right.shape[2]
        if spare := -width % _lanes(width):
            right = nn.functional.pad(right, (0, spare))
        right = right.contiguous().expand(len(values), -1, -1)
        out = CompiledProduct.apply(self, values.contiguous(), right, keep)
        return out[..., :width] if spare else out


def _lanes(width: int) -> int:
    return 16 if width <= 16 else 32


def _blocks(matrix: Tensor) -> np.ndarray:
    return as_lanes(matrix.detach().unflatten(1, (-1, _lanes(matrix.shape[1]))).numpy())


class CompiledProduct(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, pattern: Pattern, values: Tensor, right: Tensor, keep: float) -> Tensor:
        ctx.pattern, ctx.keep = pattern, keep
        ctx.save_for_backward(values, right)
        out, weights = right.new_empty(len(values), pattern.shape[0], right.shape[2]), values.detach().numpy()
        for_each(
            len(values),
            lambda i: multiply(*pattern.compressed, weights[i], _blocks(right[i]), keep, _blocks(out[i])),
        )
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor, None]:
        (values, right), gradient = ctx.saved_tensors, gradients[0].contiguous()
        by_values, weights = torch.zeros_like(values), values.detach().numpy()
        by_right = ctx.keep * gradient if ctx.keep else right.new_zeros(right.shape)

        def one_product(i: int) -> None:
            inputs = *ctx.pattern.compressed, weights[i], _blocks(right[i]), ctx.keep, _blocks(gradient[i])
            multiply_backward(*inputs, by_values.numpy()[i], _blocks(by_right[i]))

        for_each(len(values), one_product)
        return None, by_values, by_right, None


class TorchProduct(torch.autograd.Function):
    """The same product on torch's own sparse kernels, for a GPU. A batch is one block-diagonal matrix."""

    @staticmethod
    def forward(ctx: Any, pattern: Pattern, values: Tensor, right: Tensor) -> Tensor:
        batch, (rows, columns) = len(values), pattern.shape
        block = torch.arange(batch, device=values.device)[:, None]
        indptr = torch.cat([pattern.indptr[:1], (pattern.indptr[1:] + block * len(pattern)).ravel()])
        indices, size = (pattern.column + block * columns).ravel(), (batch * rows, batch * columns)
        with warnings.catch_warnings(action="ignore"):  # torch announces that the layout is in beta
            ctx.matrix = torch.sparse_csr_tensor(
                indptr, indices, values.ravel(), size, check_invariants=False
            )
        ctx.save_for_backward(right)
        return (ctx.matrix @ right.flatten(0, 1)).unflatten(0, (batch, rows))

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor, Tensor]:
        (right,), gradient = ctx.saved_tensors, gradients[0].flatten(0, 1).contiguous()
        at_edges = torch.sparse.sampled_addmm(ctx.matrix, gradient, right.flatten(0, 1).T, beta=0.0)
        return None, at_edges.values().view(len(right), -1), (ctx.matrix.t() @ gradient).reshape(right.shape)


class SparseLinear(nn.Module):
    """x (W o mask)' + b, with a parameter only where the mask, (units, features), is 1."""

    def __init__(self, mask: sparse.csr_array) -> None:
        super().__init__()
        self.pattern = Pattern(mask)
        fan_in = self.pattern.indptr.diff()[self.pattern.row]
        self.weight = nn.Parameter(torch.randn(len(self.pattern)) / fan_in.sqrt())
        self.bias = nn.Parameter(torch.zeros(mask.shape[0]))

    def forward(self, x: Tensor) -> Tensor:
        return self.pattern(self.weight[None], x.T[None])[0].T + self.bias
