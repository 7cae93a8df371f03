"""Samples that are not on the scale of the rest, as when two files were joined, or a library all but failed."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.data.scales import MAX_LOG, MAX_TYPICAL_COUNT, MIN_WHOLE_IN_COUNTS, UNLOGGED, describe_samples
from priortab.errors import listing
from priortab.findings import Finding
from priortab.io.matrix import Matrix

MIN_FEATURES = 20
MIN_SHARE_OF_READS, MIN_SHARE_DETECTED = 0.05, 0.25  # of the median sample's
# A logarithm to another base multiplies a sample's level and its spread alike, by one of these factors.
BASE_RATIOS = {("ln", "log2"): np.log(2), ("log10", "ln"): 1 / np.log(10), ("log10", "log2"): np.log10(2)}
LEVEL_TOLERANCE, SPREAD_TOLERANCE = 0.1, 0.2  # in natural logarithms of those factors
MIN_SEPARATION = 5.0  # of the two groups' levels, in standard deviations within a group


class TwoScales(NamedTuple):
    """Two groups of samples, and what to say of each."""

    first: pd.Series
    second: pd.Series
    first_are: str
    second_are: str


def find_mixed_scales(matrix: Matrix) -> Finding | None:
    """Find samples that fall into two groups by their scale, with nothing between them."""
    samples = describe_samples(matrix.values)
    if matrix.values.shape[1] < MIN_FEATURES or len(samples) < 2:
        return None
    for groups in _candidates(samples):
        if groups.first.any() and groups.second.any() and (groups.first | groups.second).mean() >= 0.95:
            first, second = ([matrix.samples[i] for i in samples.index[group]] for group in groups[:2])
            return Finding(
                "mixed_scales",
                f"{matrix.origin} has samples on two scales: {len(first):,} {groups.first_are} "
                f"({listing(first)}), and {len(second):,} {groups.second_are} ({listing(second)})",
                "put all on one scale, or list one group under `exclude`",
                min(first, second, key=len),
            )
    return None


def find_shallow_samples(matrix: Matrix, scale: str) -> Finding | None:
    """Find the samples whose library or run has all but failed."""
    if scale not in UNLOGGED or scale == "cell_counts" or sparse.issparse(matrix.values):
        return None
    if scale == "counts":
        sizes, what, share = np.nansum(matrix.values, axis=1), "reads", MIN_SHARE_OF_READS
    else:
        sizes, what, share = (matrix.values > 0).sum(axis=1), "features detected", MIN_SHARE_DETECTED
    shallow = np.flatnonzero(sizes < share * np.median(sizes))
    if not len(shallow):
        return None
    named = listing((f"{matrix.samples[i]} ({sizes[i]:,.0f})" for i in shallow), 20)
    return Finding(
        "unusual_samples",
        f"almost no {what} in {named}, where the median in {matrix.origin} is {np.median(sizes):,.0f}",
        "to leave a sample out, list it under `exclude`",
        [matrix.samples[i] for i in shallow],
    )


def _candidates(samples: pd.DataFrame) -> Iterator[TwoScales]:
    top, whole, median = samples["top"], samples["whole"], samples["median"]
    logged = (top <= MAX_LOG) & (whole < 0.9)
    unlogged = (top > max(3 * top[logged].max(), MAX_LOG)) & (samples["negative"] == 0)
    yield TwoScales(logged, unlogged, "look logged", "do not")

    counted = (whole > 0.99) & (median < MAX_TYPICAL_COUNT)
    normalised = (whole < MIN_WHOLE_IN_COUNTS) & (top > MAX_LOG)
    yield TwoScales(counted, normalised, "are whole counts", "look normalised")

    if logged.mean() >= 0.95 and (bases := _two_bases(samples)):
        yield bases

    ordered = np.sort(median)
    below, above = ordered[np.diff(ordered).argmax() :][:2]
    if above - below > samples["iqr"].median() and above > max(2 * below, 2):
        low, high = logged & (median <= below), logged & (median >= above) & (samples["negative"] < 0.05)
        yield TwoScales(low, high, f"have medians of at most {below:.3g}", f"of at least {above:.3g}")


def _two_bases(samples: pd.DataFrame) -> TwoScales | None:
    """Split the samples by the level of their highest features, if that and their spread differ as two bases do.

    Ratios and z-scores, which centre on 0, vary too much in both for this to tell.
    """
    if (
        (samples["median"] <= 0).any()
        or samples["negative"].median() > 0.35
        or (samples["spread"] <= 0).any()
    ):
        return None
    level, spread = np.log(samples["upper"]), np.log(samples["spread"])
    ordered = np.sort(level)
    below, total = np.arange(1, len(ordered)), np.cumsum(ordered - ordered.mean())[:-1]
    is_low = (
        level <= ordered[np.argmax(total**2 / below / below[::-1])]
    )  # the cut with the least squared error

    level_ratio, spread_ratio = (logs[is_low].median() - logs[~is_low].median() for logs in (level, spread))
    within = (level - level.groupby(is_low).transform("median")).abs().quantile(0.68)
    # One or two samples could be so far out by chance, so they must fit more closely.
    closeness = 1 if min(is_low.sum(), (~is_low).sum()) > 2 else 0.5
    for (smaller, larger), ratio in BASE_RATIOS.items():
        if (
            abs(level_ratio - np.log(ratio)) < closeness * LEVEL_TOLERANCE
            and abs(spread_ratio - np.log(ratio)) < closeness * SPREAD_TOLERANCE
            and -level_ratio > MIN_SEPARATION * within
        ):
            return TwoScales(is_low, ~is_low, f"look like {smaller} values", f"like {larger} values")
    return None
