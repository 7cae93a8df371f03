"""Models that start from another cohort's network: its frozen trunk under a linear model, or fine-tuning."""

from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.profiles import Profiles, moments
from priortab.errors import InputError
from priortab.models.base import Context, Size
from priortab.models.baselines.linear import PenaltySettings, Ridge
from priortab.models.inputs import Inputs
from priortab.models.networks.layers import Skeleton, TreatmentTable
from priortab.models.networks.network import EncoderNetwork
from priortab.models.networks.small_cohorts import SmallCohortNetwork, SmallCohortSettings
from priortab.models.networks.training import apply
from priortab.models.spaces import Real


class Align(nn.Module):
    """This cohort's features in the source's order. One that was not measured is 0, the mean.

    Each cohort is standardised on its own training rows, which is what makes different scales comparable.
    """

    columns: Tensor

    def __init__(self, columns: np.ndarray, scale: nn.Module) -> None:
        """Keep the alignment, and the `scale` that the source applied to its features before encoding them."""
        super().__init__()
        self.scale = scale
        self.register_buffer("columns", torch.as_tensor(columns), persistent=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.scale(nn.functional.pad(x, (0, 1))[:, self.columns])


def borrowed_net(context: Context) -> Skeleton:
    """Copy the source's encoder and dense layers, and add a new head, treatment weights and covariate weights."""
    assert context.source is not None
    source = context.source.predictor.model
    if not isinstance(source, EncoderNetwork):
        raise InputError("start_from names a model with no trunk; start from stabnet, plato or mlp")
    align = Align(context.source.columns, deepcopy(source.net.input_scale))
    encoder, width = nn.Sequential(align, deepcopy(source.net.encoder)), source.settings.width
    treatments = TreatmentTable(context.treatment_features, width)
    return Skeleton(
        encoder, treatments, context.covariates, width, deepcopy(source.net.body), context.task.outputs
    )


class FineTunedSettings(SmallCohortSettings):
    frozen_trunk: bool = False
    """Whether to fix the source's layers, and train a new dense layer and head, as the sTabNet paper does."""


class FineTuned(SmallCohortNetwork[FineTunedSettings]):
    Settings = FineTunedSettings
    small_cohort: ClassVar = {"learning_rate": 3e-3, "averaging": True}
    space: ClassVar = {"learning_rate": Real(1e-5, 1e-2, log=True)}

    def build(self) -> Skeleton:
        net = borrowed_net(self.context)
        if self.settings.frozen_trunk:
            width = net.covariate_weight.shape[1]
            net.encoder.requires_grad_(False)
            net.body = nn.Sequential(net.body.requires_grad_(False), nn.Linear(width, width), nn.ReLU())
        return net

    def represent(self, inputs: Inputs) -> np.ndarray:
        return apply(self.net.represent, inputs, 64, self.context.device)


class Frozen(Ridge):
    """The task's ridge model (logistic regression, in classification) on the trunk's last hidden layer."""

    def __init__(self, settings: PenaltySettings, context: Context) -> None:
        super().__init__(settings, context)
        self.trunk = borrowed_net(context).to(context.device).eval()
        self.scale: dict[str, np.ndarray] = {}

    @classmethod
    def memory(cls, settings: PenaltySettings, size: Size) -> float:
        """Return 0, as the features are read a batch at a time."""
        return 0.0

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        hidden = self.represent(train)
        self.scale = dict(zip(("mean", "spread"), moments(hidden, np.arange(len(hidden))), strict=True))
        super().fit(self._encoded(train), self._encoded(validation) if validation else None)

    def predict(self, inputs: Inputs) -> np.ndarray:
        return super().predict(self._encoded(inputs))

    def represent(self, inputs: Inputs) -> np.ndarray:
        trunk = self.trunk
        return apply(
            lambda batch: trunk.body(trunk.encoder(batch.profiles))[batch.position],
            inputs,
            64,
            self.context.device,
        )

    def _encoded(self, inputs: Inputs) -> Inputs:
        hidden = self.represent(inputs)
        return replace(
            inputs,
            profiles=Profiles(hidden, np.arange(hidden.shape[1]), self.scale["mean"], self.scale["spread"]),
            sample=np.arange(len(inputs)),
        )

    def save(self, folder: Path) -> None:
        super().save(folder)
        save_arrays(folder / "hidden.safetensors", self.scale)

    def load(self, folder: Path) -> None:
        super().load(folder)
        self.scale = load_arrays(folder / "hidden.safetensors")
