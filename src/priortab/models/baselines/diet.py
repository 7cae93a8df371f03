"""Diet Networks (Romero et al. 2017): the first layer's weights are predicted from the data's own features."""

from typing import ClassVar, Literal

import numpy as np
import torch
from pydantic import PositiveInt
from torch import Tensor, nn

from priortab.data.arrays import indicator
from priortab.models.base import Size
from priortab.models.baselines.mlp import RivalSettings
from priortab.models.inputs import Inputs
from priortab.models.networks.network import EncoderNetwork
from priortab.models.solver import principal_axes
from priortab.models.spaces import Choice, Integer, Real

EMBEDDING_SAMPLES = 1024  # a larger cohort describes its features by a random draw of this many
TERCILES = (-0.43, 0.43)  # of a standard normal


class DietSettings(RivalSettings):
    embedding: Literal["principal", "random", "histogram"] = "principal"
    """How a feature's values in the training rows become its embedding."""
    dimensions: PositiveInt = 32
    """The length of a principal or random embedding."""
    predictor_width: PositiveInt = 32
    """Hidden units of the network that predicts the first layer."""


class PredictedLinear(nn.Module):
    """x W, where row j of W is a small network's output for feature j's embedding."""

    embedding: Tensor  # (features, dimensions)
    scale: Tensor

    def __init__(self, features: int, dimensions: int, settings: DietSettings) -> None:
        super().__init__()
        self.register_buffer("embedding", torch.zeros(features, dimensions))
        self.register_buffer("scale", torch.ones(1))
        self.hidden = nn.Sequential(nn.Linear(dimensions, settings.predictor_width, bias=False), nn.Tanh())
        self.last = nn.Linear(settings.predictor_width, settings.width)

    @torch.no_grad()
    def adopt(self, embedding: np.ndarray, profiles: np.ndarray) -> None:
        """Take an embedding, and scale so that the training profiles' sums over features have unit size."""
        if embedding.any():  # it is empty where no feature varies
            self.embedding[:, : embedding.shape[1]] = torch.as_tensor(
                embedding / np.mean(embedding**2) ** 0.5
            )
        size = (torch.as_tensor(profiles) @ self.hidden(self.embedding)).square().mean().sqrt()
        self.scale[:] = 1 / size if size > 0 else 1

    def forward(self, x: Tensor) -> Tensor:
        # The predictor's last map commutes with the sum over features, so W is never formed.
        return self.last(x @ self.hidden(self.embedding) * self.scale)


class Diet(EncoderNetwork[DietSettings]):
    Settings = DietSettings
    space: ClassVar = {
        "embedding": Choice(["principal", "random", "histogram"]),
        "layers": Integer(1, 8, log=True),
        "width": Integer(8, 512, log=True),
        "dropout": Real(0, 0.5, or_zero=True),
        "learning_rate": Real(1e-5, 1e-2, log=True),
        "weight_decay": Real(1e-6, 1e-3, log=True, or_zero=True),
    }

    @classmethod
    def encoder_weights(cls, settings: DietSettings, size: Size) -> float:
        """Count the embedding, whose values take half the memory of a weight. Few weights are trained."""
        return size.features * (settings.dimensions + settings.predictor_width + EMBEDDING_SAMPLES) / 2

    def encoder(self) -> PredictedLinear:
        settings, context = self.settings, self.context
        dimensions = 3 * self._group_count if settings.embedding == "histogram" else settings.dimensions
        layer = PredictedLinear(context.features, dimensions, settings)
        if self.train is not None:
            rng = np.random.default_rng(context.seed)
            chosen = rng.permutation(len(self.train.samples))[:EMBEDDING_SAMPLES]
            profiles = self.train.profiles[self.train.samples[chosen]]
            layer.adopt(self._embed(profiles, self._groups(self.train)[chosen], rng), profiles)
        return layer

    def _embed(self, profiles: np.ndarray, groups: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        """Embed the features, from training profiles and their (samples, groups) memberships."""
        if self.settings.embedding == "random":
            return profiles.T @ rng.standard_normal((len(profiles), self.settings.dimensions), np.float32)
        if self.settings.embedding == "principal":
            axes = principal_axes(profiles)[:, : self.settings.dimensions]
            return axes * np.linalg.norm(profiles @ axes, axis=0)
        level = np.digitize(profiles, TERCILES)
        shares = [(level == third).T @ groups / np.maximum(groups.sum(axis=0), 1e-9) for third in range(3)]
        return np.hstack([share - share.mean(axis=1, keepdims=True) for share in shares])

    @property
    def _group_count(self) -> int:
        return len(self.context.task.classes) or 3

    def _groups(self, train: Inputs) -> np.ndarray:
        """Return (samples, groups) indicators of each sample's classes, or else of its tercile of the residuals."""
        rows_of = indicator(train.position, len(train.samples)).T
        if self.context.task.classes:
            return (rows_of @ indicator(train.target, self._group_count)).toarray()
        residual = rows_of @ self.context.task.loss(train.offset, train.target)[1][:, 0] / rows_of.sum(axis=1)
        return indicator(np.digitize(residual, np.quantile(residual, [1 / 3, 2 / 3])), 3).toarray()
