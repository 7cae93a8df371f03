"""The attention kernels as autograd functions. Samples are dealt into blocks, one to a lane."""

import weakref
from typing import Any

import numpy as np
import torch
from torch import Tensor

from priortab.models.networks.kernels import for_each
from priortab.models.networks.lanes import as_lanes, empty
from priortab.models.networks.sparse import Pattern
from priortab.models.plato import kernels

LANES = 16
# A finished block's attention, for the next to overwrite: new memory takes half as long again as filling it.
_SPARE: weakref.WeakKeyDictionary[Pattern, dict[np.dtype, np.ndarray]] = weakref.WeakKeyDictionary()


class SampleLanes:
    """The attention of as many samples as there are lanes. Its arrays are (features or edges, lanes)."""

    def __init__(self, edges: Pattern, x: Tensor, network: Tensor) -> None:
        self.edges, self.count, self.network = edges.compressed, len(x), network.detach().numpy()
        self.lanes, self.dtype = LANES if len(x) > LANES // 2 else LANES // 2, self.network.dtype
        self.x, spare = self.pack(x), _SPARE.setdefault(edges, {})
        used = spare.pop(self.x.dtype, None)
        self.attention = self.empty(len(edges)) if used is None else used
        weakref.finalize(self, spare.update, {self.x.dtype: self.attention})
        kernels.attend(*self.edges, self.x, self.network, self.attention)

    def empty(self, *shape: int) -> np.ndarray:
        return as_lanes(empty((*shape, self.lanes), self.dtype))

    def pack(self, values: Tensor) -> np.ndarray:
        packed = self.empty(values.shape[1])
        kernels.pack(values.detach().contiguous().numpy(), packed["lanes"])
        return packed

    def unpack(self, packed: np.ndarray, out: Tensor) -> None:
        kernels.unpack(packed["lanes"], out.numpy())

    def backward(
        self, by_edge: np.ndarray, by_row: np.ndarray, by_column: np.ndarray, by_x: np.ndarray
    ) -> Tensor:
        """Return the network's gradient. The arguments are those of `kernels.attend_backward`."""
        sums = np.zeros((len(self.network), 3, self.lanes), self.dtype)
        arrays = self.x, self.network, self.attention, by_edge, by_row, by_column
        kernels.attend_backward(*self.edges, *arrays, as_lanes(sums), by_x)
        sums, inputs, outputs = sums.sum(axis=2), self.network[:, :3], self.network[:, 3:]
        return torch.from_numpy(np.column_stack([outputs * sums, (inputs * sums).sum(axis=1)]))


def _new(x: Tensor, width: int) -> Tensor:
    return torch.from_numpy(empty((len(x), width), x.detach().numpy().dtype))


def _total(by_block: dict[int, Tensor]) -> Tensor:
    """Sum in the blocks' order, whichever thread finished first."""
    return torch.stack([by_block[i] for i in sorted(by_block)]).sum(dim=0)


class CompiledAttention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, edges: Pattern, x: Tensor, network: Tensor) -> Tensor:
        parts, out, ctx.blocks = x.split(LANES), _new(x, len(edges)), {}

        def one_block(i: int) -> None:
            block = ctx.blocks[i] = SampleLanes(edges, parts[i], network)
            block.unpack(block.attention, out.detach().split(LANES)[i])

        for_each(len(parts), one_block)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor | None, Tensor]:
        parts, features = gradients[0].split(LANES), len(ctx.blocks[0].x) if ctx.needs_input_grad[1] else 0
        out, by_network = _new(gradients[0], features), {}

        def one_block(i: int) -> None:
            block = ctx.blocks[i]
            by_x, nothing = np.zeros_like(block.x[:features]), block.empty(0, 0)
            by_network[i] = block.backward(block.pack(parts[i]), nothing, nothing, by_x)
            block.unpack(by_x, out.split(LANES)[i])

        for_each(len(parts), one_block)
        return None, out if features else None, _total(by_network)


class CompiledSpread(torch.autograd.Function):
    """The attention's gradient is a product of vectors over features, so it is never stored by edge."""

    @staticmethod
    def forward(ctx: Any, edges: Pattern, x: Tensor, network: Tensor, beta: float, rounds: int) -> Tensor:
        parts, out, ctx.blocks, ctx.beta = x.split(LANES), _new(x, x.shape[1]), {}, beta

        def one_block(i: int) -> None:
            block = SampleLanes(edges, parts[i], network)
            values = block.empty(rounds + 1, x.shape[1])
            values["lanes"][0] = block.x["lanes"]
            for r in range(rounds):
                kernels.spread(*block.edges, block.attention, values[r], beta, values[r + 1])
            block.unpack(values[-1], out.detach().split(LANES)[i])
            ctx.blocks[i] = block, values[:-1]

        for_each(len(parts), one_block)
        return out

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[None, Tensor | None, Tensor, None, None]:
        parts, features = gradients[0].split(LANES), gradients[0].shape[1] if ctx.needs_input_grad[1] else 0
        out, by_network = _new(gradients[0], features), {}

        def one_block(i: int) -> None:
            block, values = ctx.blocks[i]
            after, by_x = block.empty(*values.shape), block.empty(features)  # gradients after each round
            after["lanes"][-1] = block.pack(parts[i])["lanes"]
            for r in range(len(values) - 1, -1 if features else 0, -1):
                kernels.gather(*block.edges, block.attention, after[r], ctx.beta, after[r - 1] if r else by_x)
            after["lanes"] *= ctx.beta
            by_network[i] = block.backward(block.empty(0), values, after, by_x)
            block.unpack(by_x, out.split(LANES)[i])

        for_each(len(parts), one_block)
        return None, out if features else None, _total(by_network), None, None
