"""A one-dimensional convolutional network over the features, in the order of the table."""

from typing import ClassVar

from pydantic import PositiveInt
from torch import nn

from priortab.models.base import Size
from priortab.models.baselines.mlp import RivalSettings, WideLinear
from priortab.models.networks.layers import ACTIVATIONS
from priortab.models.networks.network import EncoderNetwork
from priortab.models.spaces import Choice, Integer, Real


class CnnSettings(RivalSettings):
    convolutions: PositiveInt = 1
    """Convolutional layers."""
    channels: PositiveInt = 8
    """Channels of each."""
    kernel: PositiveInt = 5
    """The columns that a filter spans."""
    stride: PositiveInt = 4
    """The columns by which it moves."""


class Cnn(EncoderNetwork[CnnSettings]):
    """Strides shorten the table, not pooling: a column's position is its identity, which pooling would lose."""

    Settings = CnnSettings
    space: ClassVar = {
        "convolutions": Integer(1, 3),
        "channels": Integer(4, 16, log=True),
        "kernel": Choice([5, 9, 15]),
        "width": Integer(16, 128, log=True),
        "dropout": Real(0, 0.5, or_zero=True),
        "learning_rate": Real(1e-4, 1e-2, log=True),
        "weight_decay": Real(1e-6, 1e-3, log=True, or_zero=True),
    }

    @classmethod
    def encoder_weights(cls, settings: CnnSettings, size: Size) -> float:
        return size.features / settings.stride**settings.convolutions * settings.channels * settings.width

    def encoder(self) -> nn.Sequential:
        settings, length, channels = self.settings, self.context.features, 1
        layers = nn.Sequential(nn.Unflatten(1, (1, length)))
        for _ in range(settings.convolutions):
            steps = max(-(-length // settings.stride), 1)
            padding = max((steps - 1) * settings.stride + settings.kernel - length, 0)
            layers.append(nn.ZeroPad1d((0, padding)))
            layers.append(nn.Conv1d(channels, settings.channels, settings.kernel, settings.stride))
            layers.append(ACTIVATIONS[settings.activation]())
            length, channels = steps, settings.channels
        return layers.extend([nn.Flatten(), WideLinear(length * channels, settings.width)])
