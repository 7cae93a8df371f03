"""Features and covariates that only restate the target, and so would predict it without any biology."""

import numpy as np
import pandas as pd
from scipy.special import gammaln

MIN_SAMPLES = 12
STRAY_SHARE = 0.02  # of cells that may disagree in a copy, as after a late correction
MIN_RANK_CORRELATION = 0.995  # leaves room for rounding
MAX_CHANCE = 1e-3  # of so good an agreement among unrelated columns


def copied_features(
    values: np.ndarray, target: np.ndarray, is_classes: bool, is_gene: np.ndarray
) -> np.ndarray:
    """Which columns of `values`, (samples, features), are the target in other units or under other codes.

    A gene may well separate two classes, as XIST does the sexes. So only a column with one value a class copies
    classes, and a gene's must do so without a stray cell.
    """
    filled = (
        np.where(np.isnan(values), np.nanmean(values, axis=0), values) if np.isnan(values).any() else values
    )
    centred = filled - filled.mean(axis=0)
    if is_classes:
        # Steps well above rounding error part one value from the next.
        ordered = np.sort(values, axis=0)
        steps = np.diff(ordered, axis=0) > 1e-4 * np.abs(ordered[1:])
        suspects = np.flatnonzero(steps.any(axis=0) & (steps.sum(axis=0) <= len(np.unique(target))))
    else:
        ranks = np.empty_like(centred)
        np.put_along_axis(ranks, centred.argsort(axis=0), np.linspace(-1, 1, len(ranks))[:, None], axis=0)
        order = pd.Series(target).rank().to_numpy() - (len(target) + 1) / 2
        suspects = np.flatnonzero(
            np.abs(order @ ranks) > 0.6 * np.linalg.norm(order) * np.linalg.norm(ranks, axis=0)
        )
    copied = np.zeros(values.shape[1], bool)
    for column in suspects:
        own = pd.Series(values[:, column])
        if is_classes:
            own = (own / own.abs().max()).round(3)
            copied[column] = _determines(own, pd.Series(target), len(suspects), strays=not is_gene[column])
        else:
            copied[column] = _same_order(own, pd.Series(target))
    return copied


def is_copy(covariate: pd.Series, target: pd.Series, is_classes: bool) -> bool:
    """Whether either is the other in other units, under other codes, or cut into ranges."""
    is_number = pd.api.types.is_numeric_dtype(covariate)
    if is_classes:
        return _determines(covariate, target) or (is_number and _cuts(target, covariate))
    return (is_number and _same_order(covariate, target)) or _cuts(covariate, target)


def _complete(one: pd.Series, other: pd.Series) -> tuple[pd.Series, pd.Series]:
    known = one.notna().to_numpy() & other.notna().to_numpy()
    return one[known].reset_index(drop=True), other[known].reset_index(drop=True)


def _strays(count: int) -> int:
    return max(int(STRAY_SHARE * count), int(count >= 2 * MIN_SAMPLES))


def _log_orders(sizes: np.ndarray) -> float:
    """The log of the number of ways to order items of which `sizes` are alike."""
    return float(gammaln(sizes.sum() + 1) - gammaln(sizes + 1).sum())


def _same_order(one: pd.Series, other: pd.Series) -> bool:
    one, other = _complete(one, other)
    if len(one) < MIN_SAMPLES or min(one.nunique(), other.nunique()) < 2:
        return False
    gaps = (one.rank(ascending=one.rank().corr(other.rank()) > 0) - other.rank()).abs()
    kept = gaps.nsmallest(len(gaps) - _strays(len(gaps))).index
    one, other = one[kept].rank(), other[kept].rank()
    return min(one.nunique(), other.nunique()) > 1 and abs(one.corr(other)) > MIN_RANK_CORRELATION


def _determines(levels: pd.Series, classes: pd.Series, tried: int = 1, strays: bool = True) -> bool:
    """Whether each level has one class, which is too unlikely to be chance among `tried` columns."""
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
    chance = sum(map(_log_orders, counts)) - _log_orders(counts.sum(axis=0)) + len(names) * np.log(len(kinds))
    return bool(chance + np.log(tried) < np.log(MAX_CHANCE))


def _cuts(levels: pd.Series, numbers: pd.Series) -> bool:
    """Whether a few levels are ranges of the numbers that do not overlap."""
    levels, numbers = _complete(levels, numbers)
    if len(levels) < MIN_SAMPLES or not 1 < levels.nunique() <= len(levels) / 4:
        return False
    place = levels.map(numbers.groupby(levels).median().rank(method="first"))
    ranges = pd.Series(np.sort(place)[numbers.rank(method="min").to_numpy(int) - 1])
    return ranges.nunique() == levels.nunique() and _determines(ranges, place)
