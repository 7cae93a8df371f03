"""A weighted sum of the other models' scores. The weights see held-out training rows alone."""

from collections import defaultdict
from functools import reduce

import numpy as np
from scipy.special import log_softmax

from priortab.data.cohort import Cohort
from priortab.evaluation.fits import Fit
from priortab.evaluation.metrics import WITHIN, metric_names
from priortab.evaluation.samples import centre_within
from priortab.tasks import Task

# Of the prior at the members' votes, in units of log likelihood. Stacking 20 samples freely fits their noise.
PRIOR_STRENGTH = 4.0


def ensemble_fits(cohort: Cohort, members: list[Fit]) -> list[Fit]:
    """Combine the members' fits into one for each split and seed."""
    by_split = defaultdict(list)
    for fit in members:
        by_split[fit.split, fit.seed].append(fit)
    combined = []
    for (split, seed), fits in by_split.items():
        weights = _member_weights(cohort, fits)
        arrays = {"test_rows": fits[0].arrays["test_rows"]}
        for name in fits[0].arrays.keys() & {"test_scores", "test_feature_scores"}:
            scores = [fit.arrays.get(name, fit.arrays["test_scores"]) for fit in fits]
            arrays[name] = np.tensordot(weights, scores, axes=1)
        record = {"weights": {fit.model: float(weight) for fit, weight in zip(fits, weights, strict=True)}}
        combined.append(Fit("ensemble", "none", split, seed, arrays, record))
    return combined


def _member_weights(cohort: Cohort, fits: list[Fit]) -> np.ndarray:
    """Weigh the members on the rows that all of them held out. One that held out none keeps its share of the votes."""
    weights = np.array([fit.record.get("votes", 1.0) for fit in fits])
    weights /= weights.sum()
    judged = [index for index, fit in enumerate(fits) if len(fit.arrays["validation_rows"])]
    if len(judged) < 2:
        return weights
    members = [fits[index].arrays for index in judged]
    rows = reduce(np.intersect1d, [member["validation_rows"] for member in members])
    scores = [member["validation_scores"][np.isin(member["validation_rows"], rows)] for member in members]
    task, target = cohort.task, cohort.target[rows]
    if WITHIN in metric_names(task, bool(cohort.treatments)):
        # A screen is scored within each treatment. Lucky guesses of a few new drugs' potency must not decide.
        treatment = cohort.treatment[rows]
        scores = [centre_within(member, treatment) for member in scores]
        target = centre_within(target, treatment)
    if (numbers := cohort.cohort_numbers) is not None:
        # Each cohort is taken at its own level, so that no member gains from guessing a prevalence.
        number = np.unique(numbers[rows], return_inverse=True)[1]
        level = task.naive_scores(target, number, number.max() + 1)[number]
        scores = [centre_within(member, number) + level for member in scores]
        target = task.stratified(target, number)
    # Rows of one group are neither independent nor all alike.
    samples = round(np.sqrt(cohort.table["group"].iloc[rows].nunique() * len(rows)))
    weights[judged] = weights[judged].sum() * stack(task, np.stack(scores), target, samples, weights[judged])
    return weights


def stack(
    task: Task, scores: np.ndarray, target: np.ndarray, samples: int, votes: np.ndarray | None = None
) -> np.ndarray:
    """Fit the weights of `scores`, (models, rows, outputs), by the task's loss under a Dirichlet prior."""
    from scipy.optimize import minimize  # slow to import

    noise = min(task.dispersion(member, target) for member in scores)
    prior = np.full(len(scores), 1 / len(scores)) if votes is None else votes / votes.sum()
    strength = PRIOR_STRENGTH / samples

    def objective(logits: np.ndarray) -> tuple[float, np.ndarray]:
        log_weights = log_softmax(logits)
        weights = np.exp(log_weights)
        loss, gradient = task.loss(np.tensordot(weights, scores, axes=1), target)
        by_weight = np.tensordot(scores, gradient, axes=2) / noise
        by_logit = weights * (by_weight - weights @ by_weight) + strength * (weights - prior)
        return loss / noise - strength * prior @ log_weights, by_logit

    return np.exp(log_softmax(minimize(objective, np.log(prior), jac=True, method="L-BFGS-B").x))


def mean_weights(fits: list[Fit]) -> dict[str, float]:
    """Average the weights over the splits, which is steadier than taking any one split's."""
    weights = [fit.record["weights"] for fit in fits]
    return {name: float(np.mean([split[name] for split in weights])) for name in weights[0]}
