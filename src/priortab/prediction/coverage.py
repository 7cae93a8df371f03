"""Whether a new cohort has real values for the features that the model relies on."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.errors import InputError, listing
from priortab.prediction.alignment import Aligned
from priortab.prediction.cohort import Notes

MIN_SAMPLES_ALIKE = 3  # that share one measured value, before it is taken for a filler
MIN_CHANCE = 0.01  # that training-like samples are all at the floor, such as all 0
MIN_WILD_Z = 6  # a zero this many standard deviations from the training mean is a filler by itself
LOWER = "lower --min-coverage (`min_coverage`)"


@dataclass(frozen=True, eq=False)
class Coverage:
    """One matrix's part. Figures are shares of the whole model's reliance, or arrays over its used features."""

    origin: str
    names: np.ndarray
    reliance: np.ndarray
    absent: np.ndarray  # no sample has a value
    constant: np.ndarray  # a filler stands in all samples
    pull: float  # the squared error that the constant features add, beyond that of missing ones
    usual_loss: float  # to features that as many training samples would all lack
    sample_loss: np.ndarray  # (samples,) to missing values and fillers
    sample_pull: np.ndarray  # (samples,)
    usual_sample_loss: float  # to one training sample's missing values
    is_empty: np.ndarray  # (samples,) whether the matrix has no values for the sample

    @classmethod
    def of(cls, aligned: Aligned, reliance: np.ndarray) -> "Coverage":
        platform, is_empty = aligned.platform, aligned.is_empty
        seen, constant = _find_constant(aligned)
        pull, sample_loss, sample_pull = np.zeros(len(reliance)), [], []
        for raw, block in zip(aligned.raw_blocks(), aligned.blocks(), strict=True):
            is_filler = constant | _is_wild_zero(raw, block, aligned)
            squares = np.square(platform.z_scores(block)) * is_filler
            sample_loss.append((np.isnan(block) | is_filler) @ reliance)
            sample_pull.append(squares @ reliance)
            pull = np.maximum(pull, squares.max(axis=0))
        missing = 1 - platform.present
        return cls(
            origin=aligned.matrix.origin,
            names=np.array(platform.used_names, dtype=object),
            reliance=reliance,
            absent=(seen == 0) & (reliance > 0),
            constant=constant & (reliance > 0),
            pull=float(pull[constant] @ reliance[constant]),
            usual_loss=float(missing ** max((~is_empty).sum(), 1) @ reliance),
            sample_loss=np.concatenate(sample_loss),
            sample_pull=np.concatenate(sample_pull),
            usual_sample_loss=float(missing @ reliance),
            is_empty=is_empty,
        )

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
        """The names of some features, the most important first."""
        return self.names[which][np.argsort(-self.reliance[which], kind="stable")]


def check_cohort(parts: list[Coverage], least: float, notes: Notes) -> None:
    """Refuse a cohort that covers less than `least` of the model."""
    lacking = [part for part in parts if part.absent.any() or part.constant.any()]
    if not lacking:
        return
    loss = sum(part.reliance[part.absent | part.constant].sum() for part in parts)
    share = _share(loss, sum(part.pull for part in parts), sum(part.usual_loss for part in parts))
    found = f"{'; '.join(part.describe() for part in lacking)}, which covers {share:.1%} of what the model relies on"
    is_filled = any(part.constant.any() for part in parts)
    if share < least:
        blank = "leave cells that were not measured empty, " if is_filled else ""
        raise InputError(
            f"{found}, and at least {least:.0%} is needed. Give the unfiltered matrix, {blank}train on the "
            f"features that both cohorts have, or {LOWER}"
        )
    for part in lacking:
        notes.note("features", "dropped", part.ranked(part.absent), f"the model's, but not in {part.origin}")
        notes.note("features", "kept", part.ranked(part.constant), f"constant in {part.origin}")
    notes.warn(found)


def check_samples(parts: list[Coverage], samples: pd.Index, least: float, notes: Notes) -> pd.DataFrame:
    """Each sample's `coverage`, whether that makes it `unusual`, and whether it is `kept`."""
    loss = np.sum([part.sample_loss for part in parts], axis=0)
    pull = np.sum([part.sample_pull for part in parts], axis=0)
    usual = sum(part.usual_sample_loss for part in parts)
    relative = _share(loss, pull, usual)
    is_patchy, kept = _share(loss, 0, usual) < least / 2, ~parts[0].is_empty
    for part in parts:
        kept &= ~(part.is_empty & is_patchy)
    for part in parts:
        for fate, which in {"left out": ~kept, "scored without it": kept}.items():
            if len(empty := samples[part.is_empty & which]):
                notes.warn(f"{part.origin} has no values for {listing(empty)}: {fate}")
    origins = " and ".join(part.origin for part in parts)
    if not kept.any():
        raise InputError(f"{origins}: no sample has values for the model's features; check the sample IDs")
    if len(patchy := samples[is_patchy & kept]):
        raise InputError(
            f"{origins}: under {least / 2:.0%} of what the model relies on has a value in {listing(patchy)}; "
            f"remove those samples, or {LOWER}"
        )
    if len(thin := samples[(relative < least) & kept]):
        notes.warn(
            f"{listing(thin)} would be refused alone, with values for under {least:.0%} of what the model relies "
            "on; see the columns `coverage` and `unusual`, and do not rely on those scores"
        )
    return pd.DataFrame(
        {"coverage": _share(loss, pull, 0).round(6), "unusual": relative < least, "kept": kept}, index=samples
    )


def chance_alike(z_scores: np.ndarray, samples: np.ndarray | int, trained: int) -> np.ndarray:
    """The most that the chance can be that so many samples all lie this far to one side of the training mean.

    This is Cantelli's bound, which is exact for a feature with two values. A small training cohort cannot
    vouch for more samples than its own.
    """
    return (1 + np.square(z_scores, dtype=float)) ** -np.minimum(samples, trained).astype(float)


def _share(loss: np.ndarray | float, pull: np.ndarray | float, usual_loss: float) -> np.ndarray:
    """A missing value only takes its part of the signal away. A filler also pulls the score aside."""
    return np.clip((1 - loss) / max(1 - usual_loss, 1e-9), 0, 1) / (1 + pull)


def _is_wild_zero(raw: np.ndarray, values: np.ndarray, aligned: Aligned) -> np.ndarray:
    """Zeros so far from anything in training that they show even in one sample."""
    platform = aligned.platform
    if platform.normalisation.scale == "mutations":
        return np.zeros(raw.shape, bool)
    return (raw == 0) & (abs(values - platform.mean) > MIN_WILD_Z * platform.std) & (platform.std > 0)


def _find_constant(aligned: Aligned) -> tuple[np.ndarray, np.ndarray]:
    """For each used feature, the samples with a value, and whether that is one filler where training varied.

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
    if not constant.any() or aligned.is_panel_known:
        return seen, np.zeros(width, bool)
    z_scores = (total / np.maximum(seen, 1) - platform.mean) / np.where(constant, platform.std, 1)
    is_common = (low == np.nanmin(low)) | (is_whole and aligned.scale in ("mutations", "as_is"))
    is_unlikely = ~is_common | (chance_alike(z_scores, seen, platform.samples) < MIN_CHANCE)
    return seen, constant & ((wild == seen) | (is_unlikely & (seen >= MIN_SAMPLES_ALIKE)))
