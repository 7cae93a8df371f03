"""A Cox model for each gene, all fitted at once by Newton's method. One library fit a gene would take minutes."""

import numpy as np

from priortab.data.profiles import blocks

MAX_STEPS, TOLERANCE = 12, 0.01  # convergence is quadratic, so the last step leaves far less than it took
MAX_LOG_RATIO = 5.0  # a gene that orders all events has no finite estimate


def log_hazard_ratios(
    values: np.ndarray, index: np.ndarray, target: np.ndarray, offset: np.ndarray, stratum: np.ndarray
) -> np.ndarray:
    """Return the log hazard ratio for one unit of each column of `values`, with Breslow's ties.

    `index` gives each row of `target` its line of `values`. `offset` is each row's log hazard without the gene, and
    each `stratum` has a baseline hazard of its own.
    """
    order = np.lexsort((-target[:, 0], stratum))
    position = np.unique(np.c_[stratum, -target[:, 0]][order], axis=0, return_inverse=True)[1].ravel()
    events = np.flatnonzero(target[order, 1])
    last_at_risk, tied = np.unique(
        np.searchsorted(position, position[events], "right") - 1, return_counts=True
    )
    risk, tied = np.exp(offset[order] - offset.max()).astype(np.float32), tied.astype(np.float32)
    stratum_starts = np.flatnonzero(np.diff(stratum[order])) + 1

    def sum_at_risk(table: np.ndarray) -> np.ndarray:
        sums = [np.cumsum(part, axis=1) for part in np.split(table, stratum_starts, axis=1)]
        return np.hstack(sums)[:, last_at_risk]

    log_ratios = np.zeros(values.shape[1], np.float32)
    for block in blocks(len(log_ratios), 8 * len(index)):
        genes = np.ascontiguousarray(values[index[order], block].T, np.float32)
        moving = np.arange(len(log_ratios))[block]
        for _ in range(MAX_STEPS):
            hazard = risk * np.exp((log_ratios[moving, None] * genes).clip(-30, 30))
            total, weighted = sum_at_risk(hazard), hazard * genes
            mean = sum_at_risk(weighted) / total
            information = (sum_at_risk(weighted * genes) / total - np.square(mean)) @ tied
            step = ((genes[:, events].sum(axis=1) - mean @ tied) / np.maximum(information, 1e-4)).clip(-1, 1)
            # A rare gene's likelihood is far from quadratic, so no step may move any row's hazard too far.
            step /= np.maximum(abs(step) * abs(genes).max(axis=1) / 2, 1)
            log_ratios[moving] = (log_ratios[moving] + step).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
            is_far = abs(step) > TOLERANCE
            genes, moving = genes[is_far], moving[is_far]
    return log_ratios
