"""Whether predictions are right in size, and not only in order."""

import numpy as np
import pandas as pd
from scipy import optimize, stats

from priortab.models.tasks import Task

COLUMNS = ["class", "bin", "rows", "predicted", "observed", "low", "high"]
MAX_BINS, MIN_ROWS = 10, 20


def calibration_scores(task: Task, scores: np.ndarray, target: np.ndarray) -> dict[str, float]:
    """`bias` is the mean prediction less the mean outcome. `scores` are (rows, outputs), as models give them."""
    found, predicted = {"calibration_slope": slope(task, scores, target)}, task.predictions(scores)
    if task.name == "regression" or task.outputs == 2:
        found["bias"] = float(np.mean(predicted[:, -1] - target))
    if task.classes:
        errors = predicted - np.eye(task.outputs)[target]
        found["brier"] = float(np.mean(np.sum(errors**2, axis=1)) / (2 if task.outputs == 2 else 1))
    return found


def slope(task: Task, scores: np.ndarray, target: np.ndarray) -> float:
    """The factor on the scores that fits best, beside free intercepts. Below 1, predictions are too extreme."""
    centred = scores - scores.mean(axis=0)
    spread = centred.std()
    if spread < 1e-9:
        return np.nan
    if task.name == "regression":
        return float(np.polyfit(centred[:, 0], target, 1)[0])
    if not task.strata(target).any() or (task.classes and np.ptp(target) == 0):
        return np.nan
    centred /= spread

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        value, gradient = task.loss(weights[0] * centred + weights[1:], target)
        return value, np.append(np.sum(gradient * centred), gradient.sum(axis=0))

    best = optimize.minimize(loss, np.zeros(1 + task.outputs), jac=True, method="L-BFGS-B")
    # Where the outcome is separated perfectly, the loss falls for ever as the factor grows.
    return float(best.x[0] / spread) if best.fun > 1e-3 else np.nan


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
        bins = (stats.rankdata(predicted[:, output], "min") - 1) * count // len(target)
        for number, each in enumerate(np.unique(bins), start=1):
            rows = bins == each
            name = task.classes[output] if task.classes else None
            lines.append((name, number, rows.sum(), *_compared(task, expected[rows], observed[rows])))
    return pd.DataFrame(lines, columns=COLUMNS)


def _compared(task: Task, predicted: np.ndarray, observed: np.ndarray) -> tuple[float, ...]:
    """Predicted, observed, and the observed figure's 95% interval: Wilson's, Poisson's or Student's."""
    if task.classes:
        interval = stats.binomtest(int(observed.sum()), len(observed)).proportion_ci(method="wilson")
        return predicted.mean(), observed.mean(), *interval
    if task.name == "survival":
        events = observed[:, 1].sum()
        return predicted.sum(), events, *np.nan_to_num(stats.gamma.ppf([0.025, 0.975], [events, events + 1]))
    half = stats.t.ppf(0.975, len(observed) - 1) * stats.sem(observed) if len(observed) > 1 else np.nan
    return predicted.mean(), observed.mean(), observed.mean() - half, observed.mean() + half
