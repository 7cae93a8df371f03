"""Whether predictions are right in size, and not only in order."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd
from scipy import special

from priortab.evaluation.decisions.intervals import wilson
from priortab.models.tasks import Task

Terms = tuple[float, np.ndarray, np.ndarray]  # a mean loss, its gradient and its Hessian

COLUMNS = ["class", "bin", "rows", "predicted", "observed", "low", "high"]
MAX_BINS, MIN_ROWS = 10, 20
MAX_STEPS = 50
MIN_LOSS = 1e-3  # where the outcome is separated perfectly, the loss falls for ever as the factor grows


def calibration_scores(task: Task, scores: np.ndarray, target: np.ndarray) -> dict[str, float]:
    """`bias` is the mean prediction less the mean outcome. `scores` are (rows, outputs), as models give them."""
    found, predicted = {"calibration_slope": slope(task, scores, target)}, task.predictions(scores)
    if task.name == "regression" or task.outputs == 2:
        found["bias"] = float((predicted[:, -1] - target).sum() / len(target))
    if task.classes:
        errors = predicted - np.eye(task.outputs)[target]
        found["brier"] = float(np.vdot(errors, errors) / len(target) / (2 if task.outputs == 2 else 1))
    return found


def slope(task: Task, scores: np.ndarray, target: np.ndarray) -> float:
    """The factor on the scores that fits best, beside free intercepts. Below 1, predictions are too extreme."""
    if task.outputs == 2:
        return _binary_slope(scores[:, 1] - scores[:, 0], target)
    centred = scores - scores.mean(axis=0)
    std = centred.std()
    if std < 1e-9:
        return np.nan
    if task.name == "regression":
        return float(centred[:, 0] @ target / (len(target) * std**2))
    if not task.strata(target).any() or (task.classes and np.ptp(target) == 0):
        return np.nan
    if not task.classes:
        return _newton(partial(_cox_terms, task, centred / std, target), np.zeros(1)) / std
    # Classes that are absent have no finite intercept, so they are left out. The first one's is 0.
    present, target = np.unique(target, return_inverse=True)
    intercepts = np.broadcast_to(np.eye(len(present))[:, 1:], (len(target), len(present), len(present) - 1))
    design = np.concatenate([centred[:, present, None] / std, intercepts], axis=2)
    return _newton(partial(_logistic_terms, design, target), np.zeros(len(present))) / std


def _binary_slope(logits: np.ndarray, target: np.ndarray) -> float:
    """A bootstrap calls this hundreds of times, so it starts near the answer, at the linear discriminant."""
    count, share = len(target), target.sum() / len(target)
    centred = logits - logits.sum() / count
    std = np.sqrt(centred @ centred / count)
    if std < 1e-9 or share in (0, 1):
        return np.nan
    signed = np.array([centred / std, np.ones(count)]) * (2 * target - 1)

    def terms(weights: np.ndarray) -> Terms:
        right = special.expit(weights @ signed)
        wrong = signed * (1 - right)
        loss = -np.log(right + 1e-300).sum()
        return loss / count, wrong.sum(axis=1) / -count, wrong @ (signed * right).T / count

    gap = centred @ target / (std * count * share * (1 - share))  # between the classes' means
    start = gap / max(1 - gap**2 * share * (1 - share), 0.1)
    return _newton(terms, np.array([start, special.logit(share) - start * gap * (0.5 - share)])) / std


def _newton(terms: Callable[[np.ndarray], Terms], weights: np.ndarray) -> float:
    """The first weight at the minimum of a convex loss. A step that does not lower the loss is halved."""
    (loss, gradient, hessian), length, ridge = terms(weights), 1.0, 1e-12 * np.eye(len(weights))
    for _ in range(MAX_STEPS):
        step = length * np.linalg.solve(hessian + ridge, gradient)
        if loss < MIN_LOSS or step @ gradient < 1e-6:
            return float(weights[0] - step[0]) if loss >= MIN_LOSS else np.nan
        if (tried := terms(weights - step))[0] <= loss:
            weights, (loss, gradient, hessian), length = weights - step, tried, 1.0
        else:
            length /= 2
    return np.nan


def _logistic_terms(design: np.ndarray, target: np.ndarray, weights: np.ndarray) -> Terms:
    """`design` is (rows, classes, weights)."""
    rows, flat = np.arange(len(target)), design.reshape(-1, len(weights))
    logits = (flat @ weights).reshape(design.shape[:2])
    logits -= np.logaddexp.reduce(logits, axis=1, keepdims=True)
    shares = np.exp(logits)
    expected = np.einsum("rc,rcw->rw", shares, design)
    hessian = flat.T @ (shares.reshape(-1, 1) * flat) - expected.T @ expected
    gradient = (expected - design[rows, target]).sum(axis=0)
    return -logits[rows, target].sum() / len(rows), gradient / len(rows), hessian / len(rows)


def _cox_terms(task: Task, risk: np.ndarray, target: np.ndarray, weights: np.ndarray) -> Terms:
    """The curvature is a finite difference of the gradient."""
    (loss, here), (_, beside) = (task.loss(factor * risk, target) for factor in (weights, weights + 1e-5))
    return loss, risk[:, 0] @ here, risk.T @ (beside - here) / 1e-5


def calibration_table(task: Task, scores: np.ndarray, target: np.ndarray) -> pd.DataFrame:
    """Predicted against observed in bins of equal size: mean values, shares of a class, or numbers of events."""
    predicted, lines = task.predictions(scores), []
    for output in [1] if task.outputs == 2 else range(task.outputs):
        expected = predicted[:, output]
        if task.name == "survival":
            # Cox's gradient is each row's expected events, under Breslow's baseline, less its observed ones.
            expected = task.loss(scores, target)[1][:, 0] * len(target) + target[:, 1]
        observed = target == output if task.classes else target
        count = int(np.clip(len(target) // MIN_ROWS, 1, MAX_BINS))
        bins = np.searchsorted(np.sort(predicted[:, output]), predicted[:, output]) * count // len(target)
        for number, each in enumerate(np.unique(bins), start=1):
            rows = bins == each
            name = task.classes[output] if task.classes else None
            lines.append((name, number, rows.sum(), *_compared(task, expected[rows], observed[rows])))
    return pd.DataFrame(lines, columns=COLUMNS)


def _compared(task: Task, predicted: np.ndarray, observed: np.ndarray) -> tuple[float, ...]:
    """Predicted, observed, and the observed figure's 95% interval: Wilson's, Poisson's or Student's."""
    count = len(observed)
    if task.classes:
        return predicted.mean(), *wilson(observed.mean(), count)
    if task.name == "survival":
        events = observed[:, 1].sum()
        return (
            predicted.sum(),
            events,
            *np.nan_to_num(special.gammaincinv([events, events + 1], [0.025, 0.975])),
        )
    half = special.stdtrit(count - 1, 0.975) * observed.std(ddof=1) / count**0.5 if count > 1 else np.nan
    return predicted.mean(), observed.mean(), observed.mean() - half, observed.mean() + half
