"""TabNet (Arik and Pfister 2021), by pytorch-frame, as the encoder of each sample's profile."""

from typing import Annotated, ClassVar

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from torch import Tensor, nn

from priortab.models.base import Size
from priortab.models.baselines.mlp import RivalSettings, WideLinear
from priortab.models.networks.network import EncoderNetwork
from priortab.models.spaces import Choice, Integer, Real


class TabnetSettings(RivalSettings):
    learning_rate: PositiveFloat = 3e-3
    weight_decay: NonNegativeFloat = 0.0
    epochs: PositiveInt = 100
    steps: PositiveInt = 3
    """Decision steps, each with its own mask of features."""
    step_width: PositiveInt = 16
    """The width of a step's decision, and of its attention."""
    relaxation: Annotated[float, Field(ge=1)] = 1.3
    """How freely steps reuse a feature. 1 lets only one step use it."""
    sparsity: NonNegativeFloat = 1e-3
    """The penalty on the masks' entropy."""


class AsColumns(nn.Module):
    """In place of the library's encoder of data frames: profiles are standardised tensors already."""

    def forward(self, x: Tensor) -> tuple[Tensor, None]:
        return x[:, :, None], None


def _unit_size(module: nn.Module, arguments: tuple[Tensor]) -> Tensor:
    return nn.functional.rms_norm(arguments[0], arguments[0].shape[1:], eps=1e-12)


class TabnetEncoder(nn.Module):
    def __init__(self, features: int, settings: TabnetSettings) -> None:
        from torch_frame import stype
        from torch_frame.data.stats import StatType
        from torch_frame.nn import StackEncoder, TabNet

        super().__init__()
        self.sparsity, self.entropy = settings.sparsity, None
        names, size = [str(column) for column in range(features)], settings.step_width
        self.tabnet = TabNet(
            settings.width,
            settings.steps,
            size,
            size,
            settings.relaxation,
            {name: {StatType.MEAN: 0.0, StatType.STD: 1.0} for name in names},
            {stype.numerical: names},
            {stype.numerical: StackEncoder()},
        )
        # Batch norm of the inputs would only add the noise of a batch of a few samples.
        self.tabnet.feature_encoder, self.tabnet.bn = AsColumns(), nn.Identity()
        first, *masked = self.tabnet.feat_transformers
        first.shared_glu_block.glu_layers[0].lin = WideLinear(features, 4 * size, bias=False)
        # A mask sums to 1, so it shrinks a wide profile to almost nothing. The paper's batch norm undoes
        # that, but the library leaves it out.
        for transformer in masked:
            transformer.register_forward_pre_hook(_unit_size)

    def forward(self, x: Tensor) -> Tensor:
        self.tabnet.train(self.training and len(x) > 1)  # one sample has no batch statistics
        if not self.training:
            return self.tabnet(x)
        encoded, self.entropy = self.tabnet(x, return_reg=True)
        return encoded

    def penalty(self) -> Tensor | None:
        entropy, self.entropy = self.entropy, None
        return None if entropy is None else self.sparsity * entropy


class Tabnet(EncoderNetwork[TabnetSettings]):
    Settings = TabnetSettings
    space: ClassVar = {
        "steps": Integer(3, 10, log=True),
        "step_width": Choice([2, 4, 8, 16, 32, 64]),
        "relaxation": Real(1, 2),
        "sparsity": Real(1e-6, 1e-1, log=True),
        "learning_rate": Real(1e-3, 1e-2),
    }

    @classmethod
    def encoder_weights(cls, settings: TabnetSettings, size: Size) -> float:
        return size.features * settings.step_width * (4 + settings.steps)

    def encoder(self) -> nn.Module:
        settings, features = self.settings, self.context.features
        if not features:  # covariates alone
            return WideLinear(0, settings.width)
        return TabnetEncoder(features, settings)
