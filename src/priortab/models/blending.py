"""How far to trust each part of a linear model, by the task's own likelihood of their held-out scores."""

from dataclasses import dataclass

import numpy as np

from priortab.models.inputs import Inputs
from priortab.models.newton import SmoothFit, by_output, contrasts
from priortab.models.tasks import Task

MAX_DESIGN_VALUES = 2e7
CROSS_CLASS_STD = 0.25  # of the weight that one class's score may get in another's


@dataclass(frozen=True)
class Blend:
    """scores = offset + (the parts, by their shares) @ mixing + covariates @ covariate + intercept."""

    shares: np.ndarray  # (parts,), summing to 1
    mixing: np.ndarray  # (outputs, outputs)
    covariate: np.ndarray  # (covariates, outputs)
    intercept: np.ndarray  # (outputs,)


def blend(
    task: Task,
    train: Inputs,
    parts: np.ndarray,
    expected: np.ndarray,
    firmness: np.ndarray,
    fixed: np.ndarray,
) -> Blend:
    """Fit `parts`, (rows, outputs, parts), beside the covariates, which are left as free as they would be alone.

    Each part's weight has a gamma prior with mean `expected` and shape `firmness`. So no weight is negative, a few
    dozen samples move the shares little, and clear evidence moves them far. Where `fixed` is not NaN, it is the share.
    """
    outputs, axes = task.outputs, contrasts(task.outputs)
    width = parts.shape[2] + (train.covariates.shape[1] + 1 + outputs) * outputs
    if len(train) > (most := int(MAX_DESIGN_VALUES / (outputs * width))):
        rows = np.random.default_rng(0).choice(len(train), most, replace=False)
        train, parts = train.take(rows), parts[rows]
    # Rows of one group are neither independent nor all alike.
    count = np.sqrt(len(train) * len(np.unique(train.group)))
    side = np.column_stack([train.covariates, np.ones(len(train))])
    side_l2 = np.r_[np.ones(side.shape[1] - 1), 1e-3]

    def fit(
        columns: np.ndarray, mean: np.ndarray, shape: np.ndarray, noise: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        design = np.concatenate([columns, by_output(side, axes)], axis=2)
        none, free, worth = np.zeros(len(mean)), np.zeros(design.shape[2] - len(mean)), count / noise
        priors = np.r_[none, side_l2.repeat(axes.shape[1])], np.r_[shape / mean, free], np.r_[shape, free]
        problem = SmoothFit(task, train.target, train.offset, design, *(each / worth for each in priors))
        weights = problem.solve(np.r_[mean, free])
        if task.name == "regression":
            noise = max(2 * task.loss(problem.scores(weights), train.target)[0], 1e-4)
        return weights[: len(mean)], weights[len(mean) :].reshape(-1, axes.shape[1]) @ axes.T, noise

    one = np.ones(1)
    slope, _, noise = fit(parts @ expected[:, None], one, one, 1.0)
    shares = with_fixed(fit(parts, slope * expected, firmness, noise)[0], fixed)
    mixed = parts @ shares
    if outputs > 2:  # least squares slights a class that lies between two others, and this gives it back
        side = np.column_stack([side, slope * expected.sum() * mixed])
        side_l2 = np.r_[side_l2, np.full(outputs, CROSS_CLASS_STD**-2)]
    scale, free, _ = fit(mixed[:, :, None], one * expected.sum(), one, noise)
    covariates, mixing = train.covariates.shape[1], scale * np.eye(outputs)
    if outputs > 2:
        mixing += slope * expected.sum() * free[covariates + 1 :]
    return Blend(shares, mixing, free[:covariates], free[covariates])


def with_fixed(weights: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Shares that sum to 1: those that are `fixed`, and the others in proportion to their `weights`."""
    free = np.isnan(fixed)
    return np.where(free, weights * (1 - np.nansum(fixed)) / weights[free].sum(), fixed)
