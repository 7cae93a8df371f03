"""Gradient-boosted trees, by XGBoost."""

from pathlib import Path
from typing import Annotated, Any, ClassVar

import numpy as np
import xgboost
from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt
from scipy import sparse

from priortab.config.section import Section
from priortab.data.profiles import dense
from priortab.models.base import Hyperparameters, Model, Size
from priortab.models.inputs import Inputs
from priortab.models.spaces import Integer, Real

Share = Annotated[float, Field(gt=0, le=1)]
EXACT_ROWS = 3000


class XgboostSettings(Section):
    rounds: PositiveInt = 1000
    """The most boosting rounds."""
    patience: PositiveInt | None = 50
    """Boosting stops this many rounds after the best validation loss; null grows all `rounds`."""
    learning_rate: PositiveFloat = 0.1
    """The factor by which each tree is shrunk."""
    max_depth: PositiveInt = 4
    """The depth of each tree."""
    min_child_weight: NonNegativeFloat = 1.0
    """The least sum of second derivatives in a leaf."""
    subsample: Share = 0.8
    """The share of the rows that each tree draws."""
    colsample_bytree: Share = 0.8
    """The share of the columns that each tree draws."""
    max_columns: PositiveInt | None = 500
    """A tree draws no more columns than this, whatever its share; null sets no limit."""
    colsample_bylevel: Share = 1.0
    """The share of a tree's columns that each level draws."""
    gamma: NonNegativeFloat = 0.0
    """The least gain for which a leaf is split."""
    reg_lambda: NonNegativeFloat = 1.0
    """The L2 penalty on the leaves' values."""
    reg_alpha: NonNegativeFloat = 0.0
    """The L1 penalty on the leaves' values."""
    max_bin: Annotated[int, Field(ge=2)] = 64
    """The most bins of a feature's histogram."""


class Watch(xgboost.callback.TrainingCallback):
    def __init__(self, model: "Xgboost") -> None:
        self.watch = model.context.watch

    def after_iteration(self, model: Any, epoch: int, evals_log: Any) -> bool:
        losses = next(iter(evals_log.get("validation", {}).values()), [np.nan])
        self.watch(epoch + 1, losses[-1])
        return False


class Xgboost(Model[XgboostSettings]):
    Settings = XgboostSettings
    booster: xgboost.Booster
    space: ClassVar = {
        "max_depth": Integer(2, 10, log=True),
        "min_child_weight": Real(0.1, 100, log=True),
        "subsample": Real(0.5, 1),
        "learning_rate": Real(0.02, 1, log=True),
        "colsample_bylevel": Real(0.5, 1),
        "colsample_bytree": Real(0.5, 1),
        "max_columns": Integer(100, 1000, log=True),
        "gamma": Real(1e-8, 1e2, log=True, or_zero=True),
        "reg_lambda": Real(1e-8, 1e2, log=True, or_zero=True),
        "reg_alpha": Real(1e-8, 1e2, log=True, or_zero=True),
    }

    @classmethod
    def memory(cls, settings: XgboostSettings, size: Size) -> float:
        """Estimate the memory, given that each row gets a copy of its sample's profile."""
        if size.density is None:
            return 16.0 * size.rows * (size.features + size.side)
        return 24.0 * size.rows * (size.density * size.features + size.side)

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        settings, was_sparse = self.settings, sparse.issparse(train.profiles.matrix)
        data = self._data(train, was_sparse)
        parameters = settings.model_dump(exclude={"rounds", "patience", "max_columns"})
        parameters |= self._objective() | self._draw_columns(data)
        stops = validation is not None and settings.patience is not None
        booster = xgboost.train(
            parameters | {"seed": self.context.seed, "device": self.context.device},
            data,
            settings.rounds,
            evals=[(self._data(validation, was_sparse), "validation")] if validation and stops else [],
            early_stopping_rounds=settings.patience if stops else None,
            callbacks=[Watch(self)],
            verbose_eval=False,
        )
        self.booster = booster[: booster.best_iteration + 1] if stops else booster
        self.booster.set_attr(sparse=str(int(was_sparse)))

    def predict(self, inputs: Inputs) -> np.ndarray:
        data = self._data(inputs, self.booster.attr("sparse") == "1")
        margin = self.booster.predict(data, output_margin=True).reshape(len(inputs), -1).astype(np.float64)
        return np.hstack([-margin, margin]) / 2 if self.context.task.outputs == 2 else margin

    def _draw_columns(self, data: xgboost.DMatrix) -> dict[str, Any]:
        """Choose the share of columns that a tree sees, and the method that is quickest at that share."""
        columns, features = data.num_col(), self.context.features
        share = min(self.settings.colsample_bytree, (self.settings.max_columns or columns) / columns)
        if share < self.settings.colsample_bytree and features < columns:
            # Drawn as rarely as any one gene, treatments and covariates would hardly be seen.
            weight = max(1.0, features / (4 * (columns - features)))
            data.set_info(feature_weights=np.r_[np.ones(features), np.full(columns - features, weight)])
        # Histograms are built for every column, drawn or not; the exact method reads only those drawn.
        exact = share <= 0.2 and data.num_row() <= EXACT_ROWS and self.context.device == "cpu"
        return {"colsample_bytree": share, "tree_method": "exact" if exact else "hist"}

    def _objective(self) -> dict[str, Any]:
        task = self.context.task
        if task.outputs > 2:
            return {"objective": "multi:softprob", "num_class": task.outputs}
        return {"objective": task.xgboost_objective}

    def _data(self, inputs: Inputs, as_sparse: bool) -> xgboost.DMatrix:
        """Build the table of raw values. XGBoost reads a sparse zero as missing, so the layout must not change."""
        values, side = inputs.profiles.raw(inputs.samples), inputs.side(self.context.treatment_features)
        if as_sparse:
            values = sparse.csr_array(values)
            table = sparse.hstack([values[inputs.position], sparse.csr_array(side)], format="csr")
        else:
            table = np.hstack([dense(values)[inputs.position], side])
        label, margin = inputs.target, inputs.offset
        if self.context.task.is_censored:
            # XGBoost marks censoring by a negative time, so time must not be 0.
            rank = np.unique(label[:, 0], return_inverse=True)[1] + 1
            label = np.where(label[:, 1] > 0, rank, -rank)
        if self.context.task.outputs == 2:
            margin = np.diff(margin, axis=1)
        return xgboost.DMatrix(table, label, base_margin=margin)

    def best_params(self) -> Hyperparameters:
        return {"rounds": self.booster.num_boosted_rounds(), "patience": None}

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        gains = self.booster.get_score(importance_type="total_gain")
        return {
            "feature": np.array([gains.get(f"f{column}", 0.0) for column in range(self.context.features)])
        }

    def shap(self, inputs: Inputs) -> np.ndarray:
        """Return each feature's mean absolute TreeSHAP value."""
        values = self.booster.predict(
            self._data(inputs, self.booster.attr("sparse") == "1"), pred_contribs=True
        )
        return np.abs(values).reshape(-1, values.shape[-1]).mean(axis=0)[: self.context.features]

    def save(self, folder: Path) -> None:
        self.booster.save_model(folder / "trees.ubj")

    def load(self, folder: Path) -> None:
        self.booster = xgboost.Booster({"device": self.context.device}, model_file=folder / "trees.ubj")
