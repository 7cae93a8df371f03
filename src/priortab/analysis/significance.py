"""Correction for many tests."""

import numpy as np

MAX_FDR = 0.05


def false_discovery_rate(p_values: np.ndarray, tests: int | None = None) -> np.ndarray:
    """Benjamini and Hochberg's adjusted p-values. Any further `tests` count as having a p-value of 1."""
    order = np.argsort(p_values)[::-1]
    adjusted = np.empty(len(order))
    adjusted[order] = np.minimum.accumulate(
        p_values[order] * (tests or len(order)) / np.arange(len(order), 0, -1)
    )
    return adjusted.clip(0, 1)
