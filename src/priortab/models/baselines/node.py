"""Neural oblivious decision ensembles (Popov et al. 2020), by pytorch-tabular, as the encoder of profiles."""

import warnings
from typing import Annotated, Any, ClassVar

import numpy as np
import torch
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from priortab.models.base import Size
from priortab.models.baselines.mlp import RivalSettings, WideLinear
from priortab.models.inputs import Inputs
from priortab.models.networks.network import EncoderNetwork
from priortab.models.spaces import Integer, Real

LEAF_VALUES = 4
THRESHOLD_SAMPLES = 256  # the splits start at random quantiles of this many training samples


class NodeSettings(RivalSettings):
    learning_rate: PositiveFloat = 5e-3
    weight_decay: NonNegativeFloat = 0.0
    epochs: PositiveInt = 100
    tree_layers: PositiveInt = 1
    """Layers of trees."""
    trees: PositiveInt = 24
    """Trees in each layer."""
    depth: Annotated[int, Field(ge=1, le=12)] = 3
    """The depth of each tree."""


class Entmax(torch.autograd.Function):
    """1.5-entmax, max(x / 2 - tau, 0)^2 summing to 1. Newton's method finds tau; the library sorts, slowly."""

    @staticmethod
    def forward(ctx: Any, logits: Tensor, dim: int) -> Tensor:
        root = ((logits - logits.amax(dim, keepdim=True)) / 2 + 1).clamp_(min=0)
        for _ in range(50):
            # The norm is convex in tau, so tau only rises, and what is cut to 0 stays there.
            norm = root.square().sum(dim, keepdim=True).sqrt()
            if not norm.max() > 1 + 1e-5:
                break
            root.sub_((norm - 1) * norm / root.sum(dim, keepdim=True)).clamp_(min=0)
        ctx.dim = dim
        ctx.save_for_backward(root)
        return root.square()

    @staticmethod
    def backward(ctx: Any, *gradients: Tensor) -> tuple[Tensor, None]:
        (root,) = ctx.saved_tensors
        weighted = gradients[0] * root
        mean = weighted.sum(ctx.dim, keepdim=True) / root.sum(ctx.dim, keepdim=True)
        return weighted.addcmul_(root, mean, value=-1), None


def entmax(logits: Tensor, dim: int) -> Tensor:
    return Entmax.apply(logits, dim)


class Node(EncoderNetwork[NodeSettings]):
    Settings = NodeSettings
    space: ClassVar = {
        "learning_rate": Real(1e-4, 1e-1, log=True),
        "tree_layers": Integer(1, 3, log=True),
        "trees": Integer(2, 128, log=True),
        "depth": Integer(1, 6),
    }

    @classmethod
    def encoder_weights(cls, settings: NodeSettings, size: Size) -> float:
        """Count the values held: each split weighs every column, twice, and each sample meets every leaf."""
        trees = settings.trees * settings.tree_layers
        per_split = 2 * (size.features + trees * LEAF_VALUES) + THRESHOLD_SAMPLES * 2**settings.depth / 2
        return trees * settings.depth * per_split

    def encoder(self) -> nn.Module:
        settings, features = self.settings, self.context.features
        if not features:  # covariates alone
            return WideLinear(0, settings.width)
        trees = settings.trees * settings.tree_layers
        with warnings.catch_warnings(action="ignore"):  # of its own deprecations, and of small cohorts
            from pytorch_tabular.models.common.layers.activations import entmoid15
            from pytorch_tabular.models.node.architecture_blocks import DenseODSTBlock

            forest = DenseODSTBlock(
                features,
                settings.trees,
                settings.tree_layers,
                LEAF_VALUES,
                flatten_output=True,
                depth=settings.depth,
                choice_function=entmax,
                bin_function=entmoid15,
            )
            if self.train is not None:
                self._place_thresholds(forest, self.train)
        return nn.Sequential(forest, WideLinear(trees * LEAF_VALUES, settings.width))

    @torch.no_grad()
    def _place_thresholds(self, forest: nn.Module, train: Inputs) -> None:
        """Start the splits at training quantiles, as the library does on its first call from NumPy's global seed."""
        chosen = np.random.default_rng(self.context.seed).permutation(train.samples)[:THRESHOLD_SAMPLES]
        state = np.random.get_state()  # noqa: NPY002
        np.random.seed(self.context.seed % 2**32)  # noqa: NPY002
        forest(torch.as_tensor(train.profiles[chosen]))
        np.random.set_state(state)  # noqa: NPY002
