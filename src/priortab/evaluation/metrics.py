"""Scores of one split's predictions. Constant predictions correlate at 0; too few samples give NaN.

They equal scikit-learn's, whose import and checks would take most of the time of a bootstrap.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from priortab.tasks import Task
from priortab.tasks.concordance import c_index

MIN_SAMPLES = 3
WITHIN = "pearson_within_treatment"


@dataclass(frozen=True)
class Outcomes:
    observed: np.ndarray  # as a Rows' target
    predicted: np.ndarray  # (rows, outputs): values, class probabilities or risks
    treatment: np.ndarray  # (rows,)


@dataclass(frozen=True)
class Metric:
    compute: Callable[[Outcomes], float]
    higher_is_better: bool = True


def pearson(observed: np.ndarray, predicted: np.ndarray) -> float:
    if len(observed) < MIN_SAMPLES or np.ptp(observed) == 0:
        return np.nan
    is_constant = np.ptp(predicted) <= 1e-9 * np.abs(predicted).max()
    return 0.0 if is_constant else float(np.corrcoef(observed, predicted)[0, 1])


def by_treatment(outcomes: Outcomes) -> dict[str, np.ndarray]:
    """Score each treatment: `treatment` (its number), `samples`, `pearson` and `rmse`."""
    counts = np.bincount(outcomes.treatment)
    present = np.flatnonzero(counts)
    position = (counts > 0).cumsum()[outcomes.treatment] - 1

    def mean(values: np.ndarray) -> np.ndarray:
        return np.bincount(position, values) / counts[present]

    def z_scores(values: np.ndarray) -> np.ndarray:
        centred = values - mean(values)[position]
        std = np.sqrt(mean(centred**2))
        return centred / np.where(std > 1e-9 * mean(np.abs(values)), std, np.inf)[position]

    observed, predicted = outcomes.observed.astype(float), outcomes.predicted[:, 0].astype(float)
    standard = z_scores(observed)
    is_defined = (counts[present] >= MIN_SAMPLES) & (mean(standard**2) > 0)
    return {
        "treatment": present,
        "samples": counts[present],
        "pearson": np.where(is_defined, mean(standard * z_scores(predicted)), np.nan),
        "rmse": np.sqrt(mean((observed - predicted) ** 2)),
    }


def _within_treatment(outcomes: Outcomes) -> float:
    correlations = by_treatment(outcomes)["pearson"]
    return np.nan if np.isnan(correlations).all() else float(np.nanmean(correlations))


def _one_against_rest(score: Callable[[np.ndarray, np.ndarray], float]) -> Metric:
    """Make a metric that scores the positive class, or averages over the classes that were held out."""

    def compute(outcomes: Outcomes) -> float:
        present = np.flatnonzero(np.bincount(outcomes.observed.astype(int)))
        if len(present) < 2 or np.isnan(outcomes.predicted).any():
            return np.nan
        classes = [1] if outcomes.predicted.shape[1] == 2 else present
        return float(np.mean([score(outcomes.observed == at, outcomes.predicted[:, at]) for at in classes]))

    return Metric(compute)


def auroc(is_positive: np.ndarray, predicted: np.ndarray) -> float:
    """Return the share of pairs of a positive and a negative that are in order. Ties count half."""
    positives, negatives = _by_threshold(is_positive, predicted)
    return float(negatives @ (positives.cumsum() - positives / 2) / (positives.sum() * negatives.sum()))


def average_precision(is_positive: np.ndarray, predicted: np.ndarray) -> float:
    positives, negatives = _by_threshold(is_positive, predicted)
    return float(positives @ (positives.cumsum() / (positives + negatives).cumsum()) / positives.sum())


def _by_threshold(is_positive: np.ndarray, predicted: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Count the positives and the negatives at each distinct prediction, from the highest down."""
    order = predicted.argsort()[::-1]
    threshold = np.zeros(len(order), int)
    threshold[1:] = (predicted[order[1:]] != predicted[order[:-1]]).cumsum()
    positives = np.bincount(threshold, is_positive[order])
    return positives, np.bincount(threshold) - positives


def _mean_over_classes(score: Callable[[np.ndarray, np.ndarray, np.ndarray], np.ndarray]) -> Metric:
    """Make a metric that averages `score`, which takes each class's numbers of right calls, rows and calls."""

    def compute(outcomes: Outcomes) -> float:
        observed, called = outcomes.observed.astype(int), outcomes.predicted.argmax(axis=1)
        right, rows, calls = (
            np.bincount(labels, minlength=outcomes.predicted.shape[1])
            for labels in (called[called == observed], observed, called)
        )
        present = rows.nonzero()[0]
        return float(score(right[present], rows[present], calls[present]).sum() / len(present))

    return Metric(compute)


def _squared_error(outcomes: Outcomes) -> float:
    return float(np.mean(np.square(outcomes.observed - outcomes.predicted[:, 0], dtype=float)))


METRICS = {
    "pearson": Metric(lambda o: pearson(o.observed, o.predicted[:, 0])),
    WITHIN: Metric(_within_treatment),
    "rmse": Metric(lambda o: _squared_error(o) ** 0.5, higher_is_better=False),
    "r2": Metric(lambda o: 1 - _squared_error(o) / o.observed.var() if np.ptp(o.observed) else np.nan),
    "auroc": _one_against_rest(auroc),
    "auprc": _one_against_rest(average_precision),
    "accuracy": Metric(lambda o: np.mean(o.observed == o.predicted.argmax(axis=1))),
    "balanced_accuracy": _mean_over_classes(lambda right, rows, calls: right / rows),
    "macro_f1": _mean_over_classes(lambda right, rows, calls: 2 * right / (rows + calls)),
    "c_index": Metric(lambda o: c_index(o.observed, o.predicted[:, 0])),
}


def metric_names(task: Task, has_treatments: bool) -> list[str]:
    """List the task's metrics in order of preference: the first that can be computed is the primary one."""
    return [WITHIN, *task.metrics] if has_treatments and task.is_continuous else list(task.metrics)


def score(task: Task, outcomes: Outcomes, has_treatments: bool) -> dict[str, float]:
    return {name: float(METRICS[name].compute(outcomes)) for name in metric_names(task, has_treatments)}
