"""The task's linear model with an L2 penalty."""

from collections.abc import Iterator
from typing import ClassVar

import numpy as np
from pydantic import PositiveFloat
from scipy.special import softmax

from priortab.config.section import Section
from priortab.models.base import Hyperparameters
from priortab.models.blending import rescale, without_covariates
from priortab.models.inputs import Inputs
from priortab.models.newton import SmoothFit, contrasts
from priortab.models.penalised import PathModel, Problem
from priortab.models.spaces import Real
from priortab.tasks import Regression

PENALTIES = np.logspace(1, -6, 15)  # times the number of features, with which the right penalty grows


class PenaltySettings(Section):
    penalty: PositiveFloat | None = None
    """On the mean loss. By default it is chosen by leave-one-out."""


class Ridge(PathModel[PenaltySettings]):
    Settings = PenaltySettings
    holds_out_cohorts = True
    space: ClassVar = {"penalty": Real(1e-4, 1e6, log=True)}

    def path(self, problem: Problem) -> Iterator[tuple[Hyperparameters, np.ndarray]]:
        axes, components = problem.principal
        weights = np.zeros((axes.shape[1], problem.task.outputs))
        for penalty in [self.settings.penalty] if self.settings.penalty else max(len(axes), 1) * PENALTIES:
            weights = problem.solve(components, weights, l2=penalty)
            yield {"penalty": float(penalty)}, axes @ weights.astype(axes.dtype)

    def fit(self, train: Inputs, validation: Inputs | None) -> None:
        """Fit along the path or, with no penalty or validation rows, by one Newton step with exact leave-one-out.

        The task's own likelihood of the left-out scores then sets the length of that step.
        """
        if validation or self.settings.penalty or not train.profiles.width:
            super().fit(train, validation)
            return
        problem = Problem(self, train)
        plain, base = problem.without_features()
        penalty, step, added = _newton_step(problem, base)
        found, self.held_out = rescale(problem.task, without_covariates(train, base, plain), added)
        axes, step = problem.principal[0], step @ found.mixing
        problem.side_weights = step[axes.shape[1] :]
        self.weights = problem.coefficients(axes @ step[: axes.shape[1]].astype(axes.dtype))
        self.weights["treatment"] += plain["treatment"]
        self.weights["covariate"] += found.covariate
        self.weights["intercept"] += found.intercept
        self.choice = {"penalty": penalty}


def _newton_step(problem: Problem, base: np.ndarray) -> tuple[float, np.ndarray, np.ndarray]:
    """Take one step from the scores `base`. Return the penalty, the weights, and their left-out scores.

    The error is flat near its least value, so log penalties are averaged by their likelihood.
    """
    train, axes, components = problem.train, contrasts(problem.task.outputs), problem.principal[1]
    residuals = -len(train) * problem.task.loss(base, train.target)[1] @ axes
    curvature = problem.task.mean_curvature(residuals)
    side = np.hstack([block.values[block.index] for block in problem.side])
    side_l2 = np.r_[np.full(side.shape[1] - 1, 1 / len(train.samples)), 0]

    def fit(columns: np.ndarray, penalty: float) -> tuple[np.ndarray, np.ndarray]:
        # A weak penalty says that little is noise, and the side columns' must weaken with it or they lose their place.
        noise = penalty / (penalty + np.square(columns).sum() / len(train) ** 2)
        design = np.hstack([columns, side])[:, None, :]
        l2 = np.r_[np.full(columns.shape[1], penalty), noise * side_l2]
        fits = [SmoothFit(Regression(), y, np.zeros((len(train), 1)), design, l2) for y in residuals.T]
        weights = [ridge.solve(np.zeros(len(l2))) for ridge in fits]
        left_out = [
            ridge.left_out_scores(w, train.inner_group) for ridge, w in zip(fits, weights, strict=True)
        ]
        return np.column_stack(weights), np.hstack(left_out)

    columns, grid = components[train.position], problem.profiles.shape[1] * PENALTIES
    errors = np.array([np.square(fit(columns, penalty)[1] - residuals).sum() for penalty in grid])
    penalty = np.exp(softmax(-residuals.size / 2 * np.log(errors + 1e-12)) @ np.log(grid))
    weights, left_out = fit(columns, penalty)
    # Leaving a row out moves even the intercept against it. That is no doing of the features.
    left_out -= fit(columns[:, :0], penalty)[1]
    return float(penalty * curvature), weights @ axes.T / curvature, left_out @ axes.T / curvature
