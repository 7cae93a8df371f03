"""Each gene's association with the outcome: its p-value, correlation and effect."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import logsumexp, stdtr

from priortab.analysis.genes.comparisons import Comparison, Units
from priortab.data.arrays import indicator
from priortab.data.profiles import blocks
from priortab.evaluation.samples import centre_within

MAX_SHAPE = 0.1  # the skewness or excess kurtosis of a statistic, beyond which its tail is not Student's
MAX_INFLATION = 1.15  # of a statistic's variance; equal batches reach this by chance
CHECKED_BELOW = 0.1
CHERNOFF_STEPS = (0.15, 0.3, 0.6, 1.0, 1.6)
MAX_STEPS, TOLERANCE = 12, 0.01  # convergence is quadratic, so the last step leaves far less than it took
MAX_LOG_RATIO = 5.0  # a gene that orders all events has no finite estimate

Contrast = tuple[Comparison, int]  # and the column of its responses


@dataclass(frozen=True)
class Association:
    """Some features' results in one contrast. The p-values are not corrected for the number of contrasts."""

    contrast: int
    features: np.ndarray
    p_value: np.ndarray
    correlation: np.ndarray
    effect: np.ndarray


def associations(
    units: Units, contrasts: Sequence[Contrast], is_wanted: np.ndarray, with_effects: bool = True
) -> Iterator[Association]:
    """Test the pairs of a contrast and a feature that `is_wanted` marks, a block of features at a time."""
    for place, values, gaps in units.values():
        for number in np.flatnonzero(is_wanted[:, place].any(axis=1)).tolist():
            (comparison, column), wanted = contrasts[number], np.flatnonzero(is_wanted[number, place])
            cells = np.ix_(comparison.units, wanted)
            measured = None if gaps is None else ~gaps[cells]
            results = _associate(
                units, comparison, column, values[cells].astype(float), measured, with_effects
            )
            yield Association(number, wanted + (place.start or 0), *results)


def _associate(
    units: Units,
    comparison: Comparison,
    column: int,
    values: np.ndarray,
    measured: np.ndarray | None,
    with_effects: bool,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Return the p-values, correlations and effects. The last two are corrected for dilution by filled gaps."""
    response, norm = comparison.responses[:, column], comparison.norms[column]
    count, coverage, batch = len(values), 1.0, units.batch[comparison.units]
    if measured is not None:
        count = measured.sum(axis=0).clip(1)
        covered = response**2 @ measured - (response @ measured) ** 2 / count
        coverage = (covered / (response @ response)).clip(1e-3)
    squares = np.square(centre_within(values, batch)).sum(axis=0)
    std = np.sqrt(np.maximum(squares, 1e-6 * np.square(values).sum(axis=0)) / count)
    values -= comparison.basis @ (comparison.basis.T @ values)
    length = np.linalg.norm(values, axis=0)
    values /= length
    correlation = response @ values
    if units.task.classes:
        effect = correlation * length / norm / coverage
    elif units.task.is_continuous:
        effect = correlation * norm / length * std
    elif with_effects:  # a hazard ratio takes a fit
        effect = _log_hazard_ratios(units, comparison, values * (length / std))
    else:
        effect = correlation * np.nan
    groups = units.group[comparison.units] if units.within else None
    p_value = _p_values(values, response, comparison.df_resid, batch, groups)
    return p_value, (correlation / np.sqrt(coverage)).clip(-1, 1), effect


def _p_values(
    values: np.ndarray, response: np.ndarray, df_resid: int, batch: np.ndarray, groups: np.ndarray | None
) -> np.ndarray:
    """Run t-tests, with checks that can only raise p. `values` and `response` are adjusted, with unit length."""
    correlation = response @ values
    t = correlation * np.sqrt(df_resid / np.maximum(1 - correlation**2, 1e-12))
    p = _two_sided(t / np.sqrt(_variance_inflation(values, response, batch)), df_resid)
    if groups is not None:
        p = np.maximum(p, _across_groups(values * np.sign(correlation), response, groups))
    small = np.flatnonzero(p < CHECKED_BELOW)
    if len(small := small[_is_lopsided(values[:, small], response)]):
        p[small] = np.maximum(p[small], _tail_bound(values[:, small], response))
    return p


def _variance_inflation(values: np.ndarray, response: np.ndarray, batch: np.ndarray) -> np.ndarray:
    """Return how far the t-test understates each variance, where gene and outcome vary most in the same batches."""
    members = indicator(batch, batch.max() + 1).T
    df = (members.sum(axis=1) - 1).clip(0)
    inflation = df.sum() * (members @ response**2 / df.clip(1)) @ (members @ values**2)
    return np.where(inflation > MAX_INFLATION, inflation, 1.0)


def _across_groups(values: np.ndarray, response: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Run a t-test of the groups' slopes, which should be positive. For pairs it is the paired t-test.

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
    """Test whether both variables are too skewed for a t-test, as a rare mutation and a rare class are."""
    count, squares = len(response), np.square(values)
    skewness = np.sqrt(count) * np.einsum("ij,ij->j", squares, values) * np.sum(response**3)
    gene_kurtosis, response_kurtosis = (
        count * np.einsum("ij,ij->j", squares, squares) - 3,
        count * np.sum(response**4) - 3,
    )
    return (abs(skewness) > MAX_SHAPE) | (
        (gene_kurtosis > 0) & (gene_kurtosis * response_kurtosis / count > MAX_SHAPE)
    )


def _tail_bound(values: np.ndarray, response: np.ndarray) -> np.ndarray:
    """Bound the p-value by Chernoff's method, for outcomes drawn from those observed. Any step gives a valid bound."""
    response = response * np.sqrt(len(response))
    z, grid = response @ values, np.geomspace(1e-3, 4 * np.sqrt(len(response)), 100)
    grid = np.r_[-grid[::-1], 0, grid]
    levels, counts = np.unique(response, return_counts=True)
    cumulant = logsumexp(np.outer(grid, levels), axis=1, b=counts / len(response))
    logs = [np.interp(step * z * values, grid, cumulant).sum(axis=0) - step * z**2 for step in CHERNOFF_STEPS]
    return np.exp(np.min(logs, axis=0).clip(max=0))


def _two_sided(t: np.ndarray, df_resid: int) -> np.ndarray:
    return 2 * stdtr(df_resid, -abs(t))


def _log_hazard_ratios(units: Units, comparison: Comparison, values: np.ndarray) -> np.ndarray:
    """Fit a Cox model for each column of `values`, stratified by batch, with Breslow's ties.

    All take their Newton steps at once, as a library's fit for each gene would take minutes.
    """
    rows = comparison.rows
    keys = np.column_stack([units.of_row[rows], units.rows.treatment[rows], units.rows.target[rows]])
    distinct = np.unique(keys, axis=0, return_index=True)[1]  # a patient's many cells die once
    unit, target = units.of_row[rows[distinct]], units.rows.target[rows[distinct]]
    index, stratum, offset = (
        np.searchsorted(comparison.units, unit),
        units.batch[unit],
        comparison.baseline[distinct, 0],
    )
    order = np.lexsort((-target[:, 0], stratum))
    position = np.unique(np.c_[stratum, -target[:, 0]][order], axis=0, return_inverse=True)[1].ravel()
    events = np.flatnonzero(target[order, 1])
    last_at_risk, tied = np.unique(
        np.searchsorted(position, position[events], "right") - 1, return_counts=True
    )
    risk, tied = np.exp(offset[order] - offset.max()).astype(np.float32), tied.astype(np.float32)
    stratum_starts = np.flatnonzero(np.diff(stratum[order])) + 1

    def sum_at_risk(table: np.ndarray) -> np.ndarray:
        sums = [np.cumsum(part, axis=1) for part in np.split(table, stratum_starts, axis=1)]
        return np.hstack(sums)[:, last_at_risk]

    log_ratios = np.zeros(values.shape[1], np.float32)
    for block in blocks(len(log_ratios), 8 * len(index)):
        genes = np.ascontiguousarray(values[index[order], block].T, np.float32)
        moving = np.arange(len(log_ratios))[block]
        for _ in range(MAX_STEPS):
            hazard = risk * np.exp((log_ratios[moving, None] * genes).clip(-30, 30))
            total, weighted = sum_at_risk(hazard), hazard * genes
            mean = sum_at_risk(weighted) / total
            information = (sum_at_risk(weighted * genes) / total - np.square(mean)) @ tied
            step = ((genes[:, events].sum(axis=1) - mean @ tied) / np.maximum(information, 1e-4)).clip(-1, 1)
            # A rare gene's likelihood is far from quadratic, so no step may move any row's hazard too far.
            step /= np.maximum(abs(step) * abs(genes).max(axis=1) / 2, 1)
            log_ratios[moving] = (log_ratios[moving] + step).clip(-MAX_LOG_RATIO, MAX_LOG_RATIO)
            is_far = abs(step) > TOLERANCE
            genes, moving = genes[is_far], moving[is_far]
    return log_ratios
