"""A weighted sum of the other models' scores. The weights see validation rows alone."""

from collections import defaultdict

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
    task, alike = TASKS[cohort.task](cohort.classes), defaultdict(list)
    for fit in members:
        alike[fit.split, fit.seed].append(fit)
    combined = []
    for (split, seed), fits in alike.items():
        rows = fits[0].arrays["validation_rows"]
        samples = cohort.table["group"].iloc[rows].nunique() if cohort.treatments else len(rows)
        weights = stack(
            task, np.stack([fit.arrays["validation_scores"] for fit in fits]), cohort.target[rows], samples
        )
        arrays = {name: fits[0].arrays[name] for name in ("validation_rows", "test_rows")}
        for name in ("validation_scores", "test_scores"):
            arrays[name] = np.tensordot(weights, [fit.arrays[name] for fit in fits], axes=1)
        record = {"weights": {fit.model: float(weight) for fit, weight in zip(fits, weights, strict=True)}}
        combined.append(Fit("ensemble", "none", split, seed, arrays, record))
    return combined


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
