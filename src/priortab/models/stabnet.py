"""sTabNet: attention over features, then a layer with one unit for each gene set or walk."""

from collections.abc import Callable
from typing import ClassVar, Literal, cast

import numpy as np
import torch
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse
from torch import Tensor, nn

from priortab.data.arrays import indicator
from priortab.models.inputs import Inputs
from priortab.models.networks.layers import ACTIVATIONS, Activation, quiet
from priortab.models.networks.network import EncoderNetwork, LayerSettings
from priortab.models.networks.small_cohorts import SmallCohortNetwork, SolvedSettings
from priortab.models.networks.sparse import SparseLinear
from priortab.models.networks.units import trace_units
from priortab.models.spaces import Choice, Integer, Real

# The paper's Table 1, for each feature: x is (samples, features) and w is (features,).
SCORES: dict[str, Callable[[Tensor, Tensor], Tensor]] = {
    "tanh": lambda x, w: torch.tanh(x * w),
    "dot": lambda x, w: x * w,
    "cosine": lambda x, w: nn.functional.normalize(x, dim=1) * nn.functional.normalize(w, dim=0),
    "scaled_dot": lambda x, w: x * w / len(w) ** 0.5,
}


class StabnetSettings(LayerSettings, SolvedSettings):
    attention: Literal["tanh", "dot", "cosine", "scaled_dot", "none"] = "tanh"
    """The score by which features attend."""
    attention_epsilon: PositiveFloat = 1e-3
    """Adam's epsilon for the attention weights. At the usual 1e-8 all move equally fast, which blurs their ranking."""
    unit_attention: bool = False
    """Whether a second attention layer weighs the units."""
    unit_activation: Activation = "tanh"
    """Of the gene-set or walk units. A set has only one, and a ReLU can die."""
    own_units: bool = True
    """Whether a feature in no set gets a unit of its own. Otherwise it is left out."""
    small_start: bool = True
    """Whether the sparse weights start ten times smaller than usual."""
    averaging: bool = True
    weight_decay: NonNegativeFloat = 1e-5  # at 1e-3, a drug screen's weak gradients lose to it
    noise: NonNegativeFloat = 1.0
    patience: PositiveInt | None = 10


class FeatureAttention(nn.Module):
    """x_j a_j, where a_j = n softmax_j(score(x, w)) w_j. The factor n keeps the scale."""

    def __init__(self, features: int, score: str, start: float = 0.1, adam_epsilon: float = 1e-3) -> None:
        super().__init__()
        self.adam_epsilon = adam_epsilon
        self.score = SCORES[score]
        self.weight = nn.Parameter(torch.full((features,), start))

    def forward(self, x: Tensor) -> Tensor:
        return x * torch.softmax(self.score(x, self.weight), dim=1) * (len(self.weight) * self.weight)


class MaskedEncoder(nn.Module):
    def __init__(self, mask: sparse.csr_array, settings: StabnetSettings) -> None:
        super().__init__()
        (units, features), score, epsilon = mask.shape, settings.attention, settings.attention_epsilon
        self.attention = nn.Identity() if score == "none" else FeatureAttention(features, score, 0.1, epsilon)
        self.units = nn.Sequential(SparseLinear(mask), ACTIVATIONS[settings.unit_activation]())
        if settings.small_start:  # or a feature's attention would follow its weights' signs, not the outcome
            quiet(self.units)
        self.unit_attention = (
            FeatureAttention(units, "tanh", 1.0, epsilon) if settings.unit_attention else nn.Identity()
        )
        self.dense = nn.Sequential(nn.Dropout(settings.dropout), nn.Linear(units, settings.width))

    @property
    def sparse_layer(self) -> SparseLinear:
        return cast(SparseLinear, self.units[0])

    @property
    def dense_layer(self) -> nn.Linear:
        return cast(nn.Linear, self.dense[1])

    def forward(self, x: Tensor) -> Tensor:
        return self.dense(self.unit_values(x))

    def linear_terms(self, x: Tensor) -> list[tuple[Tensor, Tensor]]:
        weight, bias = self.dense_layer.weight, self.dense_layer.bias
        return [(self.unit_values(x), weight.T), (x.new_ones(len(x), 1), bias[None])]

    def unit_values(self, x: Tensor) -> Tensor:
        """Return what each unit passes to the dense layer, (samples, units)."""
        # Sigmoid units rest at 0.5, and thousands of those would swamp the next layer.
        resting = self.units[1](x.new_zeros(()))
        return self.unit_attention(self.units(self.attention(x)) - resting)


class Stabnet(SmallCohortNetwork[StabnetSettings], EncoderNetwork[StabnetSettings]):
    Settings = StabnetSettings
    small_cohort: ClassVar = {
        "learning_rate": 3e-3,
        "noise": 0.0,
        "variance_weighting": True,
        "least_squares": 0.6,
    }
    space: ClassVar = {
        "learning_rate": Real(1e-4, 1e-2, log=True),
        "weight_decay": Real(1e-5, 1e-2, log=True, or_zero=True),
        "dropout": Real(0, 0.5),
        "noise": Real(0, 2),
        "width": Integer(16, 256, log=True),
        "unit_activation": Choice(["relu", "tanh"]),
    }

    def encoder(self) -> MaskedEncoder:
        mask = self.context.prior.mask()
        return MaskedEncoder(connect_all(mask) if self.settings.own_units else mask, self.settings)

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        """Return |w| where there is attention, and gradient x value where there is none."""
        encoder = self.net.encoder
        assert isinstance(encoder, MaskedEncoder)
        sets = self.context.prior.mask().shape[0]
        return {
            "feature": self._weigh(encoder.attention, train, None),
            "unit": self._weigh(encoder.unit_attention, train, encoder.units)[:sets],
        }

    def trace_units(self, inputs: Inputs, direction: np.ndarray) -> tuple[np.ndarray, sparse.csr_array]:
        """Return the gene sets' contributions to each row's score, and their genes' weights."""
        prior = self.context.prior
        assert prior.membership is not None
        sets = prior.membership.shape[1]
        return trace_units(self.net, cast(MaskedEncoder, self.net.encoder), sets, inputs, direction)

    def _weigh(self, attention: nn.Module, train: Inputs, layer: nn.Module | None) -> np.ndarray:
        if isinstance(attention, FeatureAttention):
            return attention.weight.detach().abs().cpu().numpy()
        return self.attribution(train, layer)


def connect_all(mask: sparse.csr_array) -> sparse.csr_array:
    """Add a unit to the mask, (units, features), for each feature that is in no set."""
    alone = np.flatnonzero(mask.sum(axis=0) == 0)
    return sparse.vstack([mask, indicator(alone, mask.shape[1])], format="csr")
