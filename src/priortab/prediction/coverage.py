"""Coverage: whether a new cohort has real values for the features that the model relies on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.config.predictions import PredictOptions
from priortab.data.normalisation import TMM_SCALES
from priortab.data.reference_genes import ReferenceGenes
from priortab.data.scales import UNLOGGED
from priortab.errors import InputError, listing
from priortab.findings import Finding
from priortab.io.account import ProcessingLog
from priortab.prediction.alignment import Aligned
from priortab.prediction.training import Platform

MIN_SAMPLES_ALIKE = 3  # that share one measured value, before it is taken for a filler
MIN_CHANCE = 0.01  # that training-like samples are all at the floor, such as all 0
MIN_WILD_Z = 6  # a zero this many standard deviations from the training mean is a filler by itself
MANY_ZEROS = 0.2  # of the training values
MIN_FEATURES_FOR_TMM = 2000  # or half of the training features, if that is fewer
MIN_FEATURES_FOR_MEDIAN = 100
LOWER = "lower --min-coverage (`min_coverage`)"
ABSENT_ARE_ZERO = "add --absent-features zero (`absent_features: zero`) if the file lists only what was found"


@dataclass(frozen=True, eq=False)
class Coverage:
    """One matrix's coverage. Losses and errors are in shares of the whole model's reliance.

    A missing value only takes its part of the signal away. A filler, such as a far-off 0, also moves the score,
    by its imputation error: its squared z-score.
    """

    aligned: Aligned
    reliance: np.ndarray  # (used features,)
    absent: np.ndarray  # (used features,) whether no sample has a value
    constant: np.ndarray  # (used features,) whether one filler stands in all samples
    imputation_error: float  # of the constant features
    sample_loss: np.ndarray  # (samples,) to missing values and fillers
    sample_imputation_error: np.ndarray  # (samples,)
    assumed: float  # the share of genes that are taken as unmutated, but may not have been sequenced

    @classmethod
    def of(cls, aligned: Aligned, reliance: np.ndarray, is_assumed: np.ndarray) -> "Coverage":
        seen, constant = _find_constant(aligned)
        largest_error, sample_loss, sample_error = np.zeros(len(reliance)), [], []
        for raw, block in zip(aligned.raw_blocks(), aligned.blocks(), strict=True):
            is_filler = constant | _is_wild_zero(raw, block, aligned)
            squares = np.square(aligned.platform.z_scores(block)) * is_filler
            sample_loss.append((np.isnan(block) | is_filler) @ reliance)
            sample_error.append(squares @ reliance)
            largest_error = np.maximum(largest_error, squares.max(axis=0))
        return cls(
            aligned,
            reliance,
            absent=(seen == 0) & (reliance > 0),
            constant=constant & (reliance > 0),
            imputation_error=float(largest_error[constant] @ reliance[constant]),
            sample_loss=np.concatenate(sample_loss),
            sample_imputation_error=np.concatenate(sample_error),
            assumed=float(reliance[is_assumed].sum()),
        )

    @property
    def origin(self) -> str:
        return self.aligned.matrix.origin

    def usual_loss(self, samples: int) -> float:
        """Return the expected loss to features that this many training samples would all lack."""
        platform = self.aligned.platform
        draws = 1 if platform.is_pooled else max(samples, 1)  # a cohort's samples all lack the same features
        return float((1 - platform.present) ** draws @ self.reliance)

    def describe(self) -> str:
        lacking, needed = self.absent | self.constant, np.count_nonzero(self.reliance)
        faults = {
            "lacks": self.absent,
            "has one unlikely value throughout, as if filled in, for": self.constant,
        }
        named = [
            f"{fault} {listing(self.ranked(which), 3)}" for fault, which in faults.items() if which.any()
        ]
        return (
            f"{self.origin} has values for {needed - lacking.sum():,} of the model's {needed:,} features "
            f"(it {', and '.join(named)})"
        )

    def ranked(self, which: np.ndarray) -> np.ndarray:
        """Return the names of these features, the most important first."""
        names = np.array(self.aligned.platform.used_names, dtype=object)
        return names[which][np.argsort(-self.reliance[which], kind="stable")]

    def omits_zeros(self) -> bool:
        """Test whether features are absent and no value is 0, although zeros were common in training."""
        aligned = self.aligned
        if aligned.is_standardised or aligned.platform.zero_share < MANY_ZEROS or not self.absent.any():
            return False
        return not any((block == 0).any() for block in aligned.raw_blocks())


def check_cohort(parts: list[Coverage], least: float, account: ProcessingLog) -> None:
    """Report features that the whole cohort lacks. Covering less than `least` of the model is a stop."""
    lacking = [part for part in parts if part.absent.any() or part.constant.any()]
    if not lacking:
        return
    for part in lacking:
        account.note(
            "features", "dropped", part.ranked(part.absent), f"the model's, but not in {part.origin}"
        )
        account.note("features", "kept", part.ranked(part.constant), f"constant in {part.origin}")
    loss = sum(part.reliance[part.absent | part.constant].sum() for part in parts)
    usual_loss = sum(part.usual_loss(int((~part.aligned.is_empty).sum())) for part in parts)
    share = _share(loss, sum(part.imputation_error for part in parts), usual_loss)
    found = f"{'; '.join(part.describe() for part in lacking)}, which covers {share:.1%} of what the model relies on"
    if usual_loss and any(part.aligned.platform.is_pooled for part in parts):
        found += ", relative to a typical training cohort"
    if any(part.omits_zeros() for part in lacking):
        found += ", and has no 0, where training had many"
        account.report(Finding("ambiguous_zeros", found, ABSENT_ARE_ZERO))
    elif share < least:
        remedies = ["give the unfiltered matrix"]
        if any(part.constant.any() for part in parts):
            remedies.append("leave cells that were not measured empty")
        if any(part.absent.any() and part.aligned.matrix.layout != "MAF" for part in parts):
            remedies.append(ABSENT_ARE_ZERO)
        remedy = f"{', '.join(remedies)}, train on the features that both cohorts have, or {LOWER}"
        account.report(Finding("low_coverage", f"{found}, and at least {least:.0%} is needed", remedy))
    else:
        account.report(Finding("missing_values", found))


def check_samples(
    parts: list[Coverage],
    is_unnormalisable: np.ndarray,
    samples: pd.Index,
    options: PredictOptions,
    account: ProcessingLog,
) -> pd.DataFrame:
    """Return each sample's `coverage`, whether that makes it `unusual`, and whether it `is_scored` at all."""
    loss = np.sum([part.sample_loss for part in parts], axis=0)
    error = np.sum([part.sample_imputation_error for part in parts], axis=0)
    usual_loss, least = sum(part.usual_loss(1) for part in parts), options.min_coverage
    is_patchy = (_share(loss, 0, usual_loss) < least / 2) | is_unnormalisable
    is_scored = ~parts[0].aligned.is_empty & (~is_patchy | ("low_coverage" in options.accept))
    origins, too_little = " and ".join(part.origin for part in parts), f"under {least / 2:.0%}"
    if not is_scored.any():
        raise InputError(
            f"{origins}: no sample has values for {least / 2:.0%} of what the model relies on; check the sample IDs, "
            f"or {LOWER}"
        )
    for part in parts:
        if len(empty := samples[part.aligned.is_empty & is_scored]):
            found = f"{part.origin} has no values for {listing(empty)}: scored without it"
            account.report(Finding("missing_values", found, names=empty))
    if len(unscored := samples[~is_scored & ~is_unnormalisable]):
        found = f"{origins}: {too_little} of what the model relies on has a value in {listing(unscored)}"
        account.report(Finding("unusual_samples", f"{found}, so they get no prediction", names=unscored))
    is_thin = _share(loss, error, usual_loss) < least
    if len(thin := samples[is_thin & is_scored]):
        found = f"{listing(thin)} would be refused alone, with values for under {least:.0%} of what the model relies on"
        remedy = "see the columns `coverage` and `unusual`, and do not rely on those scores"
        account.report(Finding("unusual_samples", found, remedy, thin))
    assumed = sum(part.assumed * ~part.aligned.is_empty for part in parts)
    coverage = _share(loss + assumed, error, 0).round(6)
    is_unusual = is_thin | ~is_scored
    return pd.DataFrame({"coverage": coverage, "unusual": is_unusual, "is_scored": is_scored}, index=samples)


def features_needed(platform: Platform, scale: str) -> float:
    """Return how many features must have a value to estimate a sample's depth."""
    most = MIN_FEATURES_FOR_MEDIAN if scale == "intensity" else MIN_FEATURES_FOR_TMM
    return float(min(most, (platform.present.mean() * len(platform.names) + 1) // 2))


def find_unnormalisable(aligned: Aligned, samples: pd.Index, least: float) -> np.ndarray:
    """Report and return the samples whose depth cannot be estimated. If that is all of them, it is a stop."""
    platform, how = aligned.platform, aligned.platform.normalisation
    if aligned.scale not in UNLOGGED:
        return np.zeros(len(samples), bool)
    needed = features_needed(platform, aligned.scale)

    def with_values(weights: np.ndarray) -> np.ndarray:
        return np.concatenate([np.isfinite(aligned.raw(block)) @ weights for block in aligned.slices])

    basis = "each sample's whole library"
    if aligned.is_standardised:
        is_short = np.full(len(samples), aligned.matrix.values.shape[1] < needed)
        lack = f"it has under {needed:,.0f} features"
    elif isinstance(how, ReferenceGenes):
        genes = np.isfinite(how.reference)
        basis = f"this signature's reference genes ({listing(np.array(platform.names)[genes], 10)})"
        is_short, lack = with_values(genes / genes.sum()) < 0.499, "most of them have no value"
    elif aligned.scale in (*TMM_SCALES, "intensity"):
        is_short = with_values(np.ones(len(platform.names))) < needed
        lack = f"under {needed:,.0f} of the training features have a value"
    else:
        reads = np.bincount(platform.used, np.expm1(platform.mean, dtype=float), len(platform.names))
        is_short = with_values(reads) < least * reads.sum()
        lack = f"its genes held under {least:.0%} of the training reads"
    is_short &= ~aligned.is_empty
    if is_short.any():
        found = (
            f"{aligned.matrix.origin}: `scale: {aligned.scale}` is normalised by {basis}, which cannot be estimated "
            f"for {listing(samples[is_short], 3)}, as {lack}"
        )
        if (is_short | aligned.is_empty).all():
            remedy = f"give the unfiltered matrix, with the genes that the model does not use too, or {ABSENT_ARE_ZERO}"
            aligned.matrix.account.report(Finding("low_coverage", found, remedy))
        else:
            found += ", so they get no prediction"
            aligned.matrix.account.report(Finding("unusual_samples", found, names=samples[is_short]))
    return is_short


def chance_alike(z_scores: np.ndarray, samples: np.ndarray | int, platform: Platform) -> np.ndarray:
    """Bound the chance that so many samples all lie this far to one side of the training mean.

    This is Cantelli's bound, which is exact for a feature with two values. A small training cohort cannot
    vouch for more samples than its own.
    """
    return (1 + np.square(z_scores, dtype=float)) ** -np.minimum(samples, platform.samples).astype(float)


def _share(loss: np.ndarray | float, imputation_error: np.ndarray | float, usual_loss: float) -> np.ndarray:
    """Return the coverage that is left, relative to what is usual in training."""
    return np.clip((1 - loss) / max(1 - usual_loss, 1e-9), 0, 1) / (1 + imputation_error)


def _is_wild_zero(raw: np.ndarray, values: np.ndarray, aligned: Aligned) -> np.ndarray:
    """Find zeros so far from anything in training that they show even in one sample."""
    platform = aligned.platform
    if platform.normalisation.scale == "mutations":
        return np.zeros(raw.shape, bool)
    return (raw == 0) & (abs(values - platform.mean) > MIN_WILD_Z * platform.std) & (platform.std > 0)


def _find_constant(aligned: Aligned) -> tuple[np.ndarray, np.ndarray]:
    """Count each used feature's samples with a value, and test whether that is one filler where training varied.

    A rare gene is often at the floor throughout, and a category often repeats, so those must also defy chance.
    """
    platform, width = aligned.platform, len(aligned.platform.used)
    seen, total, wild = np.zeros((3, width))
    (low, high), is_whole = np.full((2, width), np.nan), True
    for raw, block in zip(aligned.raw_blocks(), aligned.blocks(), strict=True):
        seen += np.isfinite(block).sum(axis=0)
        total += np.nansum(block, axis=0, dtype=float)
        wild += _is_wild_zero(raw, block, aligned).sum(axis=0)
        low, high = np.fmin(low, np.fmin.reduce(raw)), np.fmax(high, np.fmax.reduce(raw))
        is_whole = is_whole and not (raw != np.round(raw))[np.isfinite(raw)].any()
    constant = (low == high) & (seen > 0) & (platform.std > 0)
    constant &= aligned.columns[platform.used] >= 0  # the zeros of an absent feature are declared, or a MAF's
    if not constant.any():
        return seen, constant
    z_scores = (total / np.maximum(seen, 1) - platform.mean) / np.where(constant, platform.std, 1)
    is_common = (low == np.nanmin(low)) | (is_whole and aligned.scale in ("mutations", "as_is"))
    is_unlikely = ~is_common | (chance_alike(z_scores, seen, platform) < MIN_CHANCE)
    return seen, constant & ((wild == seen) | (is_unlikely & (seen >= MIN_SAMPLES_ALIKE)))
