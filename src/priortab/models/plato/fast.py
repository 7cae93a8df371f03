"""PLATO's first layer by exact algebra, for the identity sigma. docs/methods.md derives each step."""

import numpy as np
import torch
from scipy import sparse
from torch import Tensor, nn

from priortab.models.plato.attention import Attention
from priortab.models.plato.fourier import FourierFeatures

CACHED_FEATURES = 16384


class FirstLayer(nn.Module):
    """sum_j x_j P(Q_j) / sqrt(features), where Q = S^rounds M and S = beta A + (1 - beta) I."""

    embedding: Tensor  # M, (features, dimensions)

    def __init__(
        self,
        embedding: np.ndarray,
        neighbours: sparse.csr_array,
        predictor: nn.Sequential,
        hidden: int,
        rounds: int,
        beta: float,
        waves: FourierFeatures | None = None,
    ) -> None:
        """Build the layer. `predictor` is P, with a linear map at both ends; `hidden` is the attention's width."""
        super().__init__()
        self.predictor, self.rounds, self.beta, self.waves = predictor, rounds, beta, waves
        self.attention = Attention(neighbours, hidden)
        self.register_buffer("embedding", torch.as_tensor(embedding), persistent=False)

    def fixed_part(self, x: Tensor) -> Tensor | None:
        return x @ self.waves.table if self.waves else None

    def forward(self, x: Tensor, fixed: Tensor | None = None) -> Tensor:
        """Map (samples, features) to (samples, width)."""
        return self.predicted(x) + self.waves(x, fixed) if self.waves else self.predicted(x)

    def predicted(self, x: Tensor) -> Tensor:
        """Apply the weights that P predicts, (samples, features) -> (samples, width)."""
        (pooled, weight), (total, bias) = self._predictor_terms(x)
        return pooled @ weight + total @ bias

    def linear_terms(self, x: Tensor, fixed: Tensor | None = None) -> list[tuple[Tensor, Tensor]]:
        terms = self._predictor_terms(x)
        if self.waves:
            pooled = x @ self.waves.table if fixed is None else fixed
            terms.append((pooled * self.waves.scale, self.waves.weight))
        return terms

    def pool(self, x: Tensor) -> Tensor:
        """Sum the input of P's last linear map over the features, weighted by their values."""
        return self._pool_embeddings(x) if len(self.predictor) == 1 else self._pool_hidden(x)

    def _predictor_terms(self, x: Tensor) -> list[tuple[Tensor, Tensor]]:
        """Pair P's last weights and bias with their inputs. That map commutes with the sum over features."""
        last, root = self.predictor[-1], x.shape[1] ** 0.5
        assert isinstance(last, nn.Linear)
        return [(self.pool(x) / root, last.weight.T), (x.sum(dim=1, keepdim=True) / root, last.bias[None])]

    def _pool_embeddings(self, x: Tensor) -> Tensor:
        """Pool for a one-layer P, where x' S^R M = ((S')^R x)' M, so that a single column is propagated."""
        return (self.attention.spread(x, self.beta, self.rounds) if self.rounds else x) @ self.embedding

    def _pool_hidden(self, x: Tensor) -> Tensor:
        """Pool for a deeper P. Its first linear map commutes with S, so only its few columns are propagated."""
        projected, middle = self.predictor[0](self.embedding), self.predictor[1:-1]
        if not self.rounds:
            return x @ middle(projected)
        # On a CPU, as few samples at a time as keep its threads busy, so that their columns stay in its cache.
        size = max(torch.get_num_threads(), CACHED_FEATURES // x.shape[1]) if x.is_cpu else len(x)
        parts = zip(x.split(size), self.attention(x).split(size), strict=True)
        pooled = [part[:, None] @ middle(self._propagate(edges, projected[None])) for part, edges in parts]
        return torch.cat(pooled)[:, 0]

    def _propagate(self, attention: Tensor, columns: Tensor) -> Tensor:
        for _ in range(self.rounds):
            columns = self.attention.edges(attention, columns, keep=1 - self.beta)
        return columns
