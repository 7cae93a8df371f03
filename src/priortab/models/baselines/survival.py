"""scikit-survival's gradient boosting, component-wise boosting and fast support vector machine."""

import warnings
from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, ClassVar, TypeVar

import numpy as np
from pydantic import Field, PositiveFloat, PositiveInt
from sklearn.exceptions import ConvergenceWarning
from sksurv.ensemble import ComponentwiseGradientBoostingSurvivalAnalysis, GradientBoostingSurvivalAnalysis
from sksurv.svm import FastSurvivalSVM

from priortab.config.section import Section
from priortab.data.arrays import FloatMatrix, indicator
from priortab.errors import InputError
from priortab.models.base import Hyperparameters, Size
from priortab.models.baselines.adapter import Adapter
from priortab.models.inputs import Inputs
from priortab.models.preprocessing import most_associated
from priortab.models.solver import principal_axes
from priortab.models.spaces import Integer, Real
from priortab.tasks.concordance import ranking_loss

Share = Annotated[float, Field(gt=0, le=1)]
COX_TYPES = (
    "sksurv.ensemble.survival_loss.CoxPH",
    "sksurv.functions.StepFunction",
    "sksurv.linear_model.coxph.BreslowEstimator",
)
ROUNDS = (5, 10, 15, 20, 30, 40, 60, 80, 110, 150, 200, 275, 375, 500)


class BoostingSettings(Section):
    rounds: PositiveInt | None = None
    """Boosting rounds. By default they are chosen on the validation rows, up to 500."""
    learning_rate: PositiveFloat = 0.3
    """The factor by which each round's step is shrunk."""
    subsample: Share = 1.0
    """The share of the rows that each round draws."""
    screened: PositiveInt = 500
    """It gets so many features, those with the largest Cox score statistic, as its time grows with them."""


B = TypeVar("B", bound=BoostingSettings)


class Boosting(Adapter[B]):
    @abstractmethod
    def booster(self) -> Any: ...

    @classmethod
    def columns(cls, settings: B, size: Size) -> int:
        return min(settings.screened, size.features)

    def choose_basis(self, train: Inputs) -> FloatMatrix:
        """Select the features with the largest Cox score statistic on the training rows."""
        kept = most_associated(train, self.context.task, self.settings.screened)
        return indicator(kept, train.profiles.width).T.tocsr()

    def candidates(self, train: Inputs) -> Iterator[tuple[Hyperparameters, Any]]:
        booster = self.booster().set_params(
            learning_rate=self.settings.learning_rate,
            subsample=self.settings.subsample,
            random_state=self.context.seed,
            warm_start=True,
        )
        for rounds in [self.settings.rounds] if self.settings.rounds else ROUNDS:
            yield {"rounds": rounds}, booster.set_params(n_estimators=rounds)


class TreeSettings(BoostingSettings):
    learning_rate: PositiveFloat = 0.1
    subsample: Share = 0.8
    screened: PositiveInt = 2000
    max_depth: PositiveInt = 3
    """The depth of each tree."""
    min_samples_leaf: PositiveInt = 5
    """The fewest rows in a leaf."""
    max_features: Share = 0.1
    """The share of the columns that each split draws."""


class SurvivalBoosting(Boosting[TreeSettings]):
    Settings = TreeSettings
    trusted = (
        *COX_TYPES,
        "sksurv.ensemble.boosting.GradientBoostingSurvivalAnalysis",
        "sklearn.tree._tree.Tree",
    )
    space: ClassVar = {
        "learning_rate": Real(0.03, 1, log=True),
        "subsample": Real(0.5, 1),
        "max_depth": Integer(1, 5),
        "min_samples_leaf": Integer(1, 30, log=True),
        "max_features": Real(0.02, 0.5, log=True),
    }

    def booster(self) -> GradientBoostingSurvivalAnalysis:
        return GradientBoostingSurvivalAnalysis(
            **self.settings.plain("max_depth", "min_samples_leaf", "max_features")
        )

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        return {"feature": self.basis @ self.estimator.feature_importances_[: self.basis.shape[1]]}

    def load(self, folder: Path) -> None:
        """Load and check the trees. scikit-learn follows their indices unchecked, so damage could crash it."""
        super().load(folder)
        for tree in (stage.tree_ for stage in self.estimator.estimators_.ravel()):
            inner = np.flatnonzero(tree.children_left != -1)
            children = np.stack([tree.children_left[inner], tree.children_right[inner]])
            columns = tree.feature[inner]
            sound = (children > inner) & (children < tree.node_count)
            if not (sound & (columns >= 0) & (columns < self.estimator.n_features_in_)).all():
                raise InputError(f"{folder / 'estimator.skops'} holds a damaged tree; fit the model again")


class ComponentwiseBoosting(Boosting[BoostingSettings]):
    Settings = BoostingSettings
    trusted = (
        *COX_TYPES,
        "sksurv.ensemble.boosting.ComponentwiseGradientBoostingSurvivalAnalysis",
        "sksurv.ensemble.boosting._ComponentwiseLeastSquares",
    )
    space: ClassVar = {
        "learning_rate": Real(0.05, 1, log=True),
        "subsample": Real(0.5, 1),
    }

    def booster(self) -> ComponentwiseGradientBoostingSurvivalAnalysis:
        return ComponentwiseGradientBoostingSurvivalAnalysis()

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        weights = self.estimator.coef_[1:]  # the first is the intercept
        return {"feature": self.basis @ np.abs(weights[: self.basis.shape[1]])}


class SvmSettings(Section):
    penalty: PositiveFloat | None = None
    """L2, on the mean loss of a pair. By default it is chosen on the validation rows."""


class SurvivalSvm(Adapter[SvmSettings]):
    """The linear ranking machine. Its scores order the risks, but are not log hazards."""

    Settings = SvmSettings
    trusted = ("sksurv.svm.survival_svm.FastSurvivalSVM",)
    space: ClassVar = {"penalty": Real(1e-5, 10, log=True)}

    @classmethod
    def columns(cls, settings: SvmSettings, size: Size) -> int:
        return min(size.samples, size.features)

    @classmethod
    def memory(cls, settings: SvmSettings, size: Size) -> float:
        return 12.0 * size.samples * size.features + super().memory(settings, size)

    def choose_basis(self, train: Inputs) -> FloatMatrix:
        """Take all principal axes, on which the fit is exact, scaled so that a profile weighs as one covariate."""
        return principal_axes(train.profiles[train.samples]) / max(train.profiles.width, 1) ** 0.5

    def candidates(self, train: Inputs) -> Iterator[tuple[Hyperparameters, Any]]:
        pairs = len(train) * train.target[:, 1].sum() / 2  # about; the library sums its loss over them
        for penalty in [self.settings.penalty] if self.settings.penalty else np.logspace(0, -4, 9):
            machine = FastSurvivalSVM(1 / (penalty * max(pairs, 1)), random_state=self.context.seed)
            yield {"penalty": float(penalty)}, machine

    def loss(self, scores: np.ndarray, target: np.ndarray) -> float:
        return ranking_loss(target, scores[:, 0])

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        # The library's 20 Newton steps settle the ranking, even where they miss its tolerance.
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            super().fit(train, validation)
        # The axes are as large as the training matrix, so only their weighted sum is kept.
        machine, rank = self.estimator, self.basis.shape[1]
        self.basis = self.basis @ machine.coef_[:rank, None]
        machine.coef_ = np.r_[1.0, machine.coef_[rank:]]
        machine.n_features_in_, machine.optimizer_result_ = len(machine.coef_), None

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        return {"feature": np.abs(self.basis[:, 0])}
