"""A one-dimensional convolutional network over the features, in the order of the table."""

from typing import TYPE_CHECKING

from pydantic import PositiveInt
from torch import nn

from priortab.models.base import Hyperparameters, Size, zero_or
from priortab.models.baselines.mlp import RivalSettings, WideLinear
from priortab.models.networks.layers import ACTIVATIONS
from priortab.models.networks.network import EncoderNetwork

if TYPE_CHECKING:
    from optuna import Trial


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

    @staticmethod
    def space(trial: "Trial") -> Hyperparameters:
        return {
            "convolutions": trial.suggest_int("convolutions", 1, 3),
            "channels": trial.suggest_int("channels", 4, 16, log=True),
            "kernel": trial.suggest_categorical("kernel", [5, 9, 15]),
            "width": trial.suggest_int("width", 16, 128, log=True),
            "dropout": zero_or(trial, "dropout", 0, 0.5, log=False),
            "learning_rate": trial.suggest_float("learning_rate", 1e-4, 1e-2, log=True),
            "weight_decay": zero_or(trial, "weight_decay", 1e-6, 1e-3),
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
