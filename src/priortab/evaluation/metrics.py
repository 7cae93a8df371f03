"""Scores of one split's predictions. Constant predictions correlate at 0; too few samples give NaN."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from sklearn import metrics

from priortab.models.concordance import c_index
from priortab.models.tasks import Task

LEAST_SAMPLES = 3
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
    if len(observed) < LEAST_SAMPLES or np.ptp(observed) == 0:
        return np.nan
    return (
        0.0
        if np.ptp(predicted) <= 1e-9 * np.abs(predicted).max()
        else float(np.corrcoef(observed, predicted)[0, 1])
    )


def by_treatment(outcomes: Outcomes) -> pd.DataFrame:
    """`treatment` (its number), `samples`, `pearson` and `rmse`."""
    lines = []
    for treatment, rows in pd.Series(outcomes.treatment).groupby(outcomes.treatment).indices.items():
        observed, predicted = outcomes.observed[rows], outcomes.predicted[rows, 0]
        lines.append(
            (
                treatment,
                len(rows),
                pearson(observed, predicted),
                np.sqrt(np.mean((observed - predicted) ** 2)),
            )
        )
    return pd.DataFrame(lines, columns=["treatment", "samples", "pearson", "rmse"])


def _one_against_rest(score: Callable[[np.ndarray, np.ndarray], float]) -> Metric:
    """Of the positive class, or averaged over the classes that were held out."""

    def compute(outcomes: Outcomes) -> float:
        present = np.unique(outcomes.observed)
        if len(present) < 2:
            return np.nan
        classes = [1] if outcomes.predicted.shape[1] == 2 else present
        return float(
            np.mean([score(outcomes.observed == each, outcomes.predicted[:, each]) for each in classes])
        )

    return Metric(compute)


def _of_calls(score: Callable[..., float], **options: object) -> Metric:
    def compute(outcomes: Outcomes) -> float:
        return score(
            outcomes.observed,
            outcomes.predicted.argmax(axis=1),
            labels=np.unique(outcomes.observed),
            **options,
        )

    return Metric(compute)


METRICS = {
    "pearson": Metric(lambda o: pearson(o.observed, o.predicted[:, 0])),
    WITHIN: Metric(lambda o: by_treatment(o)["pearson"].mean()),
    "rmse": Metric(
        lambda o: metrics.root_mean_squared_error(o.observed, o.predicted[:, 0]), higher_is_better=False
    ),
    "r2": Metric(lambda o: metrics.r2_score(o.observed, o.predicted[:, 0]) if np.ptp(o.observed) else np.nan),
    "auroc": _one_against_rest(metrics.roc_auc_score),
    "auprc": _one_against_rest(metrics.average_precision_score),
    "accuracy": Metric(lambda o: np.mean(o.observed == o.predicted.argmax(axis=1))),
    "balanced_accuracy": _of_calls(metrics.recall_score, average="macro"),
    "macro_f1": _of_calls(metrics.f1_score, average="macro", zero_division=0),
    "c_index": Metric(lambda o: c_index(o.observed, o.predicted[:, 0])),
}


def metric_names(task: Task, has_treatments: bool) -> list[str]:
    """In order of preference: the first that can be computed is the primary metric."""
    return [WITHIN] * (has_treatments and task.name == "regression") + list(task.metrics)


def score(task: Task, outcomes: Outcomes, has_treatments: bool) -> dict[str, float]:
    return {name: float(METRICS[name].compute(outcomes)) for name in metric_names(task, has_treatments)}
