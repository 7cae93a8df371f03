"""Samples that were computed from two others, as SMOTE does to balance classes."""

import numpy as np
import pandas as pd

from priortab.data.arrays import FloatMatrix
from priortab.data.profiles import blocks, dense, moments
from priortab.errors import listing
from priortab.findings import Finding

COMPARED_FEATURES, MIN_FEATURES = 300, 10
MAX_SAMPLES, MIN_MIXTURES = 5000, 2
NEIGHBOURS = 10
# How far a mixture may lie off the line between its parents: as a share of their distance, which leaves room for
# rounding, and of its distance from the nearer one, which a mere repeat of that parent fails.
MAX_OFF_LINE, MAX_OFF_NEARER = 0.02, 0.3
MIN_WEIGHT = 1e-4
MIN_SHARE_BEYOND_THREE = 0.02  # of the variance; in three dimensions, samples line up by chance
MAX_NAMED = 200


def synthetic_samples(matrix: FloatMatrix, names: pd.Index, was_logged: bool) -> Finding | None:
    """Find the samples that lie on the line between two others.

    was_logged: whether normalisation took the logarithm, which bends such lines and so is undone here.
    """
    if not 2 + MIN_MIXTURES <= len(names) <= MAX_SAMPLES:
        return None
    values = _compared_values(matrix, was_logged)
    if values.shape[1] < MIN_FEATURES:
        return None
    variances = np.linalg.eigvalsh(values.T @ values)
    if variances[:-3].sum() < MIN_SHARE_BEYOND_THREE * variances.sum():
        return None
    found = names[_lies_between(values)]
    if len(found) < MIN_MIXTURES:
        return None
    return Finding(
        "synthetic_samples",
        f"{len(found):,} samples are mixtures of two others, as oversampling by SMOTE makes them: "
        f"{listing(found, MAX_NAMED)}. A model that trains on them has seen its test samples",
        "remove them, or list them under the matrix's `exclude`",
        list(found),
    )


def _compared_values(matrix: FloatMatrix, was_logged: bool) -> np.ndarray:
    """Standardise the highest complete features, which rounding disturbs least. Nothing is clipped."""
    mean, std = moments(matrix, np.arange(matrix.shape[0]))
    highest = np.argsort(-np.where(std > 0, mean, -np.inf), kind="stable")[:COMPARED_FEATURES]
    values = dense(matrix[:, np.sort(highest)]).astype(np.float64)
    values = values[:, np.isfinite(values).all(axis=0)]
    if was_logged:  # a mixture of counts is also a mixture of their shares
        values = np.expm1(values * np.log(2))
        values /= np.maximum(values.sum(axis=1, keepdims=True), 1e-30)
    values = values[:, np.ptp(values, axis=0) > 0]
    return (values - values.mean(axis=0)) / values.std(axis=0)


def _lies_between(values: np.ndarray) -> np.ndarray:
    """Test each sample against the lines from each of its nearest neighbours to every other sample."""
    lengths = np.square(values).sum(axis=1)
    squares = (lengths[:, None] + lengths - 2 * values @ values.T).clip(1e-12)
    is_between = np.zeros(len(values), bool)
    for block in blocks(len(values), 8 * len(values)):
        to_far = squares[block]
        for near in np.argsort(to_far, axis=1)[:, 1 : NEIGHBOURS + 1].T:
            to_near, span = np.take_along_axis(to_far, near[:, None], axis=1), squares[near]
            weight = (to_near + span - to_far) / (2 * span)  # of the far parent, by the law of cosines
            off_line = to_near - weight**2 * span
            is_inside = (weight > MIN_WEIGHT) & (weight <= 0.5 + MAX_OFF_LINE) & (span > 1e-6)
            is_close = off_line < np.minimum(MAX_OFF_LINE**2 * span, MAX_OFF_NEARER**2 * to_near)
            is_between[block] |= (is_inside & is_close).any(axis=1)
    return is_between
