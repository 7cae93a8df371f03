"""Checking that a new cohort's matrices were measured as the training cohort's were."""

from dataclasses import replace

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.errors import InputError, listing
from priortab.findings import Finding, enforce
from priortab.models.bundle import Bundle
from priortab.prediction.alignment import Aligned, align
from priortab.prediction.cohort import NewCohort
from priortab.prediction.coverage import Coverage, check_cohort, check_samples, find_unnormalisable
from priortab.prediction.panel import check_same_panel, read_panel
from priortab.prediction.ranks import align_ranked, ranked_modalities
from priortab.prediction.scales import MIN_COHORT, OTHER_PLATFORM, UNCHANGED
from priortab.prediction.training import PERCENTILES, Platform, TrainingMetadata

MANY_FEATURES = 200
MIN_SAMPLES_TO_JUDGE = 5  # fewer may all be extreme in the few features that a sparse model relies on
KEY_FEATURE_LEEWAY = 2.0  # the outcome itself moves those features, so they may lie this much further out
MARGIN = 1.25  # how far past the training samples' own distances a cohort may lie without remark


def align_and_check(
    bundle: Bundle, training: TrainingMetadata, cohort: NewCohort, options: PredictOptions
) -> tuple[list[Aligned], pd.DataFrame]:
    """Return each modality aligned with the model, and each sample's `coverage`, `unusual` and `is_scored`."""
    account, samples = cohort.account, cohort.sheet.index
    if options.panel and all(matrix.layout != "MAF" for matrix in cohort.matrices.values()):
        raise InputError("--panel (`panel`) is for a MAF file, and none was given; leave it out")
    ranked = ranked_modalities(cohort, training) if options.ranks else []
    parts, is_unnormalisable = [], np.zeros(len(samples), bool)
    for name, matrix in cohort.matrices.items():
        account.entries += matrix.account.entries
        matrix.account = account
        reliance = bundle.reliance[bundle.features["modality"] == name]
        aligned = (align_ranked if name in ranked else align)(cohort, name, training, options)
        is_assumed = np.zeros(len(reliance), bool)
        if matrix.layout == "MAF":
            aligned = replace(
                aligned, zero_if_absent=read_panel(options.panel, aligned.platform, training.genes)
            )
            if not options.panel and options.absent_features != "zero":
                is_assumed = check_same_panel(aligned, reliance, options.min_coverage)
        if reliance.any():
            is_unnormalisable |= find_unnormalisable(aligned, samples, options.min_coverage)
        parts.append(Coverage.of(aligned, reliance, is_assumed))
    check_cohort(parts, options.min_coverage, account)
    enforce(account.findings, options.accept)
    checks = check_samples(parts, is_unnormalisable, samples, options, account)
    for name, part in zip(cohort.matrices, parts, strict=True):
        if part.reliance.any() and part.aligned.scale != "mutations" and name not in ranked:
            is_scored = checks["is_scored"].to_numpy()
            checks["unusual"] |= _check_platform(
                part.aligned, part.reliance, samples, is_scored, options.tolerance
            )
    enforce(account.findings, options.accept)
    return [part.aligned for part in parts], checks


def is_same_platform(aligned: Aligned) -> bool:
    """Test whether a standardised matrix would have passed as training's platform, without a remark."""
    platform, plain = aligned.platform, aligned.unstandardised()
    distance = np.concatenate([platform.distance(block) for block in plain.blocks()])
    if aligned.scale != platform.normalisation.scale or np.isnan(distance).all():
        return False
    return not _is_outside(np.nanmedian(distance), platform, len(distance), MARGIN)


def _check_platform(
    aligned: Aligned, reliance: np.ndarray, samples: pd.Index, is_scored: np.ndarray, tolerance: float
) -> np.ndarray:
    """Report values that lie far from the training samples', and return which samples are unusual."""
    platform, origin, account = aligned.platform, aligned.matrix.origin, aligned.matrix.account
    measures = pd.concat(_measure(block, platform, reliance) for block in aligned.blocks())
    measures = measures.reset_index(drop=True).where(pd.Series(is_scored), axis=0)
    if not aligned.is_standardised and (found := _differences(measures, platform, tolerance)):
        text = f"{origin} seems to be on another platform or scale than the model: {found}"
        remedy = f"give values that were measured and processed as in training, or {OTHER_PLATFORM}"
        account.report(Finding("other_platform", text, remedy))
    elif not aligned.is_standardised and (found := _differences(measures, platform, MARGIN)):
        text = f"{origin} differs from the training cohort, as a new batch or case mix may: {found}"
        account.report(Finding("platform_shift", text))
    is_unusual = _is_outside(measures["distance"].to_numpy(), platform, 1, tolerance)
    if is_unusual.any():
        text = (
            f"{origin}: {listing(samples[is_unusual])} would be refused alone, as unlike any training sample"
        )
        remedy = "see the column `unusual`, and do not rely on those scores"
        account.report(Finding("unusual_samples", text, remedy, samples[is_unusual]))
    return is_unusual


def _measure(values: np.ndarray, platform: Platform, reliance: np.ndarray) -> pd.DataFrame:
    """Measure each sample's `distance`, its `key_distance`, which is weighted by reliance, and its `contrast`.

    The few features of a sparse model hardly move the plain distance. The contrast is the slope on the training
    means, across features: log ratios lie near 0 in any base, so no distance shows a change of base.
    """
    table = pd.DataFrame(
        {
            "distance": platform.distance(values),
            "key_distance": platform.distance(values, reliance),
            "contrast": np.nan,
        }
    )
    means_differ = len(platform.mean) >= MANY_FEATURES and platform.has_levels
    if means_differ and platform.normalisation.scale in UNCHANGED:
        means = np.ma.masked_where(np.isnan(values), np.broadcast_to(platform.mean, values.shape))
        means = means - means.mean(axis=1, keepdims=True)
        table["contrast"] = ((means * values).sum(axis=1) / (means * means).sum(axis=1)).filled(np.nan)
    return table


def _differences(measures: pd.DataFrame, platform: Platform, tolerance: float) -> str:
    """Describe each way in which the cohort's median sample is beyond the tolerance; "" if there is none."""
    median, count, found = measures.median(), measures.count(), []
    if count["distance"] and _is_outside(median["distance"], platform, count["distance"], tolerance):
        found.append(
            f"its values typically lie {median['distance']:.2f} standard deviations from the training means, "
            f"where the training samples' lie {platform.distances[50]:.2f}"
        )
    if count["contrast"] >= MIN_COHORT and not 1 / tolerance <= median["contrast"] <= tolerance:
        found.append(
            f"its features' levels differ from each other {median['contrast']:.2f} times as much as in training, as "
            "if logged to another base"
        )
    if (
        count["key_distance"] >= MIN_SAMPLES_TO_JUDGE
        and median["key_distance"] > KEY_FEATURE_LEEWAY * tolerance
    ):
        found.append(
            f"the features that the model relies on typically lie {median['key_distance']:.2f} standard deviations "
            "from the training means"
        )
    return ", and ".join(found)


def usual_distances(platform: Platform, count: int, tolerance: float) -> tuple[float, float]:
    """Bound the median distance of `count` samples, whose percentile has a standard error of 50 / sqrt(count)."""
    chance = 3 * 50 / np.sqrt(count)
    low, middle, high = np.interp([50 - chance, 50, 50 + chance], PERCENTILES, platform.distances)
    return min(middle / tolerance, low / MARGIN), max(middle * tolerance, high * MARGIN)


def _is_outside(distance: np.ndarray, platform: Platform, count: int, tolerance: float) -> np.ndarray:
    least, most = usual_distances(platform, count, tolerance)
    return (distance < least) | (distance > most)
