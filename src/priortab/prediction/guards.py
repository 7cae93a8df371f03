"""Whether a new matrix is on the scale and the platform that the model was trained on."""

import numpy as np

from priortab.data.normalisation import TMM_SCALES, Normalisation
from priortab.data.scales import check_scale, likely_scale
from priortab.errors import InputError, listing
from priortab.prediction.cohort import Given, Notes
from priortab.prediction.training import PERCENTILES, Platform

MIN_COHORT = 20
MANY_FEATURES = 200
MIN_SAMPLES_TO_JUDGE = 5  # fewer may all be extreme in the few features that a sparse model relies on
KEY_FEATURE_LEEWAY = 2.0  # the outcome itself moves those features, so they may lie this much further out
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
    scale = given.scale or _apparent_scale(given, trained)
    if scale == trained and scale in TMM_SCALES and not given.scale and not standardise:
        _check_counts_or_linear(given, platform.normalisation)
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
    raise InputError(f"{differs}; give values on that scale, or {STANDARDISE}")


def _apparent_scale(given: Given, trained: str) -> str:
    """The model's scale if the values can be on it, and otherwise the one that they look like."""
    matrix = given.matrix
    try:
        check_scale(matrix, trained)
    except InputError:
        scale = "mutations" if matrix.layout == "MAF" else matrix.scale or likely_scale(matrix.values)
        if scale == trained:
            raise
        # `as_is` would pass for `log`, which these values have just failed to be.
        if {scale, trained} == UNCHANGED:
            scale = "linear"
        check_scale(matrix, scale)
        return scale
    return trained


def _check_counts_or_linear(given: Given, how: Normalisation) -> None:
    """TMM takes counts and TPM alike, but TPM divides each gene by its length."""
    assert how.reference is not None
    # Where the look of the training values is not recorded, the reference is one of the training samples.
    looks = how.looks_like or likely_scale(how.reference[None]), likely_scale(given.matrix.values)
    was, now = ("linear" if look in ("linear", "intensity", "log") else "counts" for look in looks)
    if was != now:
        raise InputError(
            f"{given.matrix.origin} looks like `scale: {now}`, and the model was trained on values that look "
            f"like `scale: {was}`; give values on that scale, or {STANDARDISE}. If they were measured and "
            f"processed as in training after all, add --scale {how.scale} (`scale`)"
        )


def check_platform(
    distance: np.ndarray, samples: np.ndarray, platform: Platform, origin: str, tolerance: float, notes: Notes
) -> np.ndarray:
    """Refuse a cohort whose typical `distance` is unlike the training samples'. Returns which are unusual."""
    measured = distance[np.isfinite(distance)]
    if not len(measured):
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


def check_key_features(distance: np.ndarray, origin: str, tolerance: float) -> None:
    """`distance` is weighted by reliance: the few features of a sparse model hardly move the plain one."""
    distance = distance[np.isfinite(distance)]
    if len(distance) >= MIN_SAMPLES_TO_JUDGE and np.median(distance) > KEY_FEATURE_LEEWAY * tolerance:
        raise _another_platform(
            origin,
            f"the features that the model relies on typically lie {np.median(distance):.2f} standard deviations "
            "from the training means",
        )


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
