"""Whether a matrix's values fit the scale that the config declares."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from priortab.errors import InputError
from priortab.io.matrix import BLOCK, Matrix

# Logged intensities stay below about 35, and log counts below 25.
LARGEST_LOG = 40
UNLOGGED = ("counts", "linear", "cell_counts")


@dataclass(frozen=True)
class Spread:
    """Exact extremes, and a sample's 99th percentile and share of whole numbers among non-zero values."""

    least: float
    most: float
    high: float
    whole: float

    @classmethod
    def of(cls, values: Any) -> "Spread":
        stored = values.data if sparse.issparse(values) else values.ravel(order="K")
        some = (
            stored[np.random.default_rng(0).integers(len(stored), size=10**6)]
            if len(stored) > 10**6
            else stored
        )
        some = some[np.isfinite(some) & (some != 0)]
        if not some.size:
            return cls(0, 0, 0, 1)
        least, most = float(np.fmin.reduce(stored)), float(np.fmax.reduce(stored))
        return cls(least, most, float(np.quantile(some, 0.99)), float(np.mean(some == np.round(some))))

    @property
    def looks_unlogged(self) -> bool:
        # z-scores can have huge outliers, so the largest value counts only where none is negative.
        return self.high > LARGEST_LOG or (self.least >= 0 and self.most > 2.5 * LARGEST_LOG)


def likely_scale(values: Any) -> str:
    spread = Spread.of(values)
    if spread.least >= 0 and spread.whole == 1:
        if spread.most <= 1:
            return "mutations"
        if sparse.issparse(values):
            return "cell_counts"
        return "counts" if spread.most > LARGEST_LOG else "as_is"
    if spread.looks_unlogged:
        return "linear" if spread.least >= 0 else "as_is"
    return "log"


def check_scale(matrix: Matrix, scale: str) -> None:
    """Refuse values that cannot be on this scale. Minus infinity, the log of 0, becomes missing."""
    _check_finite(matrix, scale)
    spread = Spread.of(matrix.values)
    declared = f"{matrix.origin} is declared as `scale: {scale}`, but"
    keep = "set `scale: log` if it is logged, or `scale: as_is` to use it unchanged"
    if matrix.layout == "MAF" and scale != "mutations":
        raise InputError(f"{declared} is a MAF file; set `scale: mutations`")
    if scale in UNLOGGED and spread.least < 0:
        raise InputError(f"{declared} has negative values (down to {spread.least:g}); {keep}")
    if scale in UNLOGGED and spread.most <= LARGEST_LOG and spread.whole < 0.9:
        raise InputError(f"{declared} looks logged: it has fractions, and none above {spread.most:g}; {keep}")
    if scale == "log" and (
        spread.looks_unlogged or (spread.least >= 0 and spread.whole == 1 and spread.most > 20)
    ):
        kind = "raw counts" if spread.whole == 1 else "unlogged values"
        raise InputError(
            f"{declared} looks like {kind} (up to {spread.most:g}); set `scale: counts`, `linear` (TPM, FPKM, "
            "intensities) or `cell_counts`, or `scale: as_is` to use it unchanged"
        )
    if scale == "mutations" and (spread.least < 0 or spread.most > 1 or spread.whole < 1):
        raise InputError(f"{declared} has values other than 0 and 1; give a MAF file, or set `scale: as_is`")


def _check_finite(matrix: Matrix, scale: str) -> None:
    is_sparse = sparse.issparse(matrix.values)
    stored = matrix.values.data if is_sparse else matrix.values
    step = BLOCK if is_sparse else BLOCK // stored.shape[1] + 1
    logs_of_zero = 0
    for start in range(0, len(stored), step):
        block = stored[start : start + step]
        infinite = np.isinf(block)
        if not infinite.any():
            continue
        if scale != "log" or (block[infinite] > 0).any():
            first = start + int(np.argwhere(infinite)[0, 0])
            row = int(np.searchsorted(matrix.values.indptr, first, "right")) - 1 if is_sparse else first
            raise InputError(
                f'{matrix.origin}, sample "{matrix.samples[row]}": a value is infinite or beyond 3e38; '
                "correct it, or leave the cell empty"
            )
        block[infinite] = np.nan
        logs_of_zero += int(infinite.sum())
    matrix.account.note("values", "dropped", logs_of_zero, f"-Inf in {matrix.origin}, taken as missing")
