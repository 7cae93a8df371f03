"""Blanks that mean zero, and zeros that mean missing, told apart by the values around them."""

import numpy as np
import pandas as pd

from priortab.data.scales import likely_scale
from priortab.findings import Finding
from priortab.io.matrix import Matrix
from priortab.io.missing import MISSING_CODES

COUNTED = ("counts", "cell_counts", "mutations")
USUAL_FILLERS = (0.0, -1.0, -9.0, -10.0)
LARGE_CODES = [code for code in MISSING_CODES if code <= -99]  # which are refused wherever they stand apart
MAX_SAMPLES, MAX_FEATURES = 500, 4000  # larger matrices are judged by a part
MAX_VALUES = 10_000_000
MIN_SAMPLES, MIN_CELLS = 8, 5
LOW_COUNT, MANY_BLANKS = 20, 0.3
NEAR_ZERO = 0.25  # in TPM, FPKM or their logarithms
MIN_SCARCITY_CORRELATION = 0.3  # between a feature's highest count and how often it has one
MIN_DISTANCE = 4.0  # of a filler below its feature's mean, in standard deviations of the other values
# The share of the highest features that fillers must reach. True absences, as of XIST, do not.
MIN_SPREAD = 0.1
MANY_STRUCK = 10  # fewer features may each have true absences, however small the table
MIN_ONES_PER_ZERO = 0.25  # where counting gives a true 0, it often gives a 1
MAX_FILLER_SHARE = 0.35  # single cells and microbiomes have more zeros, which are real
MAX_DOUBTFUL_SHARE = 0.6  # up to which zeros among logarithms that behave as fillers are asked about
MIN_LOG_INTENSITY = 12.0  # logged counts and TPM run down to 0; a mass spectrometer's values start above this


def blanks_mean_zero(values: np.ndarray, scale: str) -> bool:
    """Test whether a table with empty cells and no 0 must have left its zeros out.

    Shares that sum to the whole leave nothing for the blanks. Values that come near 0 would also reach it, most
    often in the scarce features, whereas lost cells would strike all features alike.
    """
    if scale not in (*COUNTED, "linear", "log") or not has_blanks_and_no_zero(values):
        return False
    with_values = np.flatnonzero(~np.isnan(np.fmax.reduce(values, axis=1)))
    filled = values[with_values[:: values.size // MAX_VALUES + 1]]
    totals = np.nansum(filled, axis=1, dtype=float)
    if scale == "mutations" or any(np.median(np.abs(totals / whole - 1)) < 1e-3 for whole in (1, 100, 1e6)):
        return True
    if np.count_nonzero(_is_near_zero(filled, totals, scale)) < MIN_CELLS:
        return False
    features = pd.DataFrame(
        {"blank": np.isnan(filled).mean(axis=0), "highest": np.fmax.reduce(filled, axis=0)}
    )
    return bool(features.corr("spearman").iloc[0, 1] < -MIN_SCARCITY_CORRELATION)


def _is_near_zero(values: np.ndarray, totals: np.ndarray, scale: str) -> np.ndarray:
    """Mark the values that would hardly differ from 0 once they are normalised."""
    if scale in COUNTED:
        return values <= LOW_COUNT
    if scale == "linear":  # which become log2(1 + parts per million)
        return values <= np.minimum(NEAR_ZERO, totals[:, None] / 1e6)
    return (values <= NEAR_ZERO) & (np.nanmax(values) > 1)  # methylation's beta values are no logarithms


def has_blanks_and_no_zero(values: np.ndarray) -> bool:
    """Test whether all values are positive, and some sample has both values and empty cells."""
    lowest = np.fmin.reduce(values, axis=1, initial=np.inf)  # passes over NaN, as `min` does not
    has_both = np.isfinite(lowest) & np.isnan(values.min(axis=1, initial=np.inf))
    return bool(has_both.any() and lowest.min() > 0)


def unexplained_blanks(matrix: Matrix, scale: str) -> Finding | None:
    """Report a table of counts that is largely empty and has no 0, where `blanks_mean_zero` cannot tell."""
    if scale not in COUNTED or not has_blanks_and_no_zero(matrix.values):
        return None
    share = np.isnan(matrix.values).mean()
    if share < MANY_BLANKS or np.nanmin(matrix.values) > LOW_COUNT:
        return None
    return Finding(
        "ambiguous_zeros",
        f"{share:.0%} of the counts in {matrix.origin} are empty and none is 0, so an empty cell may mean 0",
        "write 0 where nothing was counted",
    )


def fill_blanks(matrix: Matrix) -> None:
    """Set empty cells to 0, except in samples that have no value at all."""
    blank = np.isnan(matrix.values)
    blank[blank.all(axis=1)] = False
    matrix.values = np.where(blank, np.float32(0), matrix.values)
    reason = f"empty cells in {matrix.origin} are taken as 0, as it holds no 0 of its own"
    matrix.account.note("values", "mapped", int(blank.sum()), reason)


def find_filler(logs: np.ndarray) -> float | None:
    """Find the number, such as 0, that stands for a missing value among logged values.

    A true 0 is the low end of a feature that is low anyway. A filler lies far below its feature's other values, and
    strikes the highest features, and many samples, about as often as the rest.
    """
    part = _part(logs)
    lowest = float(np.fmin.reduce(part, axis=None, initial=np.inf))
    is_round = lowest.is_integer() and lowest not in LARGE_CODES
    for value in dict.fromkeys([0.0, lowest] if is_round else [0.0]):  # log CPM and NPX run below 0
        # Another number far below the rest may be the logarithm of a tiny pseudocount.
        if _is_filler(part, value, MIN_LOG_INTENSITY if value in USUAL_FILLERS else np.inf):
            return value
    return None


def blank_filler(matrix: Matrix, filler: float) -> None:
    """Make the cells that hold the filler missing."""
    is_filler = matrix.values == filler
    matrix.values = np.where(is_filler, np.float32("nan"), matrix.values)
    reason = (
        f"{filler:g} in {matrix.origin} is taken as missing, as it lies far below the features' other values"
    )
    matrix.account.note("values", "dropped", int(is_filler.sum()), reason)


def unexplained_zeros(matrix: Matrix, scale: str) -> Finding | None:
    """Report zeros that strike abundant features at random, among unlogged values or too many for `find_filler`."""
    part, remedy = _part(matrix.values), "leave such cells empty"
    if scale == "log":
        is_doubtful = _is_filler(part, 0.0, np.inf, MAX_DOUBTFUL_SHARE)
    elif scale in ("counts", "linear"):
        is_doubtful = _is_filler(np.log2(1 + part.clip(0)), 0.0, np.inf) and likely_scale(part) != "intensity"
        remedy += ", or set `scale: intensity` if 0 means that a feature was not quantified"
    else:
        return None
    if not is_doubtful:
        return None
    return Finding(
        "ambiguous_zeros",
        f"{(part == 0).mean():.0%} of the values in {matrix.origin} are 0, also in features that are high in all "
        "other samples, so 0 seems to stand for a missing value",
        remedy,
    )


def _part(values: np.ndarray) -> np.ndarray:
    return values[:: len(values) // MAX_SAMPLES + 1, :: values.shape[1] // MAX_FEATURES + 1]


def _is_filler(part: np.ndarray, filler: float, sure_gap: float, max_share: float = MAX_FILLER_SHARE) -> bool:
    """Test whether this number stands for a missing value. It does if all others lie `sure_gap` above it."""
    is_filler = part == filler
    if is_filler.sum() < MIN_CELLS or len(part) < MIN_SAMPLES:
        return False
    others = np.ma.masked_array(part, is_filler | np.isnan(part))
    if not others.count() or (others == np.round(others)).mean() > 0.5:
        return False
    if np.percentile(others.compressed(), 0.1) - filler >= sure_gap:
        return True
    if is_filler.mean() > max_share:
        return False

    level, spread = others.mean(axis=0).filled(filler), others.std(axis=0).filled(np.inf)
    is_judged = others.count(axis=0) >= MIN_SAMPLES / 2
    if not is_judged.any():
        return False
    is_high = is_judged & (level >= np.quantile(level[is_judged], 0.75))
    is_far = is_high & (level - filler > MIN_DISTANCE * spread)
    struck = is_filler[:, is_far]
    is_widespread = (
        2 * is_far.sum() >= is_high.sum()
        and struck.sum() >= MIN_CELLS
        and struck.any(axis=0).mean() >= MIN_SPREAD
        and struck.any(axis=1).mean() >= MIN_SPREAD
    )
    is_at_random = is_widespread and 1.5 * struck.mean() >= np.median(is_filler[:, is_judged].mean(axis=0))
    if not is_at_random or _is_confined(is_filler[:, is_judged], struck):
        return False
    return not _is_counted(others, is_far, struck) and _is_scattered(struck)


def _is_confined(is_filler: np.ndarray, struck: np.ndarray) -> bool:
    """Test whether the fillers lie in a few features, far fewer than so many would reach by chance."""
    by_chance = 1 - (1 - is_filler.mean()) ** len(is_filler)
    return bool(struck.any(axis=0).sum() < MANY_STRUCK and is_filler.any(axis=0).mean() < by_chance / 2)


def _is_counted(others: np.ma.MaskedArray, is_far: np.ndarray, struck: np.ndarray) -> bool:
    """Test whether the struck features also come down to one count, which is a sample's lowest value and recurs."""
    is_lowest = (others == others.min(axis=1, keepdims=True)).filled(False)
    is_one = is_lowest & (is_lowest.sum(axis=1, keepdims=True) > 1)
    return bool(is_one[:, is_far].sum() >= MIN_ONES_PER_ZERO * struck.sum())


def _is_scattered(is_filler: np.ndarray) -> bool:
    """Test that the fillers form no blocks, as the marker genes of different cell types or tissues do."""
    struck = is_filler.astype(np.float32)
    struck -= struck.mean(axis=0)
    struck -= struck.mean(axis=1, keepdims=True)
    variances = np.linalg.svd(struck, compute_uv=False) ** 2
    rows, columns = struck.shape
    by_chance = (rows**0.5 + columns**0.5) ** 2 / (rows * columns)  # the largest share under independence
    return bool(variances[0] < 3 * by_chance * variances.sum())
