"""What the estimators share: scikit-learn's conventions around a Recipe."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from pydantic import ValidationError
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import (
    check_array,
    check_consistent_length,
    check_is_fitted,
    column_or_1d,
    validate_data,
)

from priortab.config.section import explain
from priortab.config.splits import SplitsConfig
from priortab.data.arrays import Matrix
from priortab.data.rows import Rows
from priortab.data.splits import Design, draw_final_split
from priortab.errors import InputError
from priortab.models.concordance import c_index
from priortab.models.predictor import Predictor, Recipe
from priortab.models.registry import MODELS
from priortab.models.tasks import Classification, Regression, Survival, Task
from priortab.priors.prior import Prior

NAMED_SETTINGS = ("width", "dropout", "learning_rate", "weight_decay", "epochs")


class Estimator(BaseEstimator):
    """A network says which `model` it is and gives `_prior`; a task gives `_target`."""

    model: ClassVar[str]
    settings: dict[str, Any] | None
    top_features: int | None
    validation: float
    device: str
    random_state: Any

    def _prior(self, matrix: Matrix, seed: int) -> tuple[Prior, np.ndarray]:
        """The prior, and the columns that it covers."""
        raise NotImplementedError

    def _target(self, y: Any) -> tuple[Task, np.ndarray]:
        raise NotImplementedError

    def fit(self, X: Any, y: Any, groups: Any = None) -> Self:
        """Choose the number of epochs on a validation part, which no group straddles; then fit all rows."""
        matrix = self._matrix(X, reset=True)
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None")
        task, target = self._target(y)
        check_consistent_length(matrix, target, groups)
        seed = int(check_random_state(self.random_state).randint(2**31))
        named = {name: value for name in NAMED_SETTINGS if (value := getattr(self, name)) is not None}
        settings = (self.settings or {}) | named
        try:
            MODELS[self.model].load().Settings(**settings)
            splits = SplitsConfig(validation=self.validation, seed=seed) if self.validation else None
            prior, self.columns_ = self._prior(matrix, seed)
        except ValidationError as error:
            raise InputError(explain(error)) from None
        rows = Rows.of_samples(matrix[:, self.columns_], target)
        recipe = Recipe(self.model, task, prior, settings, self.top_features, seed=seed, device=self.device)
        if splits:
            group = rows.sample if groups is None else pd.factorize(np.asarray(groups))[0]
            split = draw_final_split(Design(group, task.strata(target), rows.treatment, rows.agents), splits)
            recipe = recipe.fit(rows.take(split.train), rows.take(split.validation)).settled()
        else:
            recipe = recipe.with_settings({"patience": None})
        self.predictor_ = recipe.fit(rows, None)
        return self

    def _scores(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        matrix = self._matrix(X, reset=False)[:, self.columns_]
        return self.predictor_.scores(Rows.of_samples(matrix, np.zeros(matrix.shape[0])))

    def _matrix(self, X: Any, reset: bool) -> Matrix:
        names = list(getattr(self, "feature_names_in_", ()))
        if not reset and names and isinstance(X, pd.DataFrame) and set(names) <= set(X.columns):
            X = X[names]
        matrix = validate_data(
            self, X, reset=reset, accept_sparse="csr", dtype=np.float32, ensure_all_finite="allow-nan"
        )
        return sparse.csr_array(matrix) if sparse.issparse(matrix) else matrix

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "predictor_")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = tags.target_tags.required = True
        return tags

    def __getstate__(self) -> dict[str, Any]:
        """A network travels between joblib's processes as the files that a bundle would hold."""
        state = dict(super().__getstate__())
        if "predictor_" in state:
            with TemporaryDirectory() as folder:
                self.predictor_.save(Path(folder))
                state["predictor_"] = {file.name: file.read_bytes() for file in Path(folder).iterdir()}
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(dict(state))
        if "predictor_" in state:
            with TemporaryDirectory() as folder:
                for name, content in state["predictor_"].items():
                    Path(folder, name).write_bytes(content)
                self.predictor_ = Predictor.load(Path(folder))


class Classifier(ClassifierMixin, Estimator):
    def _target(self, y: Any) -> tuple[Task, np.ndarray]:
        y = column_or_1d(y, warn=True)
        if pd.isna(y).any():
            raise InputError("y has missing labels (NaN); leave those samples out")
        check_classification_targets(y)
        self.classes_, target = np.unique(y, return_inverse=True)
        if len(self.classes_) < 2:
            raise InputError("y has one class; a classifier needs at least two")
        return Classification(tuple(map(str, self.classes_))), target

    def predict_proba(self, X: Any) -> np.ndarray:
        """(samples, classes), in the order of `classes_`."""
        scores = self._scores(X)
        return self.predictor_.recipe.task.predictions(scores)

    def predict(self, X: Any) -> np.ndarray:
        likeliest = self._scores(X).argmax(axis=1)
        return self.classes_[likeliest]


class Regressor(RegressorMixin, Estimator):
    def _target(self, y: Any) -> tuple[Task, np.ndarray]:
        return Regression(), check_array(
            column_or_1d(y, warn=True), ensure_2d=False, dtype=float, input_name="y"
        )

    def predict(self, X: Any) -> np.ndarray:
        return self._scores(X)[:, 0]


class SurvivalEstimator(Estimator):
    def _target(self, y: Any) -> tuple[Task, np.ndarray]:
        target = _time_and_event(y)
        if not target[:, 1].any():
            raise InputError(
                "y has no event, so there is nothing to learn; check that 1 or True marks an event"
            )
        return Survival(), target

    def predict(self, X: Any) -> np.ndarray:
        """Risks: log relative hazards, so higher means an earlier event."""
        return self._scores(X)[:, 0]

    def score(self, X: Any, y: Any) -> float:
        """Harrell's concordance index."""
        return c_index(_time_and_event(y), self.predict(X))


def _time_and_event(y: Any) -> np.ndarray:
    """(samples, 2), from those two columns or from scikit-survival's structured array, which has event first."""
    table = pd.DataFrame(y)
    if table.shape[1] == 2 and table.dtypes.iloc[0] == np.dtype(bool):
        table = table.iloc[:, ::-1]
    target = check_array(table, dtype=float, input_name="y")
    if target.shape[1] != 2 or not np.isin(target[:, 1], (0, 1)).all() or (target[:, 0] < 0).any():
        raise InputError(
            "y must have two columns, a time that is not negative and then an event of 0 or 1; "
            "or give scikit-survival's structured array"
        )
    return target
