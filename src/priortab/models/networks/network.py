"""A model that is a torch network. A new network only says how to build its layers."""

from abc import abstractmethod
from pathlib import Path
from typing import TypeVar

import numpy as np
import torch
from pydantic import PositiveInt
from torch import nn

from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.rows import Rows
from priortab.models.base import Hyperparameters, Model, Size
from priortab.models.inputs import Inputs
from priortab.models.modalities import feature_scales
from priortab.models.networks.layers import (
    Activation,
    FeatureScale,
    Net,
    Skeleton,
    TreatmentTable,
    dense_layers,
)
from priortab.models.networks.training import (
    Fraction,
    TrainingSettings,
    apply,
    batch_size,
    batches,
    train_net,
)

T = TypeVar("T", bound=TrainingSettings)
IMPORTANCE_SAMPLES = 2048
BYTES_PER_WEIGHT = 24  # the weight, its gradient, Adam's two moments, the best epoch's copy and a temporary


class Network(Model[T]):
    net: Net
    train: Inputs | None = None  # only while layers are built for a fit, for those that start from the data
    epochs: int

    @abstractmethod
    def build(self) -> Net:
        """Build fresh layers, from the settings and the context alone."""

    def start(self) -> None:
        torch.manual_seed(self.context.seed)
        torch.set_flush_denormal(True)  # weight decay drives unused weights there, where arithmetic is slow
        self.net = self.build().to(self.context.device).eval()

    @classmethod
    def needs_validation(cls, settings: T, train: Rows) -> bool:
        return settings.patience is not None

    def prepare(self, train: Inputs) -> None:
        """Build fresh layers, and suit them to these rows."""
        self.train = train
        self.start()
        self.train = None
        for module in self.net.modules():
            if isinstance(module, TreatmentTable):
                module.forget_all_but(np.unique(train.treatment))

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        self.prepare(train)
        self.epochs = train_net(self.net, train, validation, self.settings, self.context)

    def predict(self, inputs: Inputs) -> np.ndarray:
        return apply(self.net, inputs, batch_size(self.settings, inputs), self.context.device) + inputs.offset

    def best_params(self) -> Hyperparameters:
        return {"epochs": self.epochs, "patience": None}

    def save(self, folder: Path) -> None:
        weights = {name: value.cpu().numpy() for name, value in self.net.state_dict().items()}
        save_arrays(folder / "weights.safetensors", weights)

    def load(self, folder: Path) -> None:
        self.start()
        weights = load_arrays(folder / "weights.safetensors")
        self.net.load_state_dict({name: torch.as_tensor(value) for name, value in weights.items()})


class LayerSettings(TrainingSettings):
    width: PositiveInt = 64
    """Units in each dense hidden layer."""
    layers: PositiveInt = 1
    """Dense hidden layers."""
    activation: Activation = "relu"
    """The dense layers' activation."""
    dropout: Fraction = 0.1
    """The share of hidden units that each step leaves out."""
    variance_weighting: bool = False
    """Whether features that vary more count for more, where z-scores would make them equal."""


L = TypeVar("L", bound=LayerSettings)


class EncoderNetwork(Network[L]):
    """A network on the shared skeleton, which encodes each sample once, however many rows it has."""

    net: Skeleton

    @abstractmethod
    def encoder(self) -> nn.Module:
        """Build the layers that map (samples, features) to (samples, width)."""

    @classmethod
    def encoder_weights(cls, settings: L, size: Size) -> float:
        """Estimate how many weights the encoder trains."""
        return size.features * settings.width

    @classmethod
    def memory(cls, settings: L, size: Size) -> float:
        dense = settings.width * (settings.layers * settings.width + size.side)
        return BYTES_PER_WEIGHT * (cls.encoder_weights(settings, size) + dense)

    def treatments(self, encoder: nn.Module) -> nn.Module:
        return TreatmentTable(self.context.treatment_features, self.settings.width)

    def build(self) -> Skeleton:
        settings, context, encoder = self.settings, self.context, self.encoder()
        body = dense_layers(settings.width, settings.layers, settings.activation, settings.dropout)
        net = Skeleton(
            encoder, self.treatments(encoder), context.covariates, settings.width, body, context.task.outputs
        )
        if settings.variance_weighting:
            net.input_scale = FeatureScale(context.features)
        return net

    def prepare(self, train: Inputs) -> None:
        super().prepare(train)
        if isinstance(self.net.input_scale, FeatureScale):
            self.net.input_scale.fit(train.profiles.std, self.context.prior.modality)
            scales = feature_scales(train, self.context.task, self.context.prior.modality)
            self.net.input_scale.scale *= self.net.input_scale.scale.new_tensor(scales)

    def represent(self, inputs: Inputs) -> np.ndarray:
        return apply(self.net.represent, inputs, batch_size(self.settings, inputs), self.context.device)

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        return {"feature": self.attribution(train, None)}

    def attribution(self, train: Inputs, layer: nn.Module | None) -> np.ndarray:
        """Return the root mean square of gradient x value, for the profiles or for the output of a `layer`."""
        seen: list[torch.Tensor] = []
        hook = layer.register_forward_hook(lambda module, args, out: seen.append(out)) if layer else None
        squares, count = torch.zeros((), device=self.context.device), 0
        rng = np.random.default_rng(self.context.seed)
        for batch in batches(train, batch_size(self.settings, train), self.context.device, rng):
            seen[:] = [batch.profiles.requires_grad_()]
            scores = self.net(batch)
            if scores.shape[1] == 2:  # centred, the two logits mirror each other
                scores = scores.diff(dim=1) / 2**0.5
            elif scores.shape[1] > 2:  # adding a constant to all logits changes nothing
                scores = scores - scores.mean(dim=1, keepdim=True)
            for score in scores.sum(dim=0):
                (gradient,) = torch.autograd.grad(score, seen[-1], retain_graph=True)
                squares = squares + (gradient * seen[-1].detach()).square().sum(dim=0)
            count += len(batch.profiles)
            if count >= IMPORTANCE_SAMPLES:
                break
        if hook:
            hook.remove()
        return (squares / count).sqrt().cpu().numpy()
