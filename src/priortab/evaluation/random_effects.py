"""Random-effects meta-analysis of one estimate from each cohort.

A cohort's estimate is the mean of all such cohorts, plus its own departure (with standard deviation tau), plus
sampling error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import chdtrc, ndtr, softmax

from priortab.evaluation.comparison import LEVEL

TAU_RATIOS = np.geomspace(1e-2, 1e6, 160)  # tau over the typical sampling error
MIN_ERROR_SHARE = 1e-3  # of the estimates' range, so that no weight is infinite


@dataclass(frozen=True)
class Heterogeneity:
    tau: float  # the standard deviation of the cohorts' true values, by DerSimonian and Laird's method
    i2: float  # the share of the estimates' variance that sampling error does not explain
    p_value: float  # of Cochran's Q


@dataclass(frozen=True)
class RandomEffects:
    """`estimates` and their sampling `variances` are (cohorts,), with none missing."""

    estimates: np.ndarray
    variances: np.ndarray

    @cached_property
    def heterogeneity(self) -> Heterogeneity:
        from statsmodels.stats.meta_analysis import combine_effects  # slow to import

        if len(self.estimates) < 2:
            return Heterogeneity(np.nan, np.nan, np.nan)
        if np.ptp(self.estimates) < 1e-9:
            return Heterogeneity(0.0, 0.0, 1.0)
        # Paule and Mandel's estimate would let one small, outlying cohort make all the weights equal.
        with np.errstate(invalid="ignore", divide="ignore"):  # statsmodels lets tau squared fall below 0
            fit = combine_effects(self.estimates - self.estimates.mean(), self._variances, method_re="dl")
        return Heterogeneity(max(fit.tau2, 0.0) ** 0.5, max(fit.i2, 0.0), float(chdtrc(fit.df_resid, fit.q)))

    @property
    def weights(self) -> np.ndarray:
        """(cohorts,) inverse variances, which add up to 1."""
        precisions = 1 / (self._variances + np.nan_to_num(self.heterogeneity.tau) ** 2)
        return precisions / precisions.sum()

    def half_width(self, weights: np.ndarray, dependence: float = 1.0, in_new_cohort: bool = False) -> float:
        """Return how far the mean of all cohorts, or a new cohort's true value, may lie from the weighted mean.

        A few cohorts say little about tau. Taking its estimate as known gives too narrow an interval, and Hartung and
        Knapp's is 12.7 standard errors wide for two cohorts, however well they agree. So the interval is averaged
        over tau's posterior. `dependence` multiplies the sampling variance of the mean.
        """
        from scipy.optimize import brentq  # slow to import

        if not self.variances.any() and np.ptp(self.estimates) < 1e-9:
            return 0.0
        taus, posterior = self._posterior
        squares = np.square(weights / weights.sum())
        errors = np.sqrt(dependence * squares @ self._variances + (squares.sum() + in_new_cohort) * taus**2)
        return float(
            brentq(lambda half: posterior @ ndtr(half / errors) - (1 + LEVEL) / 2, 0, 3 * errors[-1])
        )

    @property
    def _variances(self) -> np.ndarray:
        return np.maximum(self.variances, (MIN_ERROR_SHARE * np.ptp(self.estimates)) ** 2 + 1e-24)

    @property
    def _posterior(self) -> tuple[np.ndarray, np.ndarray]:
        """A grid of taus with their probabilities, under DuMouchel's prior, whose median is the sampling error."""
        taus = TAU_RATIOS / np.sqrt(np.mean(1 / self._variances))
        precisions = 1 / (self._variances + taus[:, None] ** 2)
        totals = precisions.sum(axis=1)
        departures = self.estimates - (precisions @ self.estimates / totals)[:, None]
        log_likelihood = ((np.log(precisions) - precisions * departures**2).sum(axis=1) - np.log(totals)) / 2
        return taus, softmax(log_likelihood + np.log(TAU_RATIOS / (1 + TAU_RATIOS) ** 2))
