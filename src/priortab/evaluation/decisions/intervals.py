"""Shares, means and Kaplan-Meier estimates, with 95% intervals that allow for groups of related rows."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri, stdtrit

Z = float(ndtri(0.975))


class Estimate(NamedTuple):
    value: float = np.nan
    low: float = np.nan
    high: float = np.nan


def wilson(share: float, count: float) -> Estimate:
    """Return a share of `count` independent rows, with Wilson's interval."""
    half = Z * np.sqrt(share * (1 - share) * count + Z**2 / 4)
    ends = (share * count + Z**2 / 2 + np.array([-half, half])) / (count + Z**2)
    return Estimate(share, *ends.round(12).clip(0, 1))


def share(is_hit: np.ndarray, group: np.ndarray) -> Estimate:
    """Estimate a share, with Wilson's interval for as many independent rows as would give the groups' variance."""
    if not (count := len(is_hit)):
        return Estimate()
    value, sizes = float(is_hit.mean()), _sum_by_group(np.ones(count), group)
    if value in (0, 1) or len(sizes) == 1:  # nothing shows how alike a group's rows are, so they count as one
        return wilson(value, count**2 / (sizes @ sizes))
    totals = _sum_by_group(is_hit - value, group)
    variance = totals @ totals / count**2 * len(sizes) / (len(sizes) - 1) * (count - 1) / count
    return wilson(value, min(count, value * (1 - value) / (variance + 1e-300)))


def mean(values: np.ndarray, group: np.ndarray, inflation: float = 1.0) -> Estimate:
    """Estimate a mean, with Student's interval from the sandwich variance over groups, times `inflation`."""
    if not len(values):
        return Estimate()
    value = float(values.mean())
    totals = _sum_by_group(values - value, group)
    if (groups := len(totals)) < 2:
        return Estimate(value)
    half = (
        stdtrit(groups - 1, 0.975)
        * np.sqrt(inflation * totals @ totals * groups / (groups - 1))
        / len(values)
    )
    return Estimate(value, value - half, value + half)


def kaplan_meier(target: np.ndarray, times: np.ndarray) -> np.ndarray:
    """Estimate the share without the event at each of `times`. `target` is (rows, 2): time and event."""
    distinct, _, events, at_risk = _life_table(target)
    return np.r_[1, np.cumprod(1 - events / at_risk)][np.searchsorted(distinct, times, "right")]


def influence(target: np.ndarray, time: float) -> tuple[float, np.ndarray]:
    """Return the Kaplan-Meier estimate at `time`, and its derivative by each row's weight."""
    distinct, position, events, at_risk = _life_table(target)
    value = float(kaplan_meier(target, np.array([time]))[0])
    step = (distinct <= time) / np.maximum(at_risk - events, 1)
    return value, value * (np.cumsum(step * events / at_risk)[position] - target[:, 1] * step[position])


def surviving(target: np.ndarray, time: float, group: np.ndarray) -> Estimate:
    """Estimate survival to `time`, with a log-log interval. Unknown if the longest follow-up was censored before it."""
    value, derivative = influence(target, time)
    if value and target[:, 0].max() < time:
        return Estimate()
    if value in (0, 1):
        is_known = (target[:, 0] >= time) | (target[:, 1] > 0)
        return share(np.full(is_known.sum(), value), group[is_known])
    if len(totals := _sum_by_group(derivative, group)) < 2:
        return Estimate(value)
    power = np.exp(Z * np.sqrt(totals @ totals) / (value * -np.log(value)))
    return Estimate(value, value**power, value ** (1 / power))


def _life_table(target: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Return the distinct times, each row's position among them, and at each the events and the number at risk."""
    distinct, position = np.unique(target[:, 0], return_inverse=True)
    at_risk = np.cumsum(np.bincount(position)[::-1])[::-1]
    return distinct, position, np.bincount(position, target[:, 1]), at_risk


def _sum_by_group(values: np.ndarray, group: np.ndarray) -> np.ndarray:
    return np.bincount(np.unique(group, return_inverse=True)[1], values)
