"""What linear models share: their training problem, their weights, and the walk along a path of penalties."""

from abc import abstractmethod
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from priortab.config.section import Section
from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.profiles import blocks
from priortab.data.rows import Rows
from priortab.models.base import Hyperparameters, Model, Size
from priortab.models.inputs import Inputs
from priortab.models.modalities import feature_scales
from priortab.models.newton import SmoothFit, by_output, contrasts
from priortab.models.solver import SharedColumns, principal_axes, solve

S = TypeVar("S", bound=Section)
MAX_NEWTON_WORK = 4e8  # multiplications in one Hessian
MAX_GROUP_ROWS = 200  # leaving out a group inverts a matrix of this size


def is_small(rows: int, columns: int, outputs: int) -> bool:
    """Test whether Newton's method, and with it leave-one-out, is affordable."""
    return rows * outputs * (columns * max(outputs - 1, 1)) ** 2 <= MAX_NEWTON_WORK


class Problem:
    """The training rows. Treatments, covariates and the intercept are the side columns, lightly penalised."""

    def __init__(self, model: Model[Any], train: Inputs) -> None:
        context, self.train = model.context, train
        self.task, self.profiles = context.task, train.profiles[train.samples]
        self.modality = context.prior.modality
        treatments = context.treatment_features.astype(np.float64)
        self.treatment_axes = principal_axes(treatments)
        self.side = [
            SharedColumns(treatments @ self.treatment_axes, train.treatment),
            SharedColumns(np.column_stack([train.covariates, np.ones(len(train))]), np.arange(len(train))),
        ]
        self.side_weights = np.zeros((sum(block.values.shape[1] for block in self.side), self.task.outputs))

    @cached_property
    def principal(self) -> tuple[np.ndarray, np.ndarray]:
        """The profiles' axes, (features, rank), and their components, (samples, rank)."""
        if self.modality.any():
            scales = feature_scales(self.train, self.task, self.modality)
            axes = scales[:, None] * principal_axes(self.profiles * scales)
        else:
            axes = principal_axes(self.profiles)
        return axes, self.profiles @ axes

    def loss(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        return self.task.loss(scores + self.train.offset, self.train.target)

    def solve(self, values: np.ndarray, start: np.ndarray, l1: float = 0.0, l2: float = 0.0) -> np.ndarray:
        """Fit weights for the columns of `values`, (samples, count). The side weights are fitted too, and kept."""
        count, side = len(start), len(self.side_weights)
        self._blocks = [SharedColumns(values.astype(np.float64), self.train.position), *self.side]
        intercept = 1.0 if self.task.is_censored else 0.0  # Cox's loss does not see one
        self._l1 = np.r_[np.full(count, l1), np.zeros(side)]
        self._l2 = np.r_[np.full(count, l2), np.full(side - 1, 1 / len(self.train.samples)), intercept]
        weights = np.vstack([start, self.side_weights])
        if l1 or not is_small(len(self.train), len(weights), self.task.outputs):
            self._weights = solve(self.loss, self._blocks, self._l1, self._l2, weights)
        else:
            axes = contrasts(self.task.outputs)
            found = self._smooth(axes).solve((weights @ axes).ravel())
            self._weights = found.reshape(len(weights), -1) @ axes.T
        self.side_weights = self._weights[count:]
        return self._weights[:count]

    def left_out_scores(self) -> np.ndarray:
        """Return the last fit's leave-one-group-out scores. Under an L1 penalty, weights of 0 are taken to stay 0."""
        if not self._l1.any():
            axes = contrasts(self.task.outputs)
            return self._smooth(axes).left_out_scores((self._weights @ axes).ravel(), self.train.group)
        active = ((self._weights != 0) | (self._l1 == 0)[:, None]).ravel()
        fit = self._smooth(np.eye(self.task.outputs), active)
        return fit.left_out_scores(self._weights.ravel()[active], self.train.group)

    def without_features(self) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Fit the side columns alone, and return their coefficients and the training rows' scores."""
        none = np.zeros((0, self.task.outputs))
        self.solve(np.zeros((len(self.profiles), 0)), none)
        return self.coefficients(none), self.train.offset + self._side_scores()

    def gradient(self, weights: np.ndarray) -> np.ndarray:
        """Return the gradient of the loss for every feature."""
        design = SharedColumns(self.profiles, self.train.position)
        return design.transposed_times(self.loss(design.times(weights) + self._side_scores())[1])

    def coefficients(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        rank = self.treatment_axes.shape[1]
        return {
            "feature": weights.astype(np.float32),
            "treatment": self.treatment_axes @ self.side_weights[:rank],
            "covariate": self.side_weights[rank:-1],
            "intercept": self.side_weights[-1],
        }

    def _side_scores(self) -> np.ndarray:
        rank = self.treatment_axes.shape[1]
        return self.side[0].times(self.side_weights[:rank]) + self.side[1].times(self.side_weights[rank:])

    def _smooth(self, axes: np.ndarray, kept: np.ndarray | slice = slice(None)) -> SmoothFit:
        design = by_output(np.hstack([block.values[block.index] for block in self._blocks]), axes)
        design, l2 = np.ascontiguousarray(design[:, :, kept]), self._l2.repeat(axes.shape[1])[kept]
        return SmoothFit(self.task, self.train.target, self.train.offset, design, l2)


class LinearModel(Model[S]):
    """Feature and covariate weights have a column for each output, or for each treatment and output."""

    weights: dict[str, np.ndarray]
    choice: Hyperparameters
    held_out: np.ndarray | None = None

    @classmethod
    def memory(cls, settings: S, size: Size) -> float:
        return 12.0 * size.samples * size.features

    def predict(self, inputs: Inputs) -> np.ndarray:
        return self._scores(inputs, self.weights)

    def profile_scores(self, profiles: np.ndarray, weights: np.ndarray) -> np.ndarray:
        return profiles @ weights

    def coefficients(self) -> np.ndarray:
        """Return each score's change for one standard deviation of a feature, (features, treatments, outputs)."""
        shape = len(self.weights["feature"]), len(self.context.treatment_drugs), self.context.task.outputs
        return self._by_treatment(self.weights["feature"]) if shape[0] else np.zeros(shape, np.float32)

    def held_out_scores(self) -> np.ndarray | None:
        return self.held_out

    def best_params(self) -> Hyperparameters:
        return self.choice

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        return {"feature": np.linalg.norm(self.weights["feature"], axis=1)}

    def save(self, folder: Path) -> None:
        save_arrays(folder / "weights.safetensors", self.weights)

    def load(self, folder: Path) -> None:
        self.weights = load_arrays(folder / "weights.safetensors")

    def _scores(self, inputs: Inputs, weights: dict[str, np.ndarray]) -> np.ndarray:
        chunks = (inputs.samples[block] for block in blocks(len(inputs.samples), inputs.profiles.width))
        table = np.vstack(
            [self.profile_scores(inputs.profiles[chunk], weights["feature"]) for chunk in chunks]
        )
        scores = inputs.offset + self._by_treatment(table)[inputs.position, inputs.treatment]
        for column, slopes in zip(inputs.covariates.T, self._by_treatment(weights["covariate"]), strict=True):
            scores += column[:, None] * slopes[inputs.treatment]
        by_treatment = self.context.treatment_features @ weights["treatment"] + weights["intercept"]
        return scores + by_treatment[inputs.treatment]

    def _loss(self, inputs: Inputs, weights: dict[str, np.ndarray]) -> float:
        return self.context.task.loss(self._scores(inputs, weights), inputs.target)[0]

    def _by_treatment(self, table: np.ndarray) -> np.ndarray:
        outputs = self.context.task.outputs
        split = table.reshape(len(table), table.shape[1] // outputs, outputs)
        return np.broadcast_to(split, (len(table), len(self.context.treatment_drugs), outputs))


class PathModel(LinearModel[S]):
    """Walks a path from strong to weak regularisation, and stops where the loss on unseen rows is least.

    Those are the validation rows if there are any, and otherwise each training group as it is left out.
    """

    @abstractmethod
    def path(self, problem: Problem) -> Iterator[tuple[Hyperparameters, np.ndarray]]:
        """Yield each step's settings and feature weights. Settings that fix the step give a path of one."""

    @classmethod
    def needs_validation(cls, settings: S, train: Rows) -> bool:
        """Ask for validation rows only where leave-one-out would be slow, and there they are plentiful."""
        return cls._chooses(settings) and not _can_leave_out(train)

    @staticmethod
    def _chooses(settings: Section) -> bool:
        return None in settings.plain().values()

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        problem, best, worse = Problem(self, train), np.inf, 0
        for step, (choice, feature_weights) in enumerate(self.path(problem)):
            weights, loss, held_out = problem.coefficients(feature_weights), 0.0, None
            if validation:
                loss = self._loss(validation, weights)
            elif self._chooses(self.settings):
                held_out = problem.left_out_scores()
                loss = problem.task.loss(held_out, train.target)[0]
            if not step or loss < best:
                best, worse, self.weights, self.choice, self.held_out = loss, 0, weights, choice, held_out
            elif (worse := worse + 1) == 3:
                break


def _can_leave_out(train: Rows) -> bool:
    outputs = train.target.max() + 1 if np.issubdtype(train.target.dtype, np.integer) else 1
    columns = min(len(np.unique(train.sample)), train.matrix.shape[1]) + len(train.treatment_drugs)
    largest = np.bincount(train.sample if train.group is None else train.group).max()
    return is_small(len(train), columns + train.covariates.shape[1], outputs) and largest <= MAX_GROUP_ROWS
