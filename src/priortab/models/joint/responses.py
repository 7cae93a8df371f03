"""What the joint model's ridges are fitted to: a table with a line for each sample, whatever the task."""

import numpy as np

from priortab.data.arrays import indicator
from priortab.models.inputs import Inputs
from priortab.tasks import Task

NOISE = 1 / 3  # the variance of one measurement, beside a treatment kernel whose diagonal is 1
MAX_SAMPLES_FOR_FIVE_FOLDS = 500


def response_table(train: Inputs, residuals: np.ndarray, treatment_kernel: np.ndarray) -> np.ndarray:
    """Tabulate `residuals`, (rows, columns), as (samples, treatments x columns).

    With treatments, each line is the sample's expected residual under every treatment, given those that were
    measured. So gaps are filled, similar treatments share evidence, and one never seen gets its neighbours'.
    """
    shape = len(train.samples), len(treatment_kernel)
    cells = indicator(train.position * shape[1] + train.treatment, shape[0] * shape[1]).T
    counts = cells.sum(axis=1).reshape(shape)
    table = (cells @ residuals).reshape(*shape, -1) / np.maximum(counts, 1)[:, :, None]
    if shape[1] > 1:
        for line, count in zip(table, counts, strict=True):
            seen = np.flatnonzero(count)
            known = treatment_kernel[seen]
            line[:] = known.T @ np.linalg.solve(known[:, seen] + np.diag(NOISE / count[seen]), line[seen])
    return table.reshape(shape[0], -1).astype(np.float32)


def newton_step(task: Task, residuals: np.ndarray) -> np.ndarray:
    """Return the (columns, outputs) map from fitted `residuals` to changes of values, logits or log hazards."""
    axes = np.array([[-0.5, 0.5]]) if task.outputs == 2 else np.eye(task.outputs)
    return axes / task.mean_curvature(residuals)


def sample_covariates(train: Inputs) -> np.ndarray:
    """Return (samples, covariates). One that differs between a sample's rows, such as a dose, is 0."""
    values = train.covariates[np.unique(train.position, return_index=True)[1]]
    return values * (values[train.position] == train.covariates).all(axis=0)


def adjust_for_covariates(covariates: np.ndarray, profiles: np.ndarray) -> np.ndarray:
    """Remove from `profiles`, in place, what the covariates predict. Returns the slopes, (covariates, features)."""
    square = covariates.T @ covariates + np.eye(covariates.shape[1], dtype=np.float32)
    slopes = np.linalg.solve(square, covariates.T @ profiles)
    if len(slopes):
        profiles -= covariates @ slopes
    return slopes


def inner_folds(train: Inputs, table: np.ndarray, seed: int) -> np.ndarray:
    """Assign each sample a fold. Groups stay whole, and are dealt out in the order of their outcomes."""
    first = np.unique(train.position, return_index=True)[1]
    count = 5 if len(table) <= MAX_SAMPLES_FOR_FIVE_FOLDS else 3
    if train.has_several_cohorts:
        _, cohort, sizes = np.unique(train.inner_group[first], return_inverse=True, return_counts=True)
        return np.argsort(np.argsort(-sizes, kind="stable"))[cohort] % count
    group = np.unique(train.group[first], return_inverse=True)[1]
    means = indicator(group, group.max() + 1).T @ table / np.bincount(group)[:, None]
    outcome = means.argmax(axis=1) if train.offset.shape[1] > 2 else means.mean(axis=1)
    order = np.lexsort((np.random.default_rng(seed).random(len(means)), outcome))
    return np.argsort(order)[group] % count
