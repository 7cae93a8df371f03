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
        columns: np.ndarray, start: np.ndarray, prior: tuple[np.ndarray, ...], noise: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """`prior` holds the columns' l2, pull and barrier."""
        design = np.concatenate([columns, by_output(side, axes)], axis=2)
        l2 = side_l2.repeat(axes.shape[1])
        terms = (
            np.r_[own, rest] * noise / count for own, rest in zip(prior, (l2, 0 * l2, 0 * l2), strict=True)
        )
        problem = SmoothFit(task, train.target, train.offset, design, *terms)
        weights = problem.solve(np.r_[start, 0 * l2])
        if task.name == "regression":
            noise = max(2 * task.loss(problem.scores(weights), train.target)[0], 1e-4)
        return weights[: len(start)], weights[len(start) :].reshape(-1, axes.shape[1]) @ axes.T, noise

    one, mixed = np.ones(1), parts @ expected
    # The slope's prior is exponential, with a lighter tail for a weak fit, where a slope far above 1 is luck.
    slope_prior = one * (1 - explained(task, train, mixed)) ** 4, one, one
    slope, _, noise = fit(mixed[:, :, None], one, slope_prior, 1.0)
    mean = slope * expected
    weights = fit(parts, mean, (0 * mean, firmness / mean, firmness), noise)[0] if len(mean) > 1 else mean
    shares = with_fixed(weights, fixed)
    mixed = parts @ shares * expected.sum()
    if outputs > 2:  # least squares slights a class that lies between two others, and this gives it back
        side = np.column_stack([side, slope * mixed])
        side_l2 = np.r_[side_l2, np.full(outputs, CROSS_CLASS_STD**-2)]
    scale, free, _ = fit(mixed[:, :, None], slope, slope_prior, noise)
    covariates, mixing = train.covariates.shape[1], scale * np.eye(outputs)
    if outputs > 2:
        mixing += slope * free[covariates + 1 :]
    return Blend(shares, mixing * expected.sum(), free[:covariates], free[covariates])


def with_fixed(weights: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Shares that sum to 1: those that are `fixed`, and the others in proportion to their `weights`."""
    free = np.isnan(fixed)
    return np.where(free, weights * (1 - np.nansum(fixed)) / weights[free].sum(), fixed)


def explained(task: Task, train: Inputs, scores: np.ndarray) -> float:
    """The squared correlation of `scores` with what the offset leaves, from 0 to 0.95."""
    residuals, scores = -task.loss(train.offset, train.target)[1], scores - scores.mean(axis=0)
    lengths = np.linalg.norm(residuals - residuals.mean(axis=0)) * np.linalg.norm(scores) + 1e-30
    return min(max(float(np.sum(residuals * scores) / lengths), 0) ** 2, 0.95)
