"""Correction for many tests."""

import numpy as np

MAX_FDR = 0.05


def false_discovery_rate(p_values: np.ndarray) -> np.ndarray:
    """Adjust p-values by Benjamini and Hochberg's method. One that is missing counts as 1."""
    from scipy.stats import false_discovery_control  # slow to import

    return np.atleast_1d(false_discovery_control(np.nan_to_num(p_values, nan=1.0)))
