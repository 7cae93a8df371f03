"""Every model, by name. A model's module is imported only when it is needed."""

from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

if TYPE_CHECKING:
    from priortab.models.base import Model

ALL_TASKS = ("regression", "classification", "survival")


@dataclass(frozen=True)
class Entry:
    path: str  # module and class, under priortab.models
    tasks: tuple[str, ...] = ALL_TASKS
    priors: tuple[Literal["graph", "mask"], ...] = ()  # a model with any gets a shuffled control
    needs_priors: bool = True  # whether it cannot do without them
    references: bool = False  # whether it learns from earlier studies
    importance: bool = False
    selects: bool = False  # whether it applies `top_features` itself, anew in each inner fold
    network: bool = False  # whether it trains in epochs and has a hidden layer to show
    gpu: bool = False
    ranks_only: bool = False  # whether its scores are on no known scale, so that no ensemble can sum them
    expands_rows: bool = False  # whether it builds a dense rows x features table
    transfers: bool = False  # whether its bundle can be another model's starting point
    pretrained: bool = False  # whether it starts from such a bundle

    @property
    def module(self) -> str:
        return f"priortab.models.{self.path.split(':')[0]}"

    def load(self) -> "type[Model[Any]]":
        return getattr(import_module(self.module), self.path.split(":")[1])


MODELS = {
    "plato": Entry(
        "plato.model:Plato", priors=("graph",), importance=True, network=True, gpu=True, transfers=True
    ),
    "stabnet": Entry(
        "stabnet:Stabnet", priors=("mask",), importance=True, network=True, gpu=True, transfers=True
    ),
    "joint": Entry(
        "joint.model:Joint",
        priors=("graph", "mask"),
        needs_priors=False,
        references=True,
        importance=True,
        selects=True,
    ),
    "naive": Entry("baselines.naive:Naive"),
    "ridge": Entry("baselines.linear:Ridge", importance=True),
    "lasso": Entry("baselines.reduced:Lasso", importance=True),
    "pca": Entry("baselines.reduced:Pca", importance=True),
    "kernel_ridge": Entry("baselines.kernel_ridge:KernelRidge", ("regression",), importance=True),
    "xgboost": Entry("baselines.boosting:Xgboost", importance=True, gpu=True, expands_rows=True),
    "mlp": Entry("baselines.mlp:Mlp", importance=True, network=True, gpu=True, transfers=True),
    "stg": Entry("baselines.stg:Stg", importance=True, network=True, gpu=True),
    "diet": Entry("baselines.diet:Diet", importance=True, network=True, gpu=True),
    "cnn": Entry("baselines.cnn:Cnn", importance=True, network=True, gpu=True),
    "tabtransformer": Entry(
        "baselines.tabtransformer:TabTransformer", importance=True, network=True, gpu=True
    ),
    "tabnet": Entry("baselines.tabnet:Tabnet", importance=True, network=True, gpu=True),
    "node": Entry("baselines.node:Node", importance=True, network=True, gpu=True),
    "survival_boosting": Entry(
        "baselines.survival:SurvivalBoosting", ("survival",), importance=True, expands_rows=True
    ),
    "componentwise_boosting": Entry(
        "baselines.survival:ComponentwiseBoosting", ("survival",), importance=True, expands_rows=True
    ),
    "survival_svm": Entry(
        "baselines.survival:SurvivalSvm", ("survival",), importance=True, ranks_only=True, expands_rows=True
    ),
    "frozen": Entry("transfer:Frozen", gpu=True, pretrained=True),
    "fine_tuned": Entry("transfer:FineTuned", gpu=True, pretrained=True),
}
