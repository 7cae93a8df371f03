"""An outcome that goes with how much was measured in each sample, where normalisation has left that in."""

import numpy as np

from priortab.data.checks.linear import basis_of, explained_share
from priortab.data.checks.outcome import Outcome
from priortab.findings import Finding

MIN_FEATURES, MIN_SAMPLES = 100, 12  # a small panel may well rise as a whole
MAX_P_VALUE, MIN_EXPLAINED = 1e-3, 0.15
MIN_SAME_DIRECTION = 0.9  # real effects move features both ways; depth moves them all one way
MIN_DEPTH_CORRELATION = 0.7


def level_with_outcome(values: np.ndarray, outcome: Outcome, modality: str) -> Finding | None:
    """Report unnormalised values whose overall level goes with the outcome, so that nearly every feature does."""
    if values.shape[0] < MIN_SAMPLES or values.shape[1] < MIN_FEATURES:
        return None
    centred = _centred(values)
    level = np.median(centred, axis=1)
    share, p_value = _explained(level, outcome)
    if p_value > MAX_P_VALUE or share < MIN_EXPLAINED:
        return None
    basis = basis_of(outcome.values)
    slopes = centred.T @ (basis @ (basis.T @ level))
    same = np.count_nonzero(slopes > 0) / np.count_nonzero(slopes)
    if same < MIN_SAME_DIRECTION:
        return None
    return Finding(
        "sequencing_depth",
        f"{same:.0%} of the features of {modality} move the same way with the outcome, as they do if the samples "
        "differ in depth or loading and were never normalised",
        "give the raw counts or intensities, or normalise each sample first",
        p_value=p_value,
    )


def detection_with_outcome(
    values: np.ndarray, totals: np.ndarray, outcome: Outcome, modality: str
) -> Finding | None:
    """Report depth that goes with the outcome, where shallow samples detect fewer features, which no scaling mends."""
    measured = totals > 0
    if measured.sum() < MIN_SAMPLES or values.shape[1] < MIN_FEATURES or (values == 0).mean() < 0.1:
        return None
    depth = np.log(np.where(measured, totals, np.median(totals[measured])))
    share, p_value = _explained(depth, outcome)
    detected = (values > 0).mean(axis=1)[measured]
    if p_value > MAX_P_VALUE or share < MIN_EXPLAINED or not detected.std():
        return None
    if np.corrcoef(depth[measured], detected)[0, 1] < MIN_DEPTH_CORRELATION:
        return None
    return Finding(
        "sequencing_depth",
        f"the outcome explains {share:.0%} of the variance in the samples' depth in {modality}, and the shallow "
        "samples detect fewer features",
        "subsample the reads to one depth",
        p_value=p_value,
    )


def _centred(values: np.ndarray) -> np.ndarray:
    means = np.nansum(values, axis=0) / np.isfinite(values).sum(axis=0).clip(1)
    return np.nan_to_num(values - means)


def _explained(values: np.ndarray, outcome: Outcome) -> tuple[float, float]:
    return explained_share(values[:, None].astype(float), basis_of(outcome.values))
