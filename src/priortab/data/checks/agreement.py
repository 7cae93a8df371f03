"""Whether two columns say the same, in other units, under other codes, or cut into ranges."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

MIN_SAMPLES = 12
STRAY_SHARE = 0.02  # of cells that may disagree in a copy, as after a late correction
MIN_RANK_CORRELATION = 0.995  # leaves room for rounding
MAX_CHANCE = 1e-3  # of so good an agreement among unrelated columns


def is_copy(covariate: pd.Series, target: pd.Series, is_classes: bool) -> bool:
    """Test whether either is the other in other units, under other codes, or cut into ranges."""
    is_number = pd.api.types.is_numeric_dtype(covariate)
    if is_classes:
        return determines(covariate, target) or (is_number and _cuts(target, covariate))
    return (is_number and same_order(covariate, target)) or _cuts(covariate, target)


def _complete(one: pd.Series, other: pd.Series) -> tuple[pd.Series, pd.Series]:
    known = one.notna().to_numpy() & other.notna().to_numpy()
    return one[known].reset_index(drop=True), other[known].reset_index(drop=True)


def _strays(count: int) -> int:
    return max(int(STRAY_SHARE * count), int(count >= 2 * MIN_SAMPLES))


def log_orders(sizes: np.ndarray) -> float:
    """Return the log of the number of ways to order items of which `sizes` are alike."""
    return float(gammaln(sizes.sum() + 1) - gammaln(sizes + 1).sum())


def same_order(one: pd.Series, other: pd.Series) -> bool:
    """Test whether both rank the samples alike or in reverse, but for a few stray cells."""
    one, other = _complete(one, other)
    if len(one) < MIN_SAMPLES or min(one.nunique(), other.nunique()) < 2:
        return False
    gaps = (one.rank(ascending=one.rank().corr(other.rank()) > 0) - other.rank()).abs()
    kept = gaps.nsmallest(len(gaps) - _strays(len(gaps))).index
    one, other = one[kept].rank(), other[kept].rank()
    return min(one.nunique(), other.nunique()) > 1 and abs(one.corr(other)) > MIN_RANK_CORRELATION


def determines(levels: pd.Series, classes: pd.Series, tried: int = 1, strays: bool = True) -> bool:
    """Test whether each level has one class, which is too unlikely to be chance among `tried` columns."""
    levels, classes = _complete(levels, classes)
    if len(levels) < MIN_SAMPLES:
        return False
    (row, names), (column, kinds) = pd.factorize(levels), pd.factorize(classes)
    counts = np.zeros((len(names), len(kinds)), int)
    np.add.at(counts, (row, column), 1)
    wrong = len(levels) - counts.max(axis=1).sum()
    if wrong > strays * _strays(len(levels)):
        return False
    # The chance of this table, given its margins, times the ways to hand out the classes to the levels.
    chance = sum(map(log_orders, counts)) - log_orders(counts.sum(axis=0)) + len(names) * np.log(len(kinds))
    return bool(chance + np.log(tried) < np.log(MAX_CHANCE))


def _cuts(levels: pd.Series, numbers: pd.Series) -> bool:
    """Test whether a few levels are ranges of the numbers that do not overlap."""
    levels, numbers = _complete(levels, numbers)
    if len(levels) < MIN_SAMPLES or not 1 < levels.nunique() <= len(levels) / 4:
        return False
    place = levels.map(numbers.groupby(levels).median().rank(method="first"))
    ranges = pd.Series(np.sort(place)[numbers.rank(method="min").to_numpy(int) - 1])
    return ranges.nunique() == levels.nunique() and determines(ranges, place)
