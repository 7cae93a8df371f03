"""A multilayer perceptron, and the first layer that the other baseline networks share with it."""

from typing import ClassVar

from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from priortab.models.networks.layers import Activation
from priortab.models.networks.network import EncoderNetwork, LayerSettings
from priortab.models.networks.training import Fraction
from priortab.models.spaces import Integer, Real

FULL_SPEED_INPUTS = 256


class RivalSettings(LayerSettings):
    """Stated here, so that a change to PLATO's or sTabNet's defaults does not move their rivals."""

    learning_rate: PositiveFloat = 1e-3
    weight_decay: NonNegativeFloat = 1e-4
    epochs: PositiveInt = 200
    patience: PositiveInt | None = 20
    width: PositiveInt = 64
    layers: PositiveInt = 1
    activation: Activation = "relu"
    dropout: Fraction = 0.1


class WideLinear(nn.Linear):
    """An ordinary linear layer whose weights move more slowly the more inputs it has.

    Adam moves every weight by about the learning rate, so one step of a plain layer on 20,000 inputs shifts
    its outputs by many standard deviations.
    """

    def __init__(self, inputs: int, outputs: int, bias: bool = True) -> None:
        super().__init__(inputs, outputs, bias)
        self.scale = min(1.0, FULL_SPEED_INPUTS / max(inputs, 1))
        self.weight.data /= self.scale

    def forward(self, input: Tensor) -> Tensor:
        return super().forward(input) * self.scale


class Mlp(EncoderNetwork[RivalSettings]):
    Settings = RivalSettings
    space: ClassVar = {
        "layers": Integer(1, 8, log=True),
        "width": Integer(8, 512, log=True),
        "dropout": Real(0, 0.5, or_zero=True),
        "learning_rate": Real(1e-5, 1e-2, log=True),
        "weight_decay": Real(1e-6, 1e-3, log=True, or_zero=True),
    }

    def encoder(self) -> WideLinear:
        return WideLinear(self.context.features, self.settings.width)
