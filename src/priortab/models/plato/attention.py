"""Each sample's attention over the edges between features (equation 3d)."""

import torch
from scipy import sparse
from torch import Tensor, nn
from torch.utils.checkpoint import checkpoint

from priortab.models.networks.sparse import Pattern
from priortab.models.plato.compiled import CompiledAttention, CompiledSpread

MAX_HIDDEN_VALUES = 2**26  # of the attention network, held at once on a GPU


class Attention(nn.Module):
    def __init__(self, neighbours: sparse.csr_array, hidden: int) -> None:
        """Build the attention network. `neighbours` is (features, features) and has an entry in every row."""
        super().__init__()
        self.edges = Pattern(neighbours)
        self.hidden = nn.Linear(2, hidden)
        self.score = nn.Linear(hidden, 1, bias=False)  # a bias would cancel in the softmax

    def stacked(self) -> Tensor:
        """Return (hidden, 4): each unit's weights for x_j and x_k, its bias, and its weight in the score."""
        return torch.cat([self.hidden.weight, self.hidden.bias[:, None], self.score.weight.T], dim=1)

    def forward(self, x: Tensor) -> Tensor:
        """Map (samples, features) to (samples, edges). The edges into each feature sum to 1."""
        attend = CompiledAttention.apply if x.is_cpu else torch_attention
        return attend(self.edges, x, self.stacked())

    def spread(self, x: Tensor, beta: float, rounds: int) -> Tensor:
        """Compute (S')^rounds x for each sample, (samples, features), where S = beta A + (1 - beta) I."""
        spread = CompiledSpread.apply if x.is_cpu else torch_spread
        return spread(self.edges, x, self.stacked(), beta, rounds)


def torch_attention(edges: Pattern, x: Tensor, network: Tensor) -> Tensor:
    """Compute the attention on a GPU, a chunk of edges at a time, and again in the backward pass."""
    size = max(1, MAX_HIDDEN_VALUES // (len(x) * len(network)))
    chunks = zip(edges.row.split(size), edges.column.split(size), strict=True)
    scores = torch.cat(
        [checkpoint(_scores, x, network, *chunk, use_reentrant=False) for chunk in chunks], dim=1
    )
    index = edges.row.expand_as(scores)
    largest = torch.full_like(x, -torch.inf).scatter_reduce(1, index, scores.detach(), "amax")
    weights = torch.exp(scores - largest[:, edges.row])
    return weights / torch.zeros_like(x).scatter_add(1, index, weights)[:, edges.row]


def _scores(x: Tensor, network: Tensor, row: Tensor, column: Tensor) -> Tensor:
    pairs = torch.stack([x[:, row], x[:, column]], dim=2)
    return torch.relu(nn.functional.linear(pairs, network[:, :2], network[:, 2])) @ network[:, 3]


def torch_spread(edges: Pattern, x: Tensor, network: Tensor, beta: float, rounds: int) -> Tensor:
    attention = torch_attention(edges, x, network)
    for _ in range(rounds):
        x = ((1 - beta) * x).index_add(1, edges.column, attention * x[:, edges.row], alpha=beta)
    return x
