"""How far to trust each part of a linear model, by the task's own likelihood of their held-out scores."""

from dataclasses import dataclass, replace

import numpy as np

from priortab.models.inputs import Inputs
from priortab.models.newton import SmoothFit, by_output, contrasts
from priortab.tasks import Task

MAX_DESIGN_VALUES = 2e7
CROSS_CLASS_STD = 0.25  # of the weight that one class's score may get in another's
MAX_CROSS_CLASSES = 12  # those weights' Hessian grows with the fourth power of the classes
MIN_CLASS_ROWS = 20  # in a sample of the rows


@dataclass(frozen=True)
class Blend:
    """scores = offset + (the parts, by their shares) @ mixing + covariates @ covariate + intercept."""

    shares: np.ndarray  # (parts,), summing to 1
    mixing: np.ndarray  # (outputs, outputs)
    covariate: np.ndarray  # (covariates, outputs)
    intercept: np.ndarray  # (outputs,)

    def scores(self, train: Inputs, parts: np.ndarray) -> np.ndarray:
        mixed = parts @ self.shares @ self.mixing
        return train.offset + mixed + train.covariates @ self.covariate + self.intercept


def without_covariates(train: Inputs, base: np.ndarray, weights: dict[str, np.ndarray]) -> Inputs:
    """Start from `base`, the scores of `weights`, less the covariates and intercept that a blend fits anew."""
    return replace(train, offset=base - train.covariates @ weights["covariate"] - weights["intercept"])


def rescale(task: Task, train: Inputs, held_out: np.ndarray) -> tuple[Blend, np.ndarray]:
    """Blend a single part, (rows, outputs), and return the blend and its scores."""
    one, parts = np.ones(1), held_out[:, :, None]
    found = blend(task, train, parts, one, one, one * np.nan)
    return found, found.scores(train, parts)


def blend(
    task: Task,
    train: Inputs,
    parts: np.ndarray,
    expected: np.ndarray,
    shape: np.ndarray,
    fixed: np.ndarray,
) -> Blend:
    """Fit `parts`, (rows, outputs, parts), beside the covariates, which are left as free as they would be alone.

    Each part's weight has a gamma prior with mean `expected` and shape `shape`. So no weight is negative, a few
    dozen samples move the shares little, and clear evidence moves them far. Where `fixed` is not NaN, it is the share.
    """
    outputs, axes = task.outputs, contrasts(task.outputs)
    crosses = 2 < outputs <= MAX_CROSS_CLASSES
    width = parts.shape[2] + (train.covariates.shape[1] + 1 + min(outputs, MAX_CROSS_CLASSES)) * outputs
    if len(train) > (most := int(MAX_DESIGN_VALUES / (outputs * width))):
        rows, shift = _sampled(task, train.target, most)
        train, parts = replace(train, offset=train.offset + shift).take(rows), parts[rows]
    # Rows of one group are neither independent nor all alike.
    count = np.sqrt(len(train) * len(np.unique(train.group)))
    side = np.column_stack([train.covariates, np.ones(len(train))])
    side_l2 = np.r_[np.ones(side.shape[1] - 1), 1e-3]

    def fit(
        columns: np.ndarray, start: np.ndarray, prior: tuple[np.ndarray, ...], noise: float
    ) -> tuple[np.ndarray, np.ndarray, float]:
        """Fit `columns` beside the side columns. `prior` holds their l2, rate and barrier."""
        design = np.concatenate([columns, by_output(side, axes)], axis=2)
        l2 = side_l2.repeat(axes.shape[1])
        terms = (
            np.r_[of_columns, of_side] * noise / count
            for of_columns, of_side in zip(prior, (l2, 0 * l2, 0 * l2), strict=True)
        )
        problem = SmoothFit(task, train.target, train.offset, design, *terms)
        weights = problem.solve(np.r_[start, 0 * l2])
        noise = max(task.dispersion(problem.scores(weights), train.target), 1e-4)
        return weights[: len(start)], weights[len(start) :].reshape(-1, axes.shape[1]) @ axes.T, noise

    one, mixed = np.ones(1), parts @ expected
    # The slope's prior is exponential, with a lighter tail for a weak fit, where a slope far above 1 is luck.
    slope_prior = one * (1 - explained(task, train, mixed)) ** 4, one, one
    slope, _, noise = fit(mixed[:, :, None], one, slope_prior, 1.0)
    mean = slope * expected
    weights = fit(parts, mean, (0 * mean, shape / mean, shape), noise)[0] if len(mean) > 1 else mean
    shares = with_fixed(weights, fixed)
    mixed = parts @ shares * expected.sum()
    if crosses:  # least squares slights a class that lies between two others, and this gives it back
        side = np.column_stack([side, slope * mixed])
        side_l2 = np.r_[side_l2, np.full(outputs, CROSS_CLASS_STD**-2)]
    scale, free, _ = fit(mixed[:, :, None], slope, slope_prior, noise)
    covariates, mixing = train.covariates.shape[1], scale * np.eye(outputs)
    if crosses:
        mixing += slope * free[covariates + 1 :]
    return Blend(shares, mixing * expected.sum(), free[:covariates], free[covariates])


def _sampled(task: Task, target: np.ndarray, count: int) -> tuple[np.ndarray, np.ndarray | float]:
    """Draw about `count` rows, sparing the rare classes, and return what their scores gain by that."""
    rng = np.random.default_rng(0)
    if not task.classes:
        return rng.choice(len(target), count, replace=False), 0.0
    sizes = np.bincount(target, minlength=task.outputs)
    kept = np.minimum(sizes, np.maximum(sizes * count // len(target), MIN_CLASS_ROWS))
    rows = [
        rng.choice(np.flatnonzero(target == label), size, replace=False) for label, size in enumerate(kept)
    ]
    return np.concatenate(rows), np.log(kept.clip(1) / sizes.clip(1))


def with_fixed(weights: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Return shares that sum to 1: those that are `fixed`, and the others in proportion to their `weights`."""
    free = np.isnan(fixed)
    return np.where(free, weights * (1 - np.nansum(fixed)) / weights[free].sum(), fixed)


def explained(task: Task, train: Inputs, scores: np.ndarray) -> float:
    """Return the squared correlation of `scores` with what the offset leaves, from 0 to 0.95."""
    residuals, scores = -task.loss(train.offset, train.target)[1], scores - scores.mean(axis=0)
    lengths = np.linalg.norm(residuals - residuals.mean(axis=0)) * np.linalg.norm(scores) + 1e-30
    return min(max(float(np.sum(residuals * scores) / lengths), 0) ** 2, 0.95)
