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


@dataclass(frozen=True)
class Batch:
    """All the rows of a few samples. Each profile is held, and encoded, once."""

    rows: np.ndarray  # (rows,) positions in the inputs
    profiles: Tensor  # (samples, features)
    position: Tensor  # (rows,) positions in `profiles`
    treatment: Tensor  # (rows,)
    covariates: Tensor  # (rows, covariates)


class Net(nn.Module):
    """What the training loop trains. `forward` gives (rows, outputs), to be added to the naive scores."""

    def penalty(self) -> Tensor | None:
        """A term added to the loss of the batch just seen."""
        return None


class TreatmentTable(nn.Module):
    """First-layer input of every treatment, (treatments, width): a linear map of its features."""

    features: Tensor

    def __init__(self, features: np.ndarray, width: int) -> None:
        super().__init__()
        self.register_buffer("features", torch.as_tensor(features), persistent=False)
        self.weight = nn.Parameter(torch.randn(features.shape[1], width) * 0.5)

    def forget_all_but(self, treatments: np.ndarray) -> None:
        """A column that none of them has is never trained, and its random start would be pure noise."""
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
        """`encoder` maps (samples, features), and `treatments` nothing, to the first layer's `width`."""
        super().__init__()
        self.encoder, self.treatments, self.body = encoder, treatments, body
        self.covariate_weight = nn.Parameter(torch.zeros(covariates, width))
        # A head of zeros, so that training starts from the naive model.
        self.head = nn.Linear(width + covariates, outputs)
        nn.init.zeros_(self.head.weight)
        nn.init.zeros_(self.head.bias)

    def represent(self, batch: Batch) -> Tensor:
        genes = self.encoder(batch.profiles)[batch.position]
        return self.body(
            genes + self.treatments()[batch.treatment] + batch.covariates @ self.covariate_weight
        )

    def forward(self, batch: Batch) -> Tensor:
        return self.head(torch.cat([self.represent(batch), batch.covariates], dim=1))


def quiet(layer: nn.Module) -> nn.Module:
    """Starts ten times smaller than usual, so that what is learned soon outweighs the random draw."""
    for parameter in layer.parameters():
        parameter.data *= 0.1
    return layer


def dense_layers(width: int, layers: int, activation: str, dropout: float) -> nn.Sequential:
    """The activation of a first hidden layer, and the `layers` - 1 that follow it."""
    stack = nn.Sequential(ACTIVATIONS[activation](), nn.Dropout(dropout))
    for _ in range(layers - 1):
        stack.extend([nn.Linear(width, width), ACTIVATIONS[activation](), nn.Dropout(dropout)])
    return stack
