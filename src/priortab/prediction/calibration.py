"""Calibration: whether predictions are right in size, and not only in order."""

import numpy as np
import pandas as pd
from scipy import special

from priortab.evaluation.decisions.intervals import Estimate, mean, share
from priortab.tasks import Task

COLUMNS = ["class", "bin", "rows", "predicted", "observed", "low", "high"]
MAX_BINS, MIN_ROWS = 10, 20
MAX_EFFECT = 30.0  # per standard deviation of the scores; a slope beyond it has no bound
MIN_LOSS = 1e-3  # where the outcome is separated perfectly, the loss falls for ever as the slope grows


def calibration_scores(task: Task, scores: np.ndarray, target: np.ndarray) -> dict[str, float]:
    """Return `bias`, the mean prediction less the mean outcome, and `brier`, where the task has them."""
    found, predicted = {}, task.predictions(scores)
    if task.is_continuous or task.outputs == 2:
        found["bias"] = float((predicted[:, -1] - target).sum() / len(target))
    if task.classes:
        errors = predicted - np.eye(task.outputs)[target]
        found["brier"] = float(np.vdot(errors, errors) / len(target) / (2 if task.outputs == 2 else 1))
    return found


def class_offsets(logits: np.ndarray, shares: np.ndarray) -> np.ndarray:
    """Find the offsets to (rows, classes) logits at which each class's mean probability is its share."""
    from scipy.optimize import minimize

    def loss(offsets: np.ndarray) -> tuple[float, np.ndarray]:
        totals = np.logaddexp.reduce(logits + offsets, axis=1, keepdims=True)
        return totals.mean() - offsets @ shares, np.exp(logits + offsets - totals).mean(axis=0) - shares

    start = np.log(shares + 1e-12) - logits.mean(axis=0)
    return minimize(loss, start, jac=True, method="L-BFGS-B", tol=1e-12).x


def calibration_slope(task: Task, scores: np.ndarray, target: np.ndarray, group: np.ndarray) -> Estimate:
    """Fit a factor on the scores, beside free intercepts. Below 1, predictions are too extreme.

    The interval is the profile likelihood's, widened by the design effect of the groups.
    """
    from scipy.optimize import brentq, minimize_scalar

    centred, groups = scores - scores.mean(axis=0), len(np.unique(group))
    if centred.std() < 1e-9 or np.ptp(target) == 0 or groups < 3:
        return Estimate()
    is_regression = task.is_continuous
    limit = MAX_EFFECT * (target.std() if is_regression else 1) / centred.std()

    def fit(slope: float) -> tuple[float, np.ndarray]:
        if task.classes:
            intercepts = class_offsets(
                slope * centred, np.bincount(target, minlength=task.outputs) / len(target)
            )
        else:
            intercepts = target.mean()  # Cox's loss ignores it
        return task.loss(slope * centred + intercepts, target)

    best = minimize_scalar(
        lambda slope: fit(slope)[0], bounds=(-limit, limit), options={"xatol": limit * 1e-7}
    ).x
    least, gradient = fit(best)
    if not is_regression and (least < MIN_LOSS or abs(best) > 0.99 * limit):
        return Estimate()
    influence = (gradient * centred).sum(axis=1)
    by_group = pd.Series(influence).groupby(group).sum().to_numpy()
    dispersion = max(1, by_group @ by_group / (influence @ influence + 1e-300))
    if is_regression:
        dispersion *= 2 * least * groups / (groups - 2)
    allowed = least + dispersion * special.stdtrit(groups - 2, 0.975) ** 2 / (2 * len(target))

    def bound(end: float) -> float:
        if fit(end)[0] <= allowed:
            return end * np.inf
        return brentq(lambda slope: fit(slope)[0] - allowed, best, end, xtol=limit * 1e-7)

    return Estimate(float(best), bound(-limit), bound(limit))


def calibration_table(task: Task, scores: np.ndarray, target: np.ndarray, group: np.ndarray) -> pd.DataFrame:
    """Compare predicted with observed in bins of equal size: mean values, shares of a class, or numbers of events."""
    predicted, lines = task.predictions(scores), []
    count = int(np.clip(len(target) // MIN_ROWS, 1, MAX_BINS))
    for output in [1] if task.outputs == 2 else range(task.outputs):
        name, column = task.classes[output] if task.classes else None, predicted[:, output]
        bins = np.searchsorted(np.sort(column), column) * count // len(target)
        for number, rows in enumerate((bins == label for label in np.unique(bins)), start=1):
            if task.classes:
                compared = column[rows].mean(), *share(target[rows] == output, group[rows])
            elif task.is_continuous:
                compared = column[rows].mean(), *mean(target[rows], group[rows])
            else:
                compared = _events(target[rows, 1], task.residuals(scores, target)[rows, 0])
            lines.append((name, number, rows.sum(), *compared))
    return pd.DataFrame(lines, columns=COLUMNS)


def _events(happened: np.ndarray, martingale_residuals: np.ndarray) -> tuple[float, float, float, float]:
    """Return the expected and observed numbers of events, and Poisson's interval for the observed."""
    events = happened.sum()
    low, high = np.nan_to_num(special.gammaincinv([events, events + 1], [0.025, 0.975]))
    return events - martingale_residuals.sum(), events, low, high
