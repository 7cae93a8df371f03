"""Samples whose profiles are so alike that they may come from one patient."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from priortab.data.arrays import FloatMatrix
from priortab.data.profiles import Profiles, blocks, moments

COMPARED_FEATURES = 2000
MIN_SAMPLES, MAX_SAMPLES = 4, 10_000
NEIGHBOURS = 10
MIN_CLASS_SIZE = 5
# Among many features, unrelated samples are all about equally far apart. Among few, some are close by chance.
MANY_FEATURES, RATIO_AMONG_MANY, RATIO_AMONG_FEW = 100, 0.5, 0.01
MIN_FEATURES_TO_INVERT, MAX_SAMPLES_TO_INVERT = 30, 2500
WEAK_PARTIAL_CORRELATION, STRONG_PARTIAL_CORRELATION = 0.15, 0.3
MOSTLY_REPEATED, SHARE_OF_USUAL_PARTNER = 2 / 3, 0.7
MIN_RIDGE = 0.1
MIN_SUPPORT = 5  # features
FALSE_PAIRS = 0.01  # expected in a cohort of independent samples
NO_PAIRS = np.empty((0, 2), int)


@dataclass(frozen=True)
class Likeness:
    """How the samples' profiles relate. Pairs are (pairs, 2) row numbers, the most alike first.

    nearest: (samples,) each sample's nearest other sample; None if the profiles were not compared.
    near_identical: pairs much nearer to each other than to their tenth neighbours.
    correlated: pairs that share what no other sample explains.
    """

    nearest: np.ndarray | None
    near_identical: np.ndarray
    correlated: np.ndarray


def variable_profiles(matrix: FloatMatrix) -> np.ndarray:
    """Return the z-scores of the most variable features, as (samples, features)."""
    rows = np.arange(matrix.shape[0])
    mean, std = moments(matrix, rows)
    columns = np.sort(
        np.argsort(-std, kind="stable")[: max(min(COMPARED_FEATURES, np.count_nonzero(std)), 1)]
    )
    return Profiles(matrix, columns, mean[columns], std[columns])[rows]


def measure_likeness(profiles: np.ndarray, classes: np.ndarray) -> Likeness:
    """Compare the samples' profiles, apart from what the samples of one class share.

    `classes` holds a number for each sample, which is the same for all where the outcome has no classes.
    """
    if not MIN_SAMPLES <= len(profiles) <= MAX_SAMPLES:
        return Likeness(None, NO_PAIRS, NO_PAIRS)
    residuals = profiles.astype(np.float64)
    # Centring would make the few samples of a rare class unlike each other, even if they were copies.
    classes = np.where(np.bincount(classes)[classes] < MIN_CLASS_SIZE, np.bincount(classes).argmax(), classes)
    for number in np.unique(classes):
        residuals[classes == number] -= residuals[classes == number].mean(axis=0)
    nearest, near_identical = _neighbours(residuals)
    if len(profiles) > MAX_SAMPLES_TO_INVERT or profiles.shape[1] < MIN_FEATURES_TO_INVERT:
        return Likeness(nearest, near_identical, NO_PAIRS)
    return Likeness(nearest, near_identical, _correlated_pairs(residuals, classes))


def _neighbours(profiles: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Find each row's nearest row, and the near-identical pairs, by Euclidean distance."""
    size, count = len(profiles), min(NEIGHBOURS, len(profiles) // 2)
    lengths = np.square(profiles).sum(axis=1)
    other, distance = np.empty((size, count), int), np.empty((size, count))
    for block in blocks(size, size):
        squares = lengths[block, None] + lengths - 2 * profiles[block] @ profiles.T
        squares[np.arange(len(squares)), np.arange(size)[block]] = np.inf
        other[block] = np.argpartition(squares, range(count), axis=1)[:, :count]
        distance[block] = np.sqrt(np.take_along_axis(squares, other[block], axis=1).clip(0).round(6))
    usual = distance[:, -1]
    ratio = RATIO_AMONG_MANY if profiles.shape[1] >= MANY_FEATURES else RATIO_AMONG_FEW
    is_near = distance < ratio * np.minimum(usual[:, None], usual[other])
    pairs = np.column_stack([np.nonzero(is_near)[0], other[is_near]])
    return other[:, 0], np.sort(pairs[np.argsort(distance[is_near], kind="stable")], axis=1)


def _correlated_pairs(residuals: np.ndarray, classes: np.ndarray) -> np.ndarray:
    """Find the pairs of samples whose partial correlation, given all other samples, is high and beyond chance."""
    unit = residuals / np.maximum(np.linalg.norm(residuals, axis=1, keepdims=True), 1e-12)
    correlations = unit @ unit.T
    partial = _partial_correlations(correlations, classes, ridge=max(MIN_RIDGE, len(unit) / unit.shape[1]))
    first, second = np.triu_indices(len(partial), 1)
    spread = np.median(np.abs(partial[first, second] - np.median(partial[first, second]))) / ndtri(0.75)
    # Two samples also correlate if they share one rare mutation. With products p of their values, the effective
    # number of features behind a correlation is sum(p)² / sum(p²).
    squares = np.square(unit)
    partial[np.square(correlations) < MIN_SUPPORT * (squares @ squares.T)] = 0
    values = partial[first, second]
    by_chance = max(-ndtri(FALSE_PAIRS / len(values)) * spread, WEAK_PARTIAL_CORRELATION)
    threshold = max(by_chance, STRONG_PARTIAL_CORRELATION)
    # Among k repeats no partial correlation can pass 1 / (k - 1). So where most samples have a partner, the
    # threshold follows the usual partner.
    best = partial.max(axis=1)
    if np.mean(best > by_chance) >= MOSTLY_REPEATED:
        threshold = np.clip(SHARE_OF_USUAL_PARTNER * np.median(best), WEAK_PARTIAL_CORRELATION, threshold)
    found = np.flatnonzero(values > threshold)
    found = found[np.argsort(-values[found], kind="stable")]
    return np.column_stack([first[found], second[found]])


def _partial_correlations(correlations: np.ndarray, classes: np.ndarray, ridge: float) -> np.ndarray:
    """Invert the samples' correlation matrix, and scale it so that the diagonal is -1."""
    # Centring took out each class's mean direction, which would otherwise tie all its samples together.
    mean_directions = (classes[:, None] == classes) / np.bincount(classes)[classes]
    precision = np.linalg.inv(correlations + mean_directions + ridge * np.eye(len(classes)))
    scale = np.sqrt(np.diag(precision))
    return -precision / scale / scale[:, None]
