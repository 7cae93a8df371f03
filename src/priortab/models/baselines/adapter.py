"""The adapter that makes a model of an ordinary scikit-learn estimator."""

from abc import abstractmethod
from collections.abc import Iterator
from copy import deepcopy
from pathlib import Path
from typing import Any, ClassVar, TypeVar

import numpy as np

from priortab.config.section import Section
from priortab.data.arrays import FloatMatrix, indicator, load_arrays, save_arrays
from priortab.data.profiles import blocks
from priortab.models.base import Hyperparameters, Model, Size
from priortab.models.inputs import Inputs

S = TypeVar("S", bound=Section)


class Adapter(Model[S]):
    """The estimator gets a table with a line for each row: profile x basis, treatment features, covariates."""

    trusted: ClassVar[tuple[str, ...]] = ()  # the only types, beyond skops's own list, that a file may hold
    patience: ClassVar[int] = 3  # candidates in a row that may fail to improve
    estimator: Any
    basis: FloatMatrix  # (features, columns)
    choice: Hyperparameters

    @abstractmethod
    def candidates(self, train: Inputs) -> Iterator[tuple[Hyperparameters, Any]]:
        """Yield settings and their estimator, from simple to complex. One estimator may return, to warm-start."""

    @classmethod
    def columns(cls, settings: S, size: Size) -> int:
        """Count the columns of the basis."""
        return size.features

    @classmethod
    def memory(cls, settings: S, size: Size) -> float:
        return 24.0 * size.rows * (cls.columns(settings, size) + size.side)

    def choose_basis(self, train: Inputs) -> FloatMatrix:
        return indicator(np.arange(self.context.features), self.context.features)

    def loss(self, scores: np.ndarray, target: np.ndarray) -> float:
        """Return the loss by which the validation rows judge a candidate."""
        return self.context.task.loss(scores, target)[0]

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        self.basis = self.choose_basis(train)
        table, labels = self._table(train), self._labels(train)
        held_out = self._table(validation) if validation else table[:0]
        best, worse = np.inf, 0
        for step, (choice, estimator) in enumerate(self.candidates(train), start=1):
            estimator.fit(table, labels)
            loss = np.nan
            if validation:
                loss = self.loss(self._scores(estimator, held_out, validation.offset), validation.target)
            self.context.watch(step, loss)
            if step == 1 or loss < best:
                best, worse, self.estimator, self.choice = loss, 0, deepcopy(estimator), choice
            elif (worse := worse + 1) == self.patience:
                break

    def predict(self, inputs: Inputs) -> np.ndarray:
        return self._scores(self.estimator, self._table(inputs), inputs.offset)

    def _table(self, inputs: Inputs) -> np.ndarray:
        chunks = (inputs.samples[block] for block in blocks(len(inputs.samples), inputs.profiles.width))
        by_sample = np.vstack([inputs.profiles[chunk] @ self.basis for chunk in chunks])
        side = inputs.side(self.context.treatment_features)
        return np.hstack([by_sample[inputs.position], side], dtype=np.float64)

    def _labels(self, train: Inputs) -> np.ndarray:
        if self.context.task.is_censored:
            # Only the order of the times counts, and some estimators refuse a time of 0.
            rank = np.unique(train.target[:, 0], return_inverse=True)[1] + 1.0
            return np.fromiter(
                zip(train.target[:, 1] > 0, rank, strict=True), [("event", "?"), ("time", "d")]
            )
        return train.target if self.context.task.classes else train.target - train.offset[:, 0]

    def _scores(self, estimator: Any, table: np.ndarray, offset: np.ndarray) -> np.ndarray:
        """Convert an estimator's predictions to scores. Only in regression was it fitted to what the offset leaves."""
        if self.context.task.is_continuous:
            return offset + estimator.predict(table)[:, None]
        if self.context.task.is_censored:
            return estimator.predict(table)[:, None]
        shares = np.zeros(offset.shape)  # a class may be absent from the training rows
        shares[:, estimator.classes_] = estimator.predict_proba(table)
        return np.log(np.maximum(shares, 1e-9))

    def best_params(self) -> Hyperparameters:
        return self.choice

    def save(self, folder: Path) -> None:
        from skops.io import dump  # slow to import

        save_arrays(folder / "basis.safetensors", {"basis": self.basis})
        dump(self.estimator, folder / "estimator.skops")

    def load(self, folder: Path) -> None:
        from skops.io import load

        self.basis = load_arrays(folder / "basis.safetensors")["basis"]
        self.estimator = load(folder / "estimator.skops", trusted=list(self.trusted))
