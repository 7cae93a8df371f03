"""How weights are updated and averaged."""

from collections import defaultdict
from typing import Any

import torch
from torch import nn
from torch.optim.adam import adam


class Adam:
    """torch's fused Adam, without its `Optimizer` class, whose first use spends a second importing a compiler.

    A layer may set `adam_epsilon` for its own weights.
    """

    def __init__(self, net: nn.Module, learning_rate: float, weight_decay: float) -> None:
        self.settings: dict[str, Any] = {
            "lr": learning_rate,
            "weight_decay": weight_decay,
            "beta1": 0.9,
            "beta2": 0.999,
        }
        self.groups = defaultdict(list)  # by epsilon: each weight, its two moments, and its count of steps
        for layer in net.modules():
            for weight in layer.parameters(recurse=False):
                state = (
                    torch.zeros_like(weight),
                    torch.zeros_like(weight),
                    torch.zeros((), device=weight.device),
                )
                self.groups[getattr(layer, "adam_epsilon", 1e-8)].append((weight, *state))

    @torch.no_grad()
    def step(self) -> None:
        """Update the weights, and clear their gradients."""
        for epsilon, group in self.groups.items():
            moving = [(slot[0].grad, *slot) for slot in group if slot[0].grad is not None and slot[0].numel()]
            if moving:
                gradients, weights, means, squares, steps = map(list, zip(*moving, strict=True))
                options: dict[str, Any] = {"fused": True, "amsgrad": False, "maximize": False, "eps": epsilon}
                adam(weights, gradients, means, squares, [], steps, **options, **self.settings)
                for weight in weights:
                    weight.grad = None


class Average:
    """A running mean of the weights, mostly of the last quarter of the steps. It smooths the validation curve."""

    def __init__(self, weights: list[nn.Parameter]) -> None:
        self.pairs = [(weight, weight.detach().clone()) for weight in weights]

    def update(self, steps: int) -> None:
        for weight, mean in self.pairs:
            mean.lerp_(weight.detach(), 4 / (steps + 3))

    def swap(self) -> None:
        """Exchange the network's weights with their means."""
        for weight, mean in self.pairs:
            weight.data, mean.data = mean.data, weight.data
