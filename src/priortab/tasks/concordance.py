"""Harrell's concordance index.

It equals scikit-survival's, which is too slow for a bootstrap: that takes 1 CPU-second to import, and 4.3 ms
for 158 samples, where this takes 0.15 ms.
"""

import numpy as np

TIE = 1e-8  # risks this near are equal
MAX_PAIRS = 2**19  # compared at once


def c_index(target: np.ndarray, risk: np.ndarray) -> float:
    """Return the share of comparable pairs in which the earlier event has the higher risk. Ties count half.

    An event is comparable with every later time, and with a censoring at the same time.
    """
    time, event = target[:, 0], target[:, 1] > 0
    events, concordant, pairs = np.flatnonzero(event), 0.0, 0
    for first in np.array_split(events, 1 + len(events) * len(risk) // MAX_PAIRS):
        is_later = (time > time[first, None]) | ((time == time[first, None]) & ~event)
        gaps = (risk[first, None] - risk)[is_later]
        concordant += (np.count_nonzero(gaps > TIE) + np.count_nonzero(gaps >= -TIE)) / 2
        pairs += len(gaps)
    return concordant / pairs if pairs else np.nan


def ranking_loss(target: np.ndarray, risk: np.ndarray) -> float:
    """Return minus the C-index. With no comparable pair, all rankings are as good as chance."""
    return -float(np.nan_to_num(c_index(target, risk), nan=0.5))
