"""A weighted sum of the other models' scores. The weights see held-out training rows alone."""

from collections import defaultdict
from functools import reduce

import numpy as np
from scipy.special import log_softmax

from priortab.data.cohort import Cohort
from priortab.evaluation.fits import Fit
from priortab.models.tasks import TASKS, Task

# The pull towards the members' votes, in units of log likelihood. Stacking 20 samples freely fits their noise.
PULL = 4.0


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
    weights = np.array([fit.record.get("votes", 1.0) for fit in fits])
    weights /= weights.sum()
    judged = [index for index, fit in enumerate(fits) if len(fit.arrays["validation_rows"])]
    if len(judged) > 1:
        arrays = [fits[index].arrays for index in judged]
        rows = reduce(np.intersect1d, [each["validation_rows"] for each in arrays])
        scores = np.stack(
            [each["validation_scores"][np.isin(each["validation_rows"], rows)] for each in arrays]
        )
        task, groups = TASKS[cohort.task](cohort.classes), cohort.table["group"].iloc[rows].nunique()
        samples = round(
            np.sqrt(groups * len(rows))
        )  # rows of one group are neither independent nor all alike
        weights[judged] = weights[judged].sum() * stack(
            task, scores, cohort.target[rows], samples, weights[judged]
        )
    return weights


def stack(
    task: Task, scores: np.ndarray, target: np.ndarray, samples: int, votes: np.ndarray | None = None
) -> np.ndarray:
    """Weights on the simplex that minimise the loss of `scores`, (models, rows, outputs), under a Dirichlet prior."""
    from scipy.optimize import minimize  # slow to import

    # In regression, the loss over the residual variance is a log likelihood, as the other tasks' losses are.
    unit = (
        2 * min(task.loss(each, target)[0] for each in scores) + 1e-12 if task.name == "regression" else 1.0
    )
    pull, prior = (
        PULL / samples,
        np.full(len(scores), 1 / len(scores)) if votes is None else votes / votes.sum(),
    )

    def objective(logits: np.ndarray) -> tuple[float, np.ndarray]:
        logs = log_softmax(logits)
        weights = np.exp(logs)
        loss, gradient = task.loss(np.tensordot(weights, scores, axes=1), target)
        by_weight = np.tensordot(scores, gradient, axes=2) / unit
        by_logit = weights * (by_weight - weights @ by_weight) + pull * (weights - prior)
        return loss / unit - pull * prior @ logs, by_logit

    return np.exp(log_softmax(minimize(objective, np.log(prior), jac=True, method="L-BFGS-B").x))


def mean_weights(fits: list[Fit]) -> dict[str, float]:
    """Over the splits: steadier than the weights from any one validation part."""
    return {
        name: float(np.mean([fit.record["weights"][name] for fit in fits]))
        for name in fits[0].record["weights"]
    }
