"""What penalised linear models share: their training problem, and the walk along a path of penalties."""

from abc import abstractmethod
from collections.abc import Iterator
from pathlib import Path
from typing import Any, TypeVar

import numpy as np

from priortab.config.section import Section
from priortab.data.arrays import load_arrays, save_arrays
from priortab.data.profiles import blocks
from priortab.models.base import Model
from priortab.models.inputs import Inputs
from priortab.models.solver import Block, Columns, principal_axes, solve

S = TypeVar("S", bound=Section)


class Problem:
    """The training rows. Treatments, covariates and the intercept are the side columns, lightly penalised."""

    def __init__(self, model: Model[Any], train: Inputs) -> None:
        context, self.train = model.context, train
        context.require_memory(12.0 * len(train.samples) * train.profiles.width, "the dense training matrix")
        self.task, self.profiles = context.task, train.profiles[train.samples]
        treatments = context.treatment_features.astype(np.float64)
        self.treatment_axes = principal_axes(treatments)
        self.side = [
            Block(treatments @ self.treatment_axes, train.treatment),
            Block(np.column_stack([train.covariates, np.ones(len(train))]), np.arange(len(train))),
        ]
        self.side_weights = np.zeros((sum(block.values.shape[1] for block in self.side), self.task.outputs))

    def loss(self, scores: np.ndarray) -> tuple[float, np.ndarray]:
        return self.task.loss(scores + self.train.offset, self.train.target)

    def by_sample(self, values: np.ndarray) -> Block:
        """Columns from `values`, (samples, count), which all rows of a sample share."""
        return Block(values.astype(np.float64), self.train.position)

    def solve(self, columns: Columns, start: np.ndarray, l1: float = 0.0, l2: float = 0.0) -> np.ndarray:
        """Weights for `columns`. The side weights are fitted along, and kept."""
        count, side = len(start), len(self.side_weights)
        side_l2 = np.r_[np.full(side - 1, 1 / len(self.train.samples)), 0]
        penalties = np.r_[np.full(count, l1), np.zeros(side)], np.r_[np.full(count, l2), side_l2]
        weights = solve(self.loss, [columns, *self.side], *penalties, np.vstack([start, self.side_weights]))
        self.side_weights = weights[count:]
        return weights[:count]

    def gradient(self, weights: np.ndarray) -> np.ndarray:
        """Of the loss, for every feature."""
        design, rank = Block(self.profiles, self.train.position), self.treatment_axes.shape[1]
        side = self.side[0].times(self.side_weights[:rank]) + self.side[1].times(self.side_weights[rank:])
        return design.transposed_times(self.loss(design.times(weights) + side)[1])

    def coefficients(self, weights: np.ndarray) -> dict[str, np.ndarray]:
        rank = self.treatment_axes.shape[1]
        return {
            "feature": weights.astype(np.float32),
            "treatment": self.treatment_axes @ self.side_weights[:rank],
            "covariate": self.side_weights[rank:-1],
            "intercept": self.side_weights[-1],
        }


class LinearModel(Model[S]):
    """Walks a path from strong to weak regularisation, and stops where the validation loss is least."""

    weights: dict[str, np.ndarray]
    choice: dict[str, Any]

    @abstractmethod
    def path(self, problem: Problem) -> Iterator[tuple[dict[str, Any], np.ndarray]]:
        """Each step's settings and feature weights. Settings that fix the step give a path of one."""

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        problem, best, worse = Problem(self, train), np.inf, 0
        for choice, feature_weights in self.path(problem):
            weights = problem.coefficients(feature_weights)
            loss = (
                self.context.task.loss(self._scores(validation, weights), validation.target)[0]
                if validation
                else 0
            )
            if loss < best:
                best, worse, self.weights, self.choice = loss, 0, weights, choice
            elif (worse := worse + 1) == 3:
                break

    def predict(self, inputs: Inputs) -> np.ndarray:
        return self._scores(inputs, self.weights)

    def _scores(self, inputs: Inputs, weights: dict[str, np.ndarray]) -> np.ndarray:
        by_treatment = self.context.treatment_features @ weights["treatment"] + weights["intercept"]
        side = by_treatment[inputs.treatment] + inputs.covariates @ weights["covariate"]
        return inputs.offset + self.profile_scores(inputs, weights["feature"]) + side

    def profile_scores(self, inputs: Inputs, weights: np.ndarray) -> np.ndarray:
        """(rows, outputs): what the features add, given their weights."""
        chunks = (inputs.samples[block] for block in blocks(len(inputs.samples), inputs.profiles.width))
        return np.vstack([inputs.profiles[chunk] @ weights for chunk in chunks])[inputs.position]

    def settled(self) -> dict[str, Any]:
        return self.choice

    def importance(self, train: Inputs) -> dict[str, np.ndarray]:
        return {"feature": np.linalg.norm(self.weights["feature"], axis=1)}

    def save(self, folder: Path) -> None:
        save_arrays(folder / "weights.safetensors", self.weights)

    def load(self, folder: Path) -> None:
        self.weights = load_arrays(folder / "weights.safetensors")
