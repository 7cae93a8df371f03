"""A weighted sum of the other models' scores. The weights see validation rows alone."""

from collections import defaultdict
from functools import reduce

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from priortab.data.cohort import Cohort
from priortab.evaluation.fits import Fit
from priortab.models.tasks import TASKS, Task

# The pull towards equal weights, in validation samples. Stacking 20 samples freely fits their noise.
EQUAL_PULL = 4.0


def ensemble_fits(cohort: Cohort, members: list[Fit]) -> list[Fit]:
    """One for each split and seed."""
    alike = defaultdict(list)
    for fit in members:
        alike[fit.split, fit.seed].append(fit)
    combined = []
    for (split, seed), fits in alike.items():
        weights = _weights(cohort, fits)
        scores = np.tensordot(weights, [fit.arrays["test_scores"] for fit in fits], axes=1)
        arrays = {"test_rows": fits[0].arrays["test_rows"], "test_scores": scores}
        record = {"weights": {fit.model: float(weight) for fit, weight in zip(fits, weights, strict=True)}}
        combined.append(Fit("ensemble", "none", split, seed, arrays, record))
    return combined


def _weights(cohort: Cohort, fits: list[Fit]) -> np.ndarray:
    """Members are compared on the rows that all of them held out. One that held out none keeps its prior weight."""
    weights = np.full(len(fits), 1 / len(fits))
    judged = [index for index, fit in enumerate(fits) if len(fit.arrays["validation_rows"])]
    if len(judged) > 1:
        arrays = [fits[index].arrays for index in judged]
        rows = reduce(np.intersect1d, [each["validation_rows"] for each in arrays])
        scores = np.stack(
            [each["validation_scores"][np.isin(each["validation_rows"], rows)] for each in arrays]
        )
        task, groups = TASKS[cohort.task](cohort.classes), cohort.table["group"].iloc[rows].nunique()
        samples = groups if cohort.treatments else len(rows)
        weights[judged] = weights[judged].sum() * stack(task, scores, cohort.target[rows], samples)
    return weights


def stack(task: Task, scores: np.ndarray, target: np.ndarray, samples: int) -> np.ndarray:
    """Weights on the simplex that minimise the loss of `scores`, (models, rows, outputs), under a Dirichlet prior."""
    # In regression, the loss over the residual variance is a log likelihood, as the other tasks' losses are.
    unit = (
        2 * min(task.loss(each, target)[0] for each in scores) + 1e-12 if task.name == "regression" else 1.0
    )
    pull = EQUAL_PULL / samples

    def objective(logits: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(logits)
        weights = np.exp(logs)
        loss, gradient = task.loss(np.tensordot(weights, scores, axes=1), target)
        by_weight = np.tensordot(scores, gradient, axes=2) / unit
        by_logit = weights * (by_weight - weights @ by_weight) + pull * (weights - 1 / len(weights))
        return loss / unit - pull * logs.mean(), by_logit

    return np.exp(log_softmax(minimize(objective, np.zeros(len(scores)), jac=True, method="L-BFGS-B").x))


def mean_weights(fits: list[Fit]) -> dict[str, float]:
    """Over the splits: steadier than the weights from any one validation part."""
    return {
        name: float(np.mean([fit.record["weights"][name] for fit in fits]))
        for name in fits[0].record["weights"]
    }
