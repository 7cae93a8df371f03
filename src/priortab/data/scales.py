"""The scale of a matrix's values. Each sample is judged by itself, by figures that a stray cell cannot move."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.errors import InputError, listing
from priortab.findings import Finding
from priortab.io.matrix import BLOCK, Matrix
from priortab.io.missing import MISSING_CODES

UNLOGGED = ("counts", "linear", "intensity", "cell_counts")
MAX_LOG = 40  # logged intensities stay below about 35, and log counts below 25
MAX_TYPICAL_COUNT = 1e5  # a typical gene has fewer reads; a typical mass-spectrometry intensity is larger
# Counts and TPM run down to 0. Where the values start this far above it, 0 means "not quantified".
MIN_INTENSITY = 200
# Salmon and RSEM give a whole number wherever a gene shares no reads. Rounding gives at most a tenth.
MIN_WHOLE_IN_COUNTS = 0.2
MAX_NORMALISED_TOTAL = 3e6  # of one sample's TPM, CPM or FPKM
MAX_SAMPLES, MAX_VALUES = 5000, 5000  # larger matrices are judged by evenly spaced samples and values
MAX_LISTED = 100
NEAR_WHOLE = 75  # percent, for the mean of a sample's highest tenth
MIN_CODES, MIN_NINES = 3, 10  # cells that must hold a code for a missing value; a few counts of 9 may be real


def likely_scale(values: Any) -> str:
    """Return the scale that most samples of a (samples, features) matrix appear to have."""
    samples, (least, most) = describe_samples(values), _extremes(values)
    if samples.empty or (least >= 0 and most <= 1 and samples["whole"].min() == 1):
        return "mutations"
    is_whole = (samples["whole"] > 0.99) & (samples["negative"] == 0)
    if is_whole.mean() > 0.5 and sparse.issparse(values):
        return "cell_counts"
    if is_whole.mean() > 0.5 and samples["top"].max() <= MAX_LOG:
        return "as_is"
    unlogged = samples[_is_unlogged(samples) | is_whole]
    if 2 * len(unlogged) <= len(samples):
        return "log"
    if unlogged["negative"].median() > 0:
        return "as_is"
    has_gaps = (unlogged["has_gaps"] > 0) & (unlogged["low"] >= MIN_INTENSITY)
    if (has_gaps | (unlogged["median"] >= MAX_TYPICAL_COUNT)).mean() > 0.5:
        return "intensity"
    is_library = (unlogged["total"] > MAX_NORMALISED_TOTAL) & (unlogged["has_zeros"] > 0)
    is_per_million = (unlogged["total"] / 1e6 - 1).abs() < 0.002
    is_counts = ((unlogged["whole"] >= MIN_WHOLE_IN_COUNTS) | is_library) & ~is_per_million
    return "counts" if is_counts.mean() > 0.5 else "linear"


def are_percentages(values: Any) -> bool:
    """Test whether many values come near 100 and none passes it, as methylation's do. Abundances have a long tail."""
    least, most = _extremes(values)
    return least >= 0 and most <= 100 and bool(describe_samples(values)["upper"].median() > NEAR_WHOLE)


def counts_scale(values: Any) -> str:
    """Return the scale of a matrix of counts: a sparse one holds single cells."""
    return "cell_counts" if sparse.issparse(values) else "counts"


def check_scale(matrix: Matrix, scale: str) -> None:
    """Refuse values that cannot be on this scale. Infinite logarithms become missing."""
    _check_finite(matrix, scale)
    least, most = _extremes(matrix.values)
    _check_codes(matrix, (least, most))
    declared = f"{matrix.origin} is declared as `scale: {scale}`, but"
    if matrix.layout == "MAF" and scale != "mutations":
        raise InputError(f"{declared} is a MAF file; set `scale: mutations`")
    if (
        matrix.scale
        and scale not in (matrix.scale, "as_is")
        and (matrix.scale, scale) != ("intensity", "linear")
    ):
        tpm = ", or read its TPM with `layer: TPM`" if matrix.scale == "counts" else ""
        raise InputError(f"{declared} its format says otherwise; set `scale: {matrix.scale}`{tpm}")
    if scale == "as_is" or (samples := describe_samples(matrix.values)).empty:
        return
    usual = samples.median()
    if scale == "mutations":
        if least < 0 or most > 1 or samples["whole"].min() < 1:
            raise InputError(
                f"{declared} has values other than 0 and 1; give a MAF file, or set `scale: as_is`"
            )
        return
    keep = "set `scale: log` if it is logged, or `scale: as_is` to use it unchanged"
    if scale in UNLOGGED and least < 0:
        place = _place(matrix, least)
        stray = f", or correct the cell of {place}" if usual["negative"] == 0 else ""
        raise InputError(f"{declared} has negative values (down to {least:g}); {keep}{stray}")
    if scale in UNLOGGED and usual["whole"] < 0.9 and samples["top"].quantile(0.9) <= MAX_LOG:
        raise InputError(
            f"{declared} looks logged: it has fractions, and hardly any above {usual['top']:g}; {keep}"
        )
    is_whole = least >= 0 and usual["whole"] == 1
    if scale == "log" and (_is_unlogged(samples).mean() > 0.5 or (is_whole and samples["top"].max() > 20)):
        raise InputError(
            f"{declared} looks like {'raw counts' if is_whole else 'unlogged values'} (up to {most:g}); set "
            "`scale: counts`, `linear` (TPM, FPKM), `intensity` (proteomics) or `cell_counts`, or `scale: as_is` "
            "to use it unchanged"
        )
    if scale == "log" and usual["negative"] == 0 and most > 2.5 * MAX_LOG:
        stray = f"{matrix.origin}, {_place(matrix, most)}: {most:g} is too large for a logarithm; check it"
        matrix.account.report(Finding("unusual_samples", stray))


def describe_samples(values: Any) -> pd.DataFrame:
    """Return figures of each sample's non-zero values, by its position. Samples with none are left out."""
    figures = {}
    for position in range(0, values.shape[0], values.shape[0] // MAX_SAMPLES + 1):
        if sparse.issparse(values):
            row = values.data[values.indptr[position] : values.indptr[position + 1]]
        else:
            row = values[position]
        width, row = len(row), row[np.isfinite(row)]
        measured = row[row != 0]
        some = np.sort(measured[:: len(measured) // MAX_VALUES + 1])
        if not (count := len(some)):
            continue
        stray = 0 if count < 10 else 1 + count // 1000
        figures[position] = {
            "total": measured.sum(dtype=float),
            "has_zeros": len(measured) < len(row),
            "has_gaps": len(measured) < 0.99 * width,
            "low": some[count // 100],
            "median": some[count // 2],
            "iqr": some[3 * count // 4] - some[count // 4],
            "upper": some[-1 - count // 10 :].mean(),
            "spread": some[count // 2 :].std(),
            "high": some[-1 - max(stray, count // 100)],
            "top": some[-1 - stray],
            "negative": max(int((some < 0).sum()) - stray, 0) / count,
            "whole": min(np.count_nonzero(some == np.round(some)) / (count - stray), 1),
        }
    return pd.DataFrame.from_dict(figures, orient="index", dtype=float)


def _is_unlogged(samples: pd.DataFrame) -> pd.Series:
    # z-scores can have huge outliers, so the top values count only where none is negative.
    return (samples["high"] > MAX_LOG) | ((samples["negative"] == 0) & (samples["top"] > 2.5 * MAX_LOG))


def _extremes(values: Any) -> tuple[float, float]:
    stored = values.data if sparse.issparse(values) else values
    return (
        float(np.fmin.reduce(stored, axis=None, initial=0)),
        float(np.fmax.reduce(stored, axis=None, initial=0)),
    )


def _check_codes(matrix: Matrix, extremes: tuple[float, float]) -> None:
    """Refuse a number such as -999, or -9 among genotypes, that recurs, with no other value anywhere near it."""
    stored = matrix.values.data if sparse.issparse(matrix.values) else matrix.values
    for code in (value for value in extremes if value in MISSING_CODES and abs(value) >= 9):
        beyond = stored[stored > code / 2] if code > 0 else stored[stored < code / 2]
        if len(beyond) >= (MIN_NINES if abs(code) == 9 else MIN_CODES) and (beyond == code).all():
            raise InputError(
                f"{matrix.origin}, {_place(matrix, code)}: {code:g} seems to be a code for a missing value, as "
                f"{len(beyond):,} cells hold it and no other comes near; leave such cells empty"
            )


def _place(matrix: Matrix, value: float) -> str:
    rows, columns = (matrix.values == value).nonzero()
    return f'sample "{matrix.samples[rows[0]]}", feature "{matrix.labels.iloc[columns[0], 0]}"'


def _check_finite(matrix: Matrix, scale: str) -> None:
    """Make infinite logarithms missing, as the logit of 0 or 1 is. On other scales, refuse them."""
    is_sparse = sparse.issparse(matrix.values)
    stored = matrix.values.data if is_sparse else matrix.values
    step = BLOCK if is_sparse else BLOCK // max(stored.shape[1], 1) + 1
    count = 0
    places: list[tuple[str, str]] = []
    for start in range(0, len(stored), step):
        block = stored[start : start + step]
        infinite = np.isinf(block)
        if not infinite.any():
            continue
        for first, *column in np.argwhere(infinite)[: MAX_LISTED - len(places)].tolist():
            row = start + first
            if is_sparse:
                row, column = (
                    np.searchsorted(matrix.values.indptr, row, "right") - 1,
                    [matrix.values.indices[row]],
                )
            places.append((matrix.samples[row], matrix.labels.iloc[column[0], 0]))
        if scale not in ("log", "as_is"):
            raise InputError(
                f'{matrix.origin}, sample "{places[0][0]}": a value is infinite or beyond 3e38, at feature '
                f'"{places[0][1]}"; correct it, or leave the cell empty'
            )
        block[infinite] = np.nan
        count += int(infinite.sum())
    cells = [f"{feature} in {sample}" for sample, feature in places]
    reason = f"infinite in {matrix.origin}, so taken as missing"
    if count > len(cells):
        matrix.account.note("values", "dropped", count, f"{reason}: {listing(cells[:5])} and others")
    else:
        matrix.account.note("values", "dropped", cells, reason)
