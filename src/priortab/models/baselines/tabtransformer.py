"""TabTransformer (Huang et al. 2020), adapted to tables that are all numbers.

In the original only categorical columns pass through attention, and numeric ones are layer-normalised and go
straight to the perceptron; on omics it would be just that perceptron. Here numeric columns take both roads.
They are too many to be a token each, so each run of neighbouring columns is mapped linearly to one token.
"""

from typing import TYPE_CHECKING, Any, ClassVar, Self

import torch
from pydantic import PositiveInt, model_validator
from torch import Tensor, nn

from priortab.models.base import Hyperparameters, Size
from priortab.models.baselines.mlp import FULL_SPEED_INPUTS, RivalSettings, WideLinear
from priortab.models.networks.layers import ACTIVATIONS, Activation
from priortab.models.networks.network import EncoderNetwork
from priortab.models.networks.training import Fraction
from priortab.models.spaces import Choice, Integer, Real

if TYPE_CHECKING:
    from optuna import Trial


class TabTransformerSettings(RivalSettings):
    tokens: PositiveInt = 16
    """The runs of neighbouring columns, each of which is one token."""
    dimensions: PositiveInt = 16
    """The length of a token."""
    heads: PositiveInt = 4
    """Attention heads. They must divide `dimensions`."""
    blocks: PositiveInt = 2
    """Transformer blocks."""
    block_activation: Activation = "relu"
    """The activation of a block's feed-forward part."""
    attention_dropout: Fraction = 0.1
    """Dropout of the attention weights."""
    block_dropout: Fraction = 0.1
    """Dropout in the feed-forward part, and before each residual sum."""
    multiplier: PositiveInt = 4
    """The feed-forward part's width, as a multiple of `dimensions`."""

    @model_validator(mode="after")
    def _heads_divide_tokens(self) -> Self:
        if self.dimensions % self.heads:
            raise ValueError(
                f"{self.heads} heads cannot share {self.dimensions} dimensions; "
                "make dimensions a multiple of heads"
            )
        return self


class TokenEncoder(nn.Module):
    def __init__(self, features: int, settings: TabTransformerSettings) -> None:
        super().__init__()
        tokens, dimensions = max(min(settings.tokens, features), 1), settings.dimensions
        run = max(-(-features // tokens), 1)
        self.scale = min(1.0, FULL_SPEED_INPUTS / features) if features else 1.0  # as in WideLinear
        self.weight = nn.Parameter(torch.randn(tokens, run, dimensions) / (3 * run) ** 0.5 / self.scale)
        self.identity = nn.Parameter(torch.randn(tokens, dimensions))
        self.blocks = nn.Sequential(*(_block(settings) for _ in range(settings.blocks)))
        self.attended = WideLinear(tokens * dimensions, settings.width)
        self.bypass = WideLinear(features, settings.width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        tokens, run, _ = self.weight.shape
        runs = nn.functional.pad(x, (0, tokens * run - x.shape[1])).unflatten(1, (tokens, run))
        embedded = torch.einsum("str,trd->std", runs, self.weight) * self.scale + self.identity
        # The columns are standardised already, so the bypass needs no layer norm.
        return self.attended(self.blocks(embedded).flatten(1)) + self.bypass(x)


def _block(settings: TabTransformerSettings) -> nn.TransformerEncoderLayer:
    block = nn.TransformerEncoderLayer(
        settings.dimensions,
        settings.heads,
        settings.dimensions * settings.multiplier,
        settings.block_dropout,
        ACTIVATIONS[settings.block_activation](),
        batch_first=True,
    )
    block.self_attn.dropout = settings.attention_dropout
    return block


class TabTransformer(EncoderNetwork[TabTransformerSettings]):
    Settings = TabTransformerSettings
    space: ClassVar = {
        "dimensions": Choice([4, 8, 16, 32, 64, 128]),
        "heads": Choice([1, 2, 4, 8]),
        "blocks": Integer(1, 12, log=True),
        "attention_dropout": Real(0, 0.5),
        "block_dropout": Real(0, 0.5),
        "block_activation": Choice(["tanh", "relu", "leaky_relu"]),
        "multiplier": Integer(1, 10),
        "activation": Choice(["tanh", "relu", "leaky_relu"]),
        "dropout": Real(0, 0.5),
        "weight_decay": Real(1e-6, 1e-1, log=True),
        "learning_rate": Real(1e-5, 1e-2, log=True),
    }

    @classmethod
    def draw(cls, trial: "Trial", fixed: Hyperparameters) -> Hyperparameters:
        drawn: dict[str, Any] = super().draw(trial, fixed)
        return drawn | {"heads": min(drawn["heads"], drawn["dimensions"])}

    @classmethod
    def encoder_weights(cls, settings: TabTransformerSettings, size: Size) -> float:
        in_blocks = settings.blocks * (4 + 2 * settings.multiplier) * settings.dimensions**2
        return size.features * (settings.dimensions + settings.width) + in_blocks

    def encoder(self) -> TokenEncoder:
        return TokenEncoder(self.context.features, self.settings)
