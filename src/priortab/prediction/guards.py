"""Whether a new matrix is on the scale and the platform that the model was trained on."""

import numpy as np

from priortab.data.normalisation import TMM_SCALES
from priortab.data.scales import Spread, check_scale, likely_scale
from priortab.errors import InputError, listing
from priortab.prediction.cohort import Given, Notes
from priortab.prediction.training import PERCENTILES, Platform

MIN_COHORT = 20
MANY_FEATURES = 200
MARGIN = 1.25  # how far past the training samples' own distances a cohort may lie without remark
UNCHANGED = {"log", "as_is"}
STANDARDISE = (
    "add --standardise (`standardise: true`), which standardises each feature within this cohort; "
    f"that needs at least {MIN_COHORT} samples, and assumes a case mix similar to the training cohort's"
)


def scale_of(given: Given, platform: Platform, standardise: bool) -> str:
    """The scale to read the matrix on. Only a standardised cohort may have another than the model's."""
    matrix, trained = given.matrix, platform.normalisation.scale
    if given.scale:
        check_scale(matrix, given.scale)
    scale = given.scale or _apparent_scale(given, platform)
    if scale == trained or {scale, trained} == UNCHANGED:
        return scale
    differs = (
        f"{matrix.origin} {'is declared as' if given.scale else 'looks like'} `scale: {scale}`, "
        f"and the model was trained on `scale: {trained}`"
    )
    if "mutations" in (scale, trained):
        raise InputError(f"{differs}; check that each matrix is given under the right name")
    if standardise:
        return scale
    is_doubtful = not given.scale and {scale, trained} == set(TMM_SCALES)
    otherwise = (
        f". If the values are {trained} after all, add --scale {trained} (`scale`)" if is_doubtful else ""
    )
    raise InputError(f"{differs}; give values on that scale, or {STANDARDISE}{otherwise}")


def _apparent_scale(given: Given, platform: Platform) -> str:
    matrix, how = given.matrix, platform.normalisation
    try:
        check_scale(matrix, how.scale)
    except InputError:
        scale = "mutations" if matrix.layout == "MAF" else likely_scale(matrix.values)
        if scale == how.scale:
            raise
        # `as_is` would pass for `log`, which these values have just failed to be.
        scale = "linear" if {scale, how.scale} == UNCHANGED and Spread.of(matrix.values).least >= 0 else scale
        check_scale(matrix, scale)
        return scale
    if how.reference is None:
        return how.scale
    # TMM takes counts and TPM alike, but TPM divides each gene by its length.
    was_whole, is_whole = (Spread.of(values).whole > 0.9 for values in (how.reference, matrix.values))
    return how.scale if was_whole == is_whole else "counts" if is_whole else "linear"


def check_platform(
    distance: np.ndarray, samples: np.ndarray, platform: Platform, origin: str, tolerance: float, notes: Notes
) -> np.ndarray:
    """Refuse a cohort whose typical `distance` is unlike the training samples'. Returns which are unusual."""
    measured = distance[np.isfinite(distance)]
    if platform.normalisation.scale == "mutations" or not len(measured):
        return np.zeros(len(distance), bool)
    typical = np.median(measured)
    found = (
        f"its values typically lie {typical:.2f} standard deviations from the training means, "
        f"where the training samples' lie {platform.distances[50]:.2f}"
    )
    if _is_outside(typical, platform, len(measured), tolerance):
        raise _another_platform(origin, found)
    if _is_outside(typical, platform, len(measured), MARGIN):
        notes.warn(f"{origin} differs from the training cohort, as a new batch or case mix may: {found}")
    unusual = _is_outside(distance, platform, 1, tolerance)
    if unusual.any():
        notes.warn(
            f"{origin}: {listing(samples[unusual])} would be refused alone, as unlike any training sample; "
            "see the column `unusual`, and do not rely on those scores"
        )
    return unusual


def contrast(values: np.ndarray, platform: Platform) -> np.ndarray:
    """Each sample's slope on the training means, across features; NaN where those are too alike to tell."""
    if len(platform.mean) < MANY_FEATURES or platform.mean.std() <= np.median(platform.std) / 2:
        return np.full(len(values), np.nan)
    means = np.ma.masked_where(np.isnan(values), np.broadcast_to(platform.mean, values.shape))
    means = means - means.mean(axis=1, keepdims=True)
    return ((means * values).sum(axis=1) / (means * means).sum(axis=1)).filled(np.nan)


def check_contrast(
    slopes: np.ndarray, platform: Platform, origin: str, tolerance: float, notes: Notes
) -> None:
    """Log ratios lie near 0 whatever the logarithm's base, so their distance does not show another one."""
    slopes = slopes[np.isfinite(slopes)]
    if platform.normalisation.scale not in UNCHANGED or len(slopes) < MIN_COHORT:
        return
    typical = np.median(slopes)
    found = f"its features' levels differ from each other {typical:.2f} times as much as in training"
    if not 1 / tolerance <= typical <= tolerance:
        raise _another_platform(origin, found)
    if not 1 / MARGIN <= typical <= MARGIN:
        notes.warn(f"{origin}: {found}; check that its logarithm has the same base")


def _another_platform(origin: str, found: str) -> InputError:
    return InputError(
        f"{origin} seems to be on another platform or scale than the model: {found}. Give values that were "
        f"measured and processed as in training, or {STANDARDISE}"
    )


def _is_outside(distance: np.ndarray, platform: Platform, count: int, tolerance: float) -> np.ndarray:
    """For the median of `count` samples. By chance, its percentile has a standard deviation of 50 / sqrt(count)."""
    chance = 3 * 50 / np.sqrt(count)
    low, middle, high = np.interp([50 - chance, 50, 50 + chance], PERCENTILES, platform.distances)
    return (distance < min(middle / tolerance, low / MARGIN)) | (
        distance > max(middle * tolerance, high * MARGIN)
    )
