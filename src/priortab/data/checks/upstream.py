"""Marks that the outcome leaves in a matrix when it was used to prepare it. No later split can undo such a leak."""

import math

import numpy as np
import pandas as pd
from scipy.special import fdtrc, ndtri

from priortab.data.arrays import FloatMatrix
from priortab.data.checks.linear import basis_of
from priortab.data.checks.outcome import Outcome
from priortab.data.profiles import Profiles, moments
from priortab.findings import Finding

SAMPLED_FEATURES = 1000
MIN_DF_RESID, MIN_FEATURES = 8, 15
# Of the features' |z| against the outcome: the least first decile, and its greatest distance from the median.
MIN_LOW_Z, MAX_EDGE_WIDTH = 1.0, 0.8
MAX_SHARED_VARIANCE = 0.5  # features that share more are one measurement, and pass or fail a test together
MAX_BATCH_F_RATIO, MAX_SHARE_LEFT = 0.5, 0.9
MAX_BATCHES, SHUFFLES = 100, 199


def sampled_profiles(matrix: FloatMatrix) -> tuple[np.ndarray, np.ndarray]:
    """Return the z-scores of evenly spaced features that vary, and their standard deviations."""
    rows = np.arange(matrix.shape[0])
    values = matrix[:, :: math.ceil(matrix.shape[1] / SAMPLED_FEATURES)]
    mean, std = moments(values, rows)
    varying = np.flatnonzero(std)
    return Profiles(values, varying, mean[varying], std[varying])[rows].astype(np.float64), std[varying]


def preselected_features(
    profiles: np.ndarray, std: np.ndarray, outcome: Outcome, modality: str
) -> Finding | None:
    """Find features that were chosen by their p-value or fold change against this outcome.

    However strong a true signal is, some features have none, or their statistics scatter widely. After a selection
    none is null, and they pile up just beyond its threshold.
    """
    basis = basis_of(outcome.values)
    df_model, df_resid = basis.shape[1], len(basis) - basis.shape[1] - 1
    if df_resid < MIN_DF_RESID or not df_model or profiles.shape[1] < MIN_FEATURES:
        return None
    centred = profiles - profiles.mean(axis=0)
    residuals = centred - basis @ (basis.T @ centred)
    explained = np.square(basis.T @ centred).sum(axis=0)
    noise = np.maximum(np.square(residuals).sum(axis=0) / df_resid, 1e-12)
    p_values = fdtrc(df_model, df_resid, explained / df_model / noise)
    statistics = [-ndtri(p_values.clip(1e-300) / 2)]
    if df_model == 1:  # fold changes, in units of their usual standard error
        statistics.append(np.sqrt(explained) * std / np.median(np.sqrt(noise) * std))
    if not any(map(_piles_up, statistics)):
        return None
    if np.linalg.norm(residuals, 2) ** 2 > MAX_SHARED_VARIANCE * np.square(residuals).sum():
        return None
    return Finding(
        "preselected_features",
        f"The features seem chosen by the outcome: in the {modality} matrix, {np.mean(p_values < 0.05):.0%} differ "
        "with it at p < 0.05, and small differences are missing, as if cut off. If they were chosen on these "
        "samples, every score is too high, even on noise",
        "give the whole matrix, as priortab selects features within each split",
    )


def _piles_up(z_scores: np.ndarray) -> bool:
    """Test whether the lower half of the |z| lies well above 0, in a band narrower than sampling error allows."""
    low, median = np.quantile(z_scores, [0.1, 0.5])
    return bool(low >= MIN_LOW_Z and median - low <= min(MAX_EDGE_WIDTH, low / 2))


def outcome_in_correction(profiles: np.ndarray, outcome: Outcome, column: pd.Series) -> Finding | None:
    """Find a correction for this column's batches that was given the outcome, as ComBat is by `mod`.

    A correction leaves its batches more alike than chance would. One that is blind to the outcome evens out their
    plain means. One that knows it evens out their means given the outcome, and so writes it into every feature
    wherever the batches hold the outcomes unevenly.
    """
    codes, levels = pd.factorize(column)
    if not 1 < len(levels) <= min(len(column) / 3, MAX_BATCHES) or profiles.shape[1] < MIN_FEATURES:
        return None
    batches = (codes[:, None] == np.unique(codes)).astype(float)
    outcome_basis = basis_of(outcome.values)

    def mean_square(basis: np.ndarray) -> float:
        return float(np.square(basis.T @ profiles).mean()) if basis.size else np.inf

    given_outcome = mean_square(basis_of(batches, outcome_basis))
    if given_outcome > MAX_BATCH_F_RATIO or given_outcome > MAX_SHARE_LEFT * mean_square(basis_of(batches)):
        return None
    rng = np.random.default_rng(0)
    shuffled = (mean_square(basis_of(rng.permutation(batches), outcome_basis)) for _ in range(SHUFFLES))
    by_chance = np.fromiter(shuffled, float)
    if given_outcome > min(by_chance.min(), MAX_BATCH_F_RATIO * np.median(by_chance)):
        return None
    return Finding(
        "outcome_in_correction",
        f'The matrix seems corrected for "{column.name}" by a method that was given the outcome, such as ComBat '
        f"with `mod`: given the outcome, those batches differ {given_outcome / np.median(by_chance):.0%} as much as "
        "random ones do. That writes the outcome into every feature, so every score is too high, even on noise",
        f"give the uncorrected matrix with `batch: {column.name}`, or correct it without the outcome",
        [str(column.name)],
    )
