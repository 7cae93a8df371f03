"""Harrell's concordance index."""

import numpy as np


def c_index(target: np.ndarray, risk: np.ndarray) -> float:
    """The share of comparable pairs in which the earlier event has the higher risk; tied risks count half.

    An event is comparable with every later time, and with a censoring at the same time.
    """
    time, event = target[:, 0], target[:, 1] > 0
    concordant = pairs = 0.0
    for first in np.flatnonzero(event):
        gaps = risk[first] - risk[(time > time[first]) | ((time == time[first]) & ~event)]
        concordant += np.sum(gaps > 1e-8) + np.sum(np.abs(gaps) <= 1e-8) / 2
        pairs += len(gaps)
    return concordant / pairs if pairs else np.nan


def ranking_loss(target: np.ndarray, risk: np.ndarray) -> float:
    """Minus the C-index. With no comparable pair, all rankings are as good as chance."""
    return -float(np.nan_to_num(c_index(target, risk), nan=0.5))
