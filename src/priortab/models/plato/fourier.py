"""The part of a feature's weights that random Fourier features of its embedding predict."""

import numpy as np
import torch
from torch import Tensor, nn

FREQUENCY = 3.0  # high enough that only genes with nearly the same embedding get the same features


class FourierFeatures(nn.Module):
    """sum_j x_j W sin(Omega M_j) / sqrt(features), with Omega fixed.

    A linear P sees a profile only through the embedding's 200 dimensions, and loses signal that ridge finds.
    This widens that view, and still no weight belongs to one gene.
    """

    directions: Tensor  # (features, dimensions), of length 1
    frequencies: Tensor  # Omega, (dimensions, count)
    table: Tensor  # (features, count)

    def __init__(self, embedding: np.ndarray, count: int, width: int) -> None:
        super().__init__()
        # Adam moves all weights alike. At this scale, these weights together learn twice as fast as P does.
        self.scale = 2 * np.count_nonzero(embedding, axis=1).max() / count * (2 / len(embedding)) ** 0.5
        self.weight = nn.Parameter(torch.zeros(count, width))
        directions = nn.functional.normalize(torch.as_tensor(embedding), dim=1)
        self.register_buffer("directions", directions, persistent=False)
        self.register_buffer("frequencies", FREQUENCY * torch.randn(embedding.shape[1], count))
        self.tabulate()
        self.register_load_state_dict_post_hook(FourierFeatures.tabulate)

    def tabulate(self, *_: object) -> None:
        self.register_buffer("table", (self.directions @ self.frequencies).sin_(), persistent=False)

    def forward(self, x: Tensor, pooled: Tensor | None = None) -> Tensor:
        """Map (samples, features) to (samples, width). `pooled` is x @ table, where that is already known."""
        return (x @ self.table if pooled is None else pooled) @ self.weight * self.scale
