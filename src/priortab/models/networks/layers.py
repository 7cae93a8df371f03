"""The skeleton of a network: an encoder of profiles, joined by treatments and covariates, then dense layers."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import torch
from torch import Tensor, nn

Activation = Literal["relu", "tanh", "sigmoid", "leaky_relu", "gelu", "identity"]
ACTIVATIONS: dict[str, type[nn.Module]] = {
    "relu": nn.ReLU,
    "tanh": nn.Tanh,
    "sigmoid": nn.Sigmoid,
    "leaky_relu": nn.LeakyReLU,
    "gelu": nn.GELU,
    "identity": nn.Identity,
}
MAX_STD_RATIO = 3.0  # so that a table's arbitrary units cannot silence a column


@dataclass(frozen=True)
class Batch:
    """All the rows of a few samples. Each profile is held, and encoded, once."""

    rows: np.ndarray  # (rows,) positions in the inputs
    profiles: Tensor  # (samples, features)
    position: Tensor  # (rows,) positions in `profiles`
    treatment: Tensor  # (rows,)
    covariates: Tensor  # (rows, covariates)
    fixed: Tensor | None = None  # (samples, columns): the net's `fixed_part`, where it was kept


class Net(nn.Module):
    """What the training loop trains. `forward` gives (rows, outputs), to be added to the naive scores."""

    def penalty(self) -> Tensor | None:
        """Return a term to add to the loss of the batch just seen, if any."""
        return None

    def fixed_part(self, profiles: Tensor) -> Tensor | None:
        """Do any costly work that no weight affects, which training needs only once for each sample."""
        return None


class FeatureScale(nn.Module):
    """Gives z-scored features back their standard deviations, relative to their modality's median."""

    scale: Tensor

    def __init__(self, features: int) -> None:
        super().__init__()
        self.register_buffer("scale", torch.ones(features))

    def fit(self, std: np.ndarray, modality: np.ndarray) -> None:
        ratio = np.ones(len(std))
        for number in np.unique(modality[std > 0]):
            part = (modality == number) & (std > 0)
            ratio[part] = (std[part] / np.median(std[part])).clip(1 / MAX_STD_RATIO, MAX_STD_RATIO)
            ratio[part] /= np.sqrt(np.mean(ratio[part] ** 2))
        self.scale.copy_(torch.as_tensor(ratio))

    def forward(self, x: Tensor) -> Tensor:
        return x * self.scale


class TreatmentTable(nn.Module):
    """First-layer input of every treatment, (treatments, width): a linear map of its features."""

    features: Tensor

    def __init__(self, features: np.ndarray, width: int) -> None:
        super().__init__()
        self.register_buffer("features", torch.as_tensor(features), persistent=False)
        self.weight = nn.Parameter(torch.randn(features.shape[1], width) * 0.5)

    def forget_all_but(self, treatments: np.ndarray) -> None:
        """Zero the weights of columns that none of these treatments has: untrained, they would be pure noise."""
        self.weight.data[~self.features[treatments].any(dim=0)] = 0

    def forward(self) -> Tensor:
        return self.features @ self.weight


class Skeleton(Net):
    def __init__(
        self,
        encoder: nn.Module,
        treatments: nn.Module,
        covariates: int,
        width: int,
        body: nn.Module,
        outputs: int,
    ) -> None:
        """Join the layers. `encoder` maps (samples, features), and `treatments` nothing, to the first `width`."""
        super().__init__()
        self.encoder, self.treatments, self.body = encoder, treatments, body
        self.input_scale: nn.Module = nn.Identity()
        self.covariate_weight = nn.Parameter(torch.zeros(covariates, width))
        # A head of zeros, so that training starts from the naive model.
        self.head = nn.Linear(width + covariates, outputs)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def fixed_part(self, profiles: Tensor) -> Tensor | None:
        """Return the encoder's fixed part, if it has one. It takes that back as its second argument."""
        compute = getattr(self.encoder, "fixed_part", None)
        return compute(self.input_scale(profiles)) if compute else None

    def penalty(self) -> Tensor | None:
        compute = getattr(self.encoder, "penalty", None)
        return compute() if compute else None

    def represent(self, batch: Batch) -> Tensor:
        x = self.input_scale(batch.profiles)
        genes = (self.encoder(x) if batch.fixed is None else self.encoder(x, batch.fixed))[batch.position]
        return self.body(
            genes + self.treatments()[batch.treatment] + batch.covariates @ self.covariate_weight
        )

    def forward(self, batch: Batch) -> Tensor:
        return self.head(torch.cat([self.represent(batch), batch.covariates], dim=1))


def quiet(layer: nn.Module) -> nn.Module:
    """Shrink a layer's starting weights tenfold, so that what is learned soon outweighs the random draw."""
    for parameter in layer.parameters():
        parameter.data *= 0.1
    return layer


def dense_layers(width: int, layers: int, activation: str, dropout: float) -> nn.Sequential:
    """Build the activation of a first hidden layer, and the `layers` - 1 that follow it."""
    stack = nn.Sequential(ACTIVATIONS[activation](), nn.Dropout(dropout))
    for _ in range(layers - 1):
        stack.extend([nn.Linear(width, width), ACTIVATIONS[activation](), nn.Dropout(dropout)])
    return stack
