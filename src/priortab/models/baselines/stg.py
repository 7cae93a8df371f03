"""Stochastic gates (Yamada et al. 2020): a perceptron that learns which features to switch off."""

from typing import ClassVar

import torch
from pydantic import NonNegativeFloat, PositiveFloat
from torch import Tensor, nn

from priortab.models.baselines.mlp import RivalSettings, WideLinear
from priortab.models.networks.network import EncoderNetwork
from priortab.models.spaces import Choice, Integer, Real

# A gate has to travel 0.5 to close, and a small cohort stops after some hundred steps of the learning rate.
GATE_SPEED = 10.0


class StgSettings(RivalSettings):
    weight_decay: NonNegativeFloat = 0.0
    sigma: PositiveFloat = 0.5
    """The standard deviation of the gates' noise."""
    penalty: NonNegativeFloat = 0.1
    """Lambda, on the expected share of open gates."""


class GatedLinear(nn.Module):
    """A linear map of x_j z_j, where z_j = clip(mu_j + noise, 0, 1). There is noise only in training."""

    def __init__(self, features: int, settings: StgSettings) -> None:
        super().__init__()
        self.settings = settings
        self.shift = nn.Parameter(torch.zeros(features))
        self.linear = WideLinear(features, settings.width)

    @property
    def mu(self) -> Tensor:
        return 0.5 + GATE_SPEED * self.shift

    def forward(self, x: Tensor) -> Tensor:
        noise = self.settings.sigma * torch.randn_like(self.shift) if self.training else 0
        return self.linear(x * (self.mu + noise).clamp(0, 1))

    def penalty(self) -> Tensor:
        return self.settings.penalty * torch.special.ndtr(self.mu / self.settings.sigma).mean()


class Stg(EncoderNetwork[StgSettings]):
    Settings = StgSettings
    space: ClassVar = {
        "width": Integer(10, 500, log=True),
        "layers": Integer(1, 5),
        "activation": Choice(["tanh", "relu", "sigmoid"]),
        "learning_rate": Real(1e-4, 1e-1, log=True),
        "sigma": Real(0.001, 2),
        "penalty": Real(1e-3, 10, log=True),
    }

    def encoder(self) -> GatedLinear:
        return GatedLinear(self.context.features, self.settings)
