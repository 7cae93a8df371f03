"""Turns the scores of a network that has fitted its training rows closely into honest ones."""

from collections.abc import Callable

import numpy as np

from priortab.models.inputs import Inputs
from priortab.tasks import Task

LOG_SCALE_STD = 1.5  # of the scale's prior, which keeps it positive, and finite where classes separate


def halves(train: Inputs, rng: np.random.Generator) -> np.ndarray:
    """Assign each row to half 0 or 1. Groups stay whole, and are dealt in turn in the order of their outcomes."""
    _, first, group = np.unique(train.inner_group, return_index=True, return_inverse=True)
    outcome = train.target[first].reshape(len(first), -1)
    return np.argsort(np.lexsort((rng.random(len(first)), *outcome.T)))[group] % 2


def covariate_effects(train: Inputs, task: Task) -> np.ndarray:
    """Fit the task's linear model of the covariates alone, (covariates, outputs), under a standard normal prior."""
    shape = train.covariates.shape[1], task.outputs

    def objective(weights: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = task.loss(train.offset + train.covariates @ weights.reshape(shape), train.target)
        return len(train) * loss, len(train) * (train.covariates.T @ gradient).ravel()

    return _posterior_mode(objective, np.ones(shape).ravel()).reshape(shape)


def fit_calibration(scores: np.ndarray, offset: np.ndarray, target: np.ndarray, task: Task) -> list[float]:
    """Fit the scale, and then a shift for each output, that make `offset + scale * scores + shift` most likely."""

    def objective(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        scaled = np.exp(parameters[0]) * scores
        loss, gradient = task.loss(offset + scaled + parameters[1:], target)
        return len(target) * loss, len(target) * np.r_[(gradient * scaled).sum(), gradient.sum(axis=0)]

    found = _posterior_mode(objective, np.r_[LOG_SCALE_STD, np.ones(task.outputs)])
    return [float(f"{number:.4g}") for number in (np.exp(found[0]), *found[1:])]


def _posterior_mode(
    objective: Callable[[np.ndarray], tuple[float, np.ndarray]], std: np.ndarray
) -> np.ndarray:
    """Minimise `objective`, a negative log likelihood with its gradient, under a normal prior with mean 0."""
    if not len(std):
        return std
    from scipy.optimize import minimize

    def with_prior(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        loss, gradient = objective(parameters)
        return loss + np.sum((parameters / std) ** 2) / 2, gradient + parameters / std**2

    return minimize(with_prior, np.zeros(len(std)), jac=True, bounds=np.outer(std, [-6, 6])).x
