"""PLATO's settings, search space and layers."""

from typing import Annotated, Any, ClassVar, Literal, cast

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveInt, model_validator
from torch import Tensor, nn

from priortab.models.base import Hyperparameters, Size
from priortab.models.networks.layers import ACTIVATIONS, Activation, quiet
from priortab.models.networks.network import EncoderNetwork, LayerSettings
from priortab.models.networks.small_cohorts import SmallCohortNetwork, SolvedSettings
from priortab.models.networks.training import default_batch_size
from priortab.models.plato.fast import FirstLayer
from priortab.models.plato.fourier import FourierFeatures
from priortab.models.spaces import Choice, Integer, Real, Space

PAPER_SPACE: Space = {
    "learning_rate": Real(1e-4, 5e-3, log=True),
    "batch_size": Choice([16, 32, 64]),
    "weight_decay": Real(1e-5, 1e-2, log=True, or_zero=True),
    "beta": Real(1e-4, 1e-1, log=True),
    "attention_width": Integer(16, 512),
    "predictor_layers": Integer(2, 6),
    "predictor_width": Integer(16, 512),
}


class PlatoSettings(LayerSettings, SolvedSettings):
    noise: NonNegativeFloat = 1.5
    warm_up: NonNegativeInt = 32
    patience: PositiveInt | None = 10
    averaging: bool = True
    waves: NonNegativeInt = 1024
    """Random Fourier features of the embedding that also predict the first layer. The paper has 0."""
    rounds: NonNegativeInt = 2
    """Rounds of message passing."""
    beta: Annotated[float, Field(ge=0, le=1)] = 0.1
    """The neighbours' share in each round."""
    sigma: Activation = "identity"
    """An activation after each round. Any but the identity takes the far slower direct path."""
    attention_width: PositiveInt = 16
    """Hidden units of the attention network."""
    predictor_layers: PositiveInt = 1
    """Layers of P, the network that predicts the first layer."""
    predictor_width: PositiveInt = 32
    """Units in each of P's hidden layers."""
    shared_predictor: bool = False
    """Whether one P serves all modalities and the drugs, as in the paper."""
    small_start: bool = True
    """Whether P's last layer starts ten times smaller than usual."""
    search_space: Literal["wide", "paper"] = "wide"
    """`paper` keeps to the ranges of the paper's Appendix A, in the search and in the defaults."""

    @model_validator(mode="before")
    @classmethod
    def _start_within_the_ranges(cls, keys: Any) -> Any:
        is_paper = isinstance(keys, dict) and keys.get("search_space") == "paper"
        return {"predictor_layers": 2, "batch_size": 16} | keys if is_paper else keys


class DrugWeights(nn.Module):
    """Drugs are features too: P predicts their weights. One with no node gets a learned vector."""

    treatment_drugs: Tensor
    embedding: Tensor

    def __init__(
        self, predictor: nn.Sequential, treatment_drugs: np.ndarray, embedding: np.ndarray, width: int
    ) -> None:
        super().__init__()
        self.predictor = predictor
        self.register_buffer(
            "treatment_drugs", torch.as_tensor(treatment_drugs, dtype=torch.float32), persistent=False
        )
        self.register_buffer("embedding", torch.as_tensor(embedding), persistent=False)
        self.learned = nn.Parameter(torch.zeros(len(embedding), width))

    def forward(self) -> Tensor:
        has_node = self.embedding.any(dim=1, keepdim=True)
        return self.treatment_drugs @ torch.where(has_node, self.predictor(self.embedding), self.learned)


class Plato(SmallCohortNetwork[PlatoSettings], EncoderNetwork[PlatoSettings]):
    Settings = PlatoSettings
    small_cohort: ClassVar = {
        "learning_rate": 4e-3,
        "noise": 0.0,
        "variance_weighting": True,
        "least_squares": 0.85,
    }
    space: ClassVar = PAPER_SPACE | {
        "batch_size": Choice([4, 8, 16, 32, 64]),
        "attention_width": Integer(16, 512, log=True),
        "predictor_layers": Integer(1, 6, log=True),
        "predictor_width": Integer(16, 512, log=True),
        "noise": Real(0, 3),
        "width": Integer(16, 512, log=True),
    }

    @classmethod
    def space_for(cls, fixed: Hyperparameters) -> Space:
        return PAPER_SPACE if fixed.get("search_space") == "paper" else cls.space

    def encoder(self) -> FirstLayer:
        settings, prior = self.settings, self.context.prior
        assert prior.embedding is not None
        embedding = prior.embedding[prior.gene] if settings.shared_predictor else prior.feature_embedding()
        neighbours, predictor = prior.feature_neighbours(), self.predictor(embedding.shape[1])
        if settings.small_start:
            quiet(predictor[-1])
        waves = FourierFeatures(embedding, settings.waves, settings.width) if settings.waves else None
        parts = (
            embedding,
            neighbours,
            predictor,
            settings.attention_width,
            settings.rounds,
            settings.beta,
            waves,
        )
        if settings.sigma == "identity":
            return FirstLayer(*parts)
        from priortab.models.plato.direct import DirectFirstLayer  # torch-geometric is slow to import

        layer = DirectFirstLayer(*parts)
        layer.sigma = ACTIVATIONS[settings.sigma]().forward
        return layer

    @classmethod
    def encoder_weights(cls, settings: PlatoSettings, size: Size) -> float:
        return settings.predictor_layers * settings.predictor_width**2 + 2 * settings.waves * settings.width

    @classmethod
    def memory(cls, settings: PlatoSettings, size: Size) -> float:
        """Estimate the memory: mostly the Fourier features, and what a batch keeps for the backward pass."""
        columns = settings.predictor_width if settings.predictor_layers > 1 else 1
        values = (4 if columns > 1 else 3) * size.edges
        values += size.features * columns * (2 * settings.rounds + settings.predictor_layers)
        if settings.sigma != "identity":
            values += size.edges * (settings.attention_width + 400 * settings.rounds)
        batch = min(settings.batch_size or default_batch_size(size.samples, size.rows), size.samples)
        return 4.0 * (values * batch + size.features * settings.waves) + super().memory(settings, size)

    def treatments(self, encoder: nn.Module) -> nn.Module:
        drugs = self.context.prior.drug_embedding
        if drugs is None or not len(drugs):
            return super().treatments(encoder)
        assert isinstance(encoder, FirstLayer)
        predictor = encoder.predictor if self.settings.shared_predictor else self.predictor(drugs.shape[1])
        return DrugWeights(predictor, self.context.treatment_drugs, drugs, self.settings.width)

    def attention_edges(self) -> np.ndarray:
        """Return the (edges, 2) features and the neighbours that they attend to; none without message passing."""
        if not (self.settings.rounds and self.settings.beta):
            return np.zeros((0, 2), int)
        edges = cast(FirstLayer, self.net.encoder).attention.edges
        return torch.stack([edges.row, edges.column], dim=1).cpu().numpy()

    @torch.no_grad()
    def attention(self, profiles: np.ndarray) -> np.ndarray:
        """Return the (samples, edges) attention, which sums to 1 over each feature's neighbours."""
        x = self.net.input_scale(torch.as_tensor(profiles, device=self.context.device))
        return cast(FirstLayer, self.net.encoder).attention(x).cpu().numpy()

    def predictor(self, dimensions: int) -> nn.Sequential:
        """Build P, which maps an embedding to a node's weights in the first layer."""
        layers = nn.Sequential()
        for _ in range(self.settings.predictor_layers - 1):
            layers.extend([nn.Linear(dimensions, self.settings.predictor_width), nn.ReLU()])
            dimensions = self.settings.predictor_width
        return layers.append(nn.Linear(dimensions, self.settings.width))
