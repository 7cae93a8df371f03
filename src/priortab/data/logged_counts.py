"""Read counts that were logged but never normalised, as UCSC Xena serves them.

The logarithm hides that the values are counts, and leaves each sample's depth in every gene. Undone, it gives
whole numbers again, which is how such a matrix is recognised.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from priortab.data.profiles import dense
from priortab.data.scales import MAX_LOG
from priortab.io.matrix import BLOCK, Matrix

BASES = {2.0: "log2", np.e: "ln", 10.0: "log10"}
PSEUDOCOUNTS = (1.0, 0.5)
MAX_VALUES, MAX_SAMPLES, MAX_FEATURES = 200_000, 500, 2000  # larger matrices are judged by a part
LOW_COUNT, MIN_LOW_COUNTS = 30, 60  # a logarithm with two decimals still tells low counts apart
MIN_WHOLENESS = 0.2  # RSEM and Salmon give whole numbers only for genes that share no reads
ALL_WHOLE = 0.8
MIN_FEATURES = 20
READ_AS_COUNTS = "not yet normalised, so it is read as counts"
# The standard deviation of log2 size factors. Scaled arrays, whose intensities may be whole too, stay below it.
MIN_DEPTH_SPREAD = 0.2
MIN_ZERO_SHARE = 0.01  # no array has so many zeros, so then half of that spread will do


@dataclass(frozen=True)
class Logarithm:
    """The transform log(count + pseudocount) to a base. `is_whole` is false for estimated counts."""

    base: float
    pseudocount: float
    is_whole: bool = True

    def __str__(self) -> str:
        return f"{BASES[self.base]}(count + {self.pseudocount:g})"

    def undo(self, logs: np.ndarray) -> np.ndarray:
        """Return the counts, as float32."""
        counts = np.maximum(self.base ** logs.astype(float) - self.pseudocount, 0)
        whole = np.round(counts)
        is_rounding_error = np.abs(counts - whole) < (np.inf if self.is_whole else 2e-3 * (1 + whole))
        return np.where(is_rounding_error, whole, counts).astype(np.float32)


def find_logarithm(values: Any) -> Logarithm | None:
    """Find the transform that made these values from whole numbers, if one did. One sample is enough."""
    stored = values.data if sparse.issparse(values) else values[:: values.size // MAX_VALUES + 1]
    logs = np.sort(stored.ravel()[:: stored.size // MAX_VALUES + 1].astype(float))
    logs = logs[np.isfinite(logs)]
    if not len(logs) or logs[-1] > MAX_LOG:
        return None
    for base in BASES:
        for pseudocount in PSEUDOCOUNTS:
            if base ** logs[0] < 0.99 * pseudocount or base ** logs[-1] > 1e10:
                continue
            if wholeness := _wholeness(logs, base, pseudocount):
                return Logarithm(base, pseudocount, wholeness > ALL_WHOLE)
    return None


def logarithm_with_depth(values: Any) -> Logarithm | None:
    """Find the transform of logged counts, but only if the samples still differ in depth."""
    logarithm = find_logarithm(values)
    if logarithm is None or values.shape[1] < MIN_FEATURES:
        return None
    counts = logarithm.undo(_part(values))
    least = MIN_DEPTH_SPREAD / 2 if (counts == 0).mean() >= MIN_ZERO_SHARE else MIN_DEPTH_SPREAD
    return logarithm if shows_depth(counts, least) else None


def shows_depth(counts: Any, least: float = MIN_DEPTH_SPREAD) -> bool:
    """Test whether each sample's features share one large factor, as counts of a deep or shallow library do."""
    if counts.shape[1] < MIN_FEATURES or counts.shape[0] < 3:
        return False
    part = np.nan_to_num(_part(counts)).clip(0)
    # Two halves of the features must agree, or else the factor is one large feature's own noise.
    logs = np.log2(1 + part[:, np.argsort(part.mean(axis=0))[part.shape[1] // 2 :]])
    first, second = logs[:, ::2].mean(axis=1), logs[:, 1::2].mean(axis=1)
    shared_variance = np.cov(first, second)[0, 1]
    return bool(shared_variance > max(least**2, 0.7 * first.std(ddof=1) * second.std(ddof=1)))


def undo_logarithm(matrix: Matrix, logarithm: Logarithm) -> None:
    """Replace the matrix's values by the counts that they were made from."""
    matrix.values = counts_of(matrix.values, logarithm)
    reason = f"{matrix.origin} holds {logarithm}, {READ_AS_COUNTS}"
    matrix.account.note("samples", "mapped", len(matrix.samples), reason)


def counts_of(values: Any, logarithm: Logarithm) -> Any:
    """Return a copy of a dense or sparse matrix with the logarithm undone."""
    counts = values.copy()
    stored = counts.data if sparse.issparse(counts) else counts
    step = BLOCK if stored.ndim == 1 else BLOCK // stored.shape[1] + 1
    for start in range(0, len(stored), step):
        stored[start : start + step] = logarithm.undo(stored[start : start + step])
    return counts


def _part(values: Any) -> np.ndarray:
    rows, columns = values.shape
    return dense(values[:: rows // MAX_SAMPLES + 1][:, :: columns // MAX_FEATURES + 1])


def _wholeness(logs: np.ndarray, base: float, pseudocount: float) -> float:
    """Return about the share of the lowest counts that are whole, or 0 if that could be chance.

    The mean of cos(2 pi count) is 1 for whole numbers, and 0 with a variance of 1 / 2n for n other numbers.
    """
    counts = base ** logs[logs != np.round(logs)] - pseudocount  # 2 to any whole power is whole
    counts = counts[counts > 1.5]
    counts = counts[: max(MIN_LOW_COUNTS, np.searchsorted(counts, LOW_COUNT))]
    if len(np.unique(np.round(counts))) < 5:
        return 0.0
    wholeness = float(np.cos(2 * np.pi * counts).mean())
    by_chance = 4 / np.sqrt(2 * len(np.unique(counts)))
    return wholeness if wholeness > max(MIN_WHOLENESS, by_chance) else 0.0
