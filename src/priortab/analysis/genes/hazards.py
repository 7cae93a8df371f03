"""A Cox model for each gene, all fitted at once."""

import numpy as np

from priortab.data.profiles import blocks

MAX_STEPS, TOLERANCE = 12, 0.01  # convergence is quadratic, so the last step leaves far less than it took
MAX_LOG_RATIO = 5.0  # a gene that orders all events has no finite estimate


def log_hazard_ratios(
    values: np.ndarray, index: np.ndarray, target: np.ndarray, offset: np.ndarray
) -> np.ndarray:
    """For one unit of each column of `values`, whose lines are given to the rows of `target` by `index`.

    Ties are Breslow's. `offset`, (rows,), is each row's log hazard without the gene.
    """
    order = np.argsort(-target[:, 0], kind="stable")
    time, events = -target[order, 0], np.flatnonzero(target[order, 1])
    last, counts = np.unique(np.searchsorted(time, time[events], "right") - 1, return_counts=True)
    risk, counts = np.exp(offset[order] - offset.max()).astype(np.float32), counts.astype(np.float32)

    def at_risk(table: np.ndarray) -> np.ndarray:
        return np.cumsum(table, axis=1)[:, last]

    found = np.zeros(values.shape[1], np.float32)
    for block in blocks(len(found), 8 * len(index)):
        own, moving = (
            np.ascontiguousarray(values[index[order], block].T, np.float32),
            np.arange(len(found))[block],
        )
        for _ in range(MAX_STEPS):
            hazard = risk * np.exp((found[moving, None] * own).clip(-30, 30))
            total = at_risk(hazard)
            mean = at_risk(hazard := hazard * own) / total
            information = (at_risk(hazard * own) / total - np.square(mean)) @ counts
            step = ((own[:, events].sum(axis=1) - mean @ counts) / np.maximum(information, 1e-4)).clip(-1, 1)
            # A rare gene's likelihood is far from quadratic, so no step may move any row's hazard too far.
            step /= np.maximum(abs(step) * abs(own).max(axis=1) / 2, 1)
            found[moving] = (found[moving] + step).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
            own, moving = own[far := abs(step) > TOLERANCE], moving[far]
    return found
