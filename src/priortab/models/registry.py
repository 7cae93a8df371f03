"""Every model, by name. A model's module is imported only when it is needed."""

from collections.abc import Mapping
from dataclasses import dataclass
from importlib import import_module
from typing import TYPE_CHECKING, Any, Literal

from priortab.extras import require_installed
from priortab.tasks import TASKS

if TYPE_CHECKING:
    from priortab.models.base import Model


@dataclass(frozen=True)
class Entry:
    path: str  # module and class, under priortab.models
    tasks: tuple[str, ...] = tuple(TASKS)
    priors: tuple[Literal["graph", "mask"], ...] = ()  # a model with any gets a shuffled control
    needs_priors: bool = True  # whether it cannot do without them
    references: bool = False  # whether it learns from earlier studies
    uses_features: bool = True
    importance: bool = False
    importance_is_gain: bool = False  # a gain is already a sum of squares
    # How predictions are explained, unless it is a network or a linear model.
    attribution: Literal["kernel_slopes", "tree_shap", "tree_paths"] | None = None
    slopes_by_treatment: bool = False  # whether its reliance on a feature sums each treatment's squared slope
    linear: bool = False  # whether its scores are a weighted sum of z-scores, which can be exported
    dense: bool = False  # whether every feature that varies gets a weight
    tunes_itself: bool = False  # whether it chooses its own penalty or size when there is no search
    votes: float = 1.0  # its weight in an ensemble before any data
    selects: bool = False  # whether it applies `top_features` itself, anew in each inner fold
    network: bool = False  # whether it trains in epochs and has a hidden layer to show
    gpu: Literal["torch", "xgboost"] | None = None  # the library through which it can use one
    ranks_only: bool = False  # whether its scores are on no known scale, so that no ensemble can sum them
    expands_rows: bool = False  # whether it builds a dense rows x features table
    transfers: bool = False  # whether its bundle can be another model's starting point
    pretrained: bool = False  # whether it starts from such a bundle
    libraries: tuple[str, ...] = ()  # the modules that it needs of priortab[paper]
    except_with: tuple[str, str] | None = None  # a setting and its default, at which it needs none

    @property
    def module(self) -> str:
        return f"priortab.models.{self.path.split(':')[0]}"

    @property
    def wired_by_mask(self) -> bool:
        """Whether it is a network whose first layer follows a mask, with attention over the features."""
        return self.network and "mask" in self.priors

    @property
    def attends(self) -> bool:
        """Whether it is a network with attention over a graph's edges."""
        return self.network and "graph" in self.priors

    @property
    def embeds(self) -> bool:
        """Whether it has a hidden layer, of its own or borrowed."""
        return self.network or self.pretrained

    def require_libraries(self, name: str, settings: Mapping[str, Any]) -> None:
        user = f'model "{name}"'
        if self.except_with:
            key, default = self.except_with
            if settings.get(key, default) == default:
                return
            user += f" with {key}: {settings[key]}"
        require_installed(user, *self.libraries)

    def load(self) -> "type[Model[Any]]":
        return getattr(import_module(self.module), self.path.split(":")[1])


MODELS = {
    "plato": Entry(
        "plato.model:Plato",
        priors=("graph",),
        importance=True,
        network=True,
        gpu="torch",
        transfers=True,
        libraries=("torch_geometric",),
        except_with=("sigma", "identity"),
    ),
    "stabnet": Entry(
        "stabnet:Stabnet", priors=("mask",), importance=True, network=True, gpu="torch", transfers=True
    ),
    "joint": Entry(
        "joint.model:Joint",
        priors=("graph", "mask"),
        needs_priors=False,
        references=True,
        importance=True,
        slopes_by_treatment=True,
        linear=True,
        dense=True,
        selects=True,
        votes=5.0,  # it is already a blend of five models or more
    ),
    "naive": Entry("baselines.naive:Naive", uses_features=False),
    "ridge": Entry("baselines.linear:Ridge", importance=True, linear=True, dense=True, tunes_itself=True),
    "lasso": Entry("baselines.reduced:Lasso", importance=True, linear=True, tunes_itself=True),
    "pca": Entry("baselines.reduced:Pca", importance=True, linear=True, dense=True, tunes_itself=True),
    "kernel_ridge": Entry(
        "baselines.kernel_ridge:KernelRidge",
        ("regression",),
        importance=True,
        attribution="kernel_slopes",
        dense=True,
    ),
    "xgboost": Entry(
        "baselines.boosting:Xgboost",
        importance=True,
        importance_is_gain=True,
        attribution="tree_shap",
        gpu="xgboost",
        expands_rows=True,
    ),
    "mlp": Entry("baselines.mlp:Mlp", importance=True, network=True, gpu="torch", transfers=True),
    "stg": Entry("baselines.stg:Stg", importance=True, network=True, gpu="torch"),
    "diet": Entry("baselines.diet:Diet", importance=True, network=True, gpu="torch"),
    "cnn": Entry("baselines.cnn:Cnn", importance=True, network=True, gpu="torch"),
    "tabtransformer": Entry(
        "baselines.tabtransformer:TabTransformer", importance=True, network=True, gpu="torch"
    ),
    "tabnet": Entry(
        "baselines.tabnet:Tabnet", importance=True, network=True, gpu="torch", libraries=("torch_frame",)
    ),
    "node": Entry(
        "baselines.node:Node", importance=True, network=True, gpu="torch", libraries=("pytorch_tabular",)
    ),
    "survival_boosting": Entry(
        "baselines.survival:SurvivalBoosting",
        ("survival",),
        importance=True,
        importance_is_gain=True,
        attribution="tree_paths",
        expands_rows=True,
        libraries=("sksurv", "skops"),
    ),
    "componentwise_boosting": Entry(
        "baselines.survival:ComponentwiseBoosting",
        ("survival",),
        importance=True,
        expands_rows=True,
        libraries=("sksurv", "skops"),
    ),
    "survival_svm": Entry(
        "baselines.survival:SurvivalSvm",
        ("survival",),
        importance=True,
        ranks_only=True,
        expands_rows=True,
        libraries=("sksurv", "skops"),
    ),
    "frozen": Entry("transfer:Frozen", gpu="torch", pretrained=True),
    "fine_tuned": Entry("transfer:FineTuned", gpu="torch", pretrained=True),
}
