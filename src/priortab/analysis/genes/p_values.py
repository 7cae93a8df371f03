"""The chance of so strong an association where a gene has none: a t-test, and two checks that can only raise it."""

import numpy as np
from scipy.special import logsumexp, stdtr

from priortab.data.arrays import indicator

MAX_SHAPE = 0.1  # the skewness or excess kurtosis of a statistic, beyond which its tail is not Student's
CHECKED_BELOW = 0.1
STEPS = (0.15, 0.3, 0.6, 1.0, 1.6)


def p_values(values: np.ndarray, response: np.ndarray, freedom: int, groups: np.ndarray | None) -> np.ndarray:
    """`values`, (units, features), and `response` are adjusted and have unit length. `groups` hold several units."""
    correlation = response @ values
    p = _two_sided(correlation * np.sqrt(freedom / np.maximum(1 - correlation**2, 1e-12)), freedom)
    if groups is not None:
        p = np.maximum(p, _across_groups(values * np.sign(correlation), response, groups))
    small = np.flatnonzero(p < CHECKED_BELOW)
    if len(small := small[_is_lopsided(values[:, small], response)]):
        p[small] = np.maximum(p[small], _tail_bound(values[:, small], response))
    return p


def _across_groups(values: np.ndarray, response: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """A t-test of the groups' own slopes, expected to be positive. For pairs it is the paired t-test.

    A group with more than the median information gets no more weight, as groups differ whatever their size.
    """
    members = indicator(groups, groups.max() + 1).T
    information = members @ response**2
    if (count := (varies := information > 1e-9 * information.max()).sum()) < 2:
        return np.ones(values.shape[1])
    slopes = (members @ (response[:, None] * values))[varies] / information[varies, None]
    weights = np.minimum(information[varies], np.median(information[varies]))
    mean = weights @ slopes / weights.sum()
    variance = weights @ np.square(slopes - mean) / weights.sum() / (count - 1)
    return _two_sided(np.maximum(mean, 0) / np.sqrt(variance + 1e-300), count - 1)


def _is_lopsided(values: np.ndarray, response: np.ndarray) -> np.ndarray:
    """As a rare mutation is against a rare class, where two samples that agree by chance give a huge t."""
    count, squares = len(response), np.square(values)
    skewness = np.sqrt(count) * np.einsum("ij,ij->j", squares, values) * np.sum(response**3)
    own, other = count * np.einsum("ij,ij->j", squares, squares) - 3, count * np.sum(response**4) - 3
    return (abs(skewness) > MAX_SHAPE) | ((own > 0) & (own * other / count > MAX_SHAPE))


def _tail_bound(values: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Chernoff's bound, for outcomes drawn at random from those observed. Any step gives a valid one."""
    response = response * np.sqrt(len(response))
    z, grid = response @ values, np.geomspace(1e-3, 4 * np.sqrt(len(response)), 100)
    grid = np.r_[-grid[::-1], 0, grid]
    levels, counts = np.unique(response, return_counts=True)
    cumulant = logsumexp(np.outer(grid, levels), axis=1, b=counts / len(response))
    logs = [np.interp(step * z * values, grid, cumulant).sum(axis=0) - step * z**2 for step in STEPS]
    return np.exp(np.min(logs, axis=0).clip(max=0))


def _two_sided(t: np.ndarray, freedom: int) -> np.ndarray:
    return 2 * stdtr(freedom, -abs(t))
