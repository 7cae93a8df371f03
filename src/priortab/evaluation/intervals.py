"""How far a model's mean held-out score may lie from its score on new samples, or in new cohorts."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priortab.data.cohort import Cohort
from priortab.evaluation.comparison import LEVEL, Evidence, Summariser, held_out_units
from priortab.evaluation.decisions.intervals import Z, wilson
from priortab.evaluation.fits import Fit
from priortab.evaluation.metrics import METRICS, WITHIN, Outcomes
from priortab.evaluation.random_effects import RandomEffects
from priortab.tasks import Task

BLOCKS = 10  # of a split's held-out units, each left out in turn
MAX_SPLITS = 10  # that the variance is estimated from
# Each split's test rows train the other splits' models, so their errors go together. Without any signal that
# doubles the variance of the mean, and with a strong one it adds little.
DEPENDENCE = 1.5
CONCORDANCES = ("auroc", "c_index")
CONTROL = "/shuffled"  # follows a model's name

Interval = tuple[float, float, float]  # a score and its bounds


@dataclass(frozen=True)
class Jackknife:
    """Each model's scores in each split: whole, and with each block of its groups (or drugs) left out."""

    metric: str
    whole: dict[str, np.ndarray]  # (splits,)
    partial: dict[str, np.ndarray]  # (the first splits, BLOCKS); NaN where a split has fewer blocks
    evidence: Evidence
    cases: float  # the units that a share of ordered pairs rests on, when all of them are in order

    @staticmethod
    def of(
        cohort: Cohort,
        fits: list[Fit],
        metric: str,
        evidence: Evidence,
        unit: str,
        by_batch: bool,
        headline: str | None = None,
    ) -> "Jackknife":
        """Score the fits. Held-out batches get the weights of the `headline` model, by default the last."""
        units, strata = held_out_units(cohort, unit), cohort.task.strata(cohort.target)
        tests = {fit.split: fit.arrays["test_rows"] for fit in fits}
        tested = np.unique(np.concatenate(list(tests.values())))
        cases = _cases(units[tested], strata[tested], cohort.task)
        if not by_batch:
            real = [fit for fit in fits if fit.prior != "shuffled"]
            return Jackknife(metric, *_scores(cohort, real, metric, units, MAX_SPLITS), evidence, cases)
        sizes = np.array(
            [
                _cases(units[rows], strata[rows], cohort.task)
                if metric in CONCORDANCES
                else len(np.unique(units[rows]))
                for _, rows in sorted(tests.items())
            ]
        )
        scores = _scores(cohort, fits, metric, units, len(tests))
        by_size = BatchJackknife(metric, *scores, evidence, cases, sizes, sizes / sizes.sum())
        return by_size.weighted_for(headline or fits[-1].model)

    @property
    def models(self) -> list[str]:
        return [name for name in self.whole if not name.endswith(CONTROL)]

    def table(self) -> pd.DataFrame:
        lines = [(model, self.metric, *self.interval(model)) for model in self.models]
        return pd.DataFrame(lines, columns=["model", "metric", "score", "low", "high"])

    def interval(self, model: str) -> Interval:
        """Return the mean score and its bounds."""
        score = self._mean(self.whole[model])
        error, df = self._error(self.whole[model], self.partial[model])
        if self.evidence.too_little:
            return score, np.nan, np.nan
        return _bounded(self.metric, score, error * stdtrit(df, (1 + LEVEL) / 2), self.cases)

    def difference(self, model: str, against: str) -> tuple[float, float, float]:
        """Return the paired difference, its standard error and its degrees of freedom."""
        whole, partial = (scores[model] - scores[against] for scores in (self.whole, self.partial))
        return self._mean(whole), *self._error(whole, partial)

    def gain(self, model: str, against: str) -> tuple[float, float, float]:
        """Return the same as `difference`, in the good direction."""
        difference, error, df = self.difference(model, against)
        if self.metric in CONCORDANCES:  # a perfect score has no error of its own
            error = np.maximum(error, np.sqrt(0.25 / self.cases))
        return difference if METRICS[self.metric].higher_is_better else -difference, error, df

    def _mean(self, whole: np.ndarray) -> float:
        return float(pd.Series(whole).mean())

    def _error(self, whole: np.ndarray, partial: np.ndarray) -> tuple[float, float]:
        """Return the standard error of the mean over splits, and its degrees of freedom."""
        whole, (variances, dfs) = whole[~np.isnan(whole)], _variances(partial)
        if not dfs.any() or len(whole) < 2:
            return np.nan, np.nan
        # Repeats hold out the same units again, so only as many splits count as it takes to hold out each once.
        distinct = max(self.evidence.distinct_splits * len(whole) / self.evidence.splits, 1)
        variance = max(DEPENDENCE * variances[dfs > 0].mean(), whole.var(ddof=1)) / distinct
        return np.sqrt(variance), distinct * dfs[dfs > 0].mean()


@dataclass(frozen=True)
class BatchJackknife(Jackknife):
    """The scores of splits that each hold out a batch or a cohort, summarised with random effects.

    All models share one set of weights. With weights of its own, a model could win in every cohort and lose overall.
    """

    sizes: np.ndarray  # (splits,) to which a score's precision is proportional
    weights: np.ndarray  # (splits,) they add up to 1

    def weighted_for(self, model: str) -> "BatchJackknife":
        """Take the random-effects weights of this model's scores. A split that has no score weighs nothing."""
        if not (is_scored := ~np.isnan(self.whole[model])).any():
            return self
        weights = np.zeros(len(self.sizes))
        weights[is_scored] = self.random_effects(model).weights
        return replace(self, weights=weights)

    def random_effects(self, model: str) -> RandomEffects:
        return self._random_effects(self.whole[model], self.partial[model], self._least_variance(model))

    def interval(self, model: str, in_new_batch: bool = False) -> Interval:
        """Return the summary score, with the bounds of the mean over batches or of a new batch's true score."""
        whole = self.whole[model]
        score, weights = self._mean(whole), self.weights[~np.isnan(whole)]
        if self.evidence.too_little or np.count_nonzero(weights) < 2:
            return score, np.nan, np.nan
        half = self.random_effects(model).half_width(weights, DEPENDENCE, in_new_batch)
        return _bounded(self.metric, score, half, self.cases, self._least_variance(model))

    def split_intervals(self, model: str) -> list[Interval]:
        """Return each batch's own score and bounds."""
        variances, dfs = _variances(self.partial[model])
        halves = np.sqrt(variances) * stdtrit(dfs, (1 + LEVEL) / 2)
        least = [_case_variance(self.metric, score) for score in self.whole[model]]
        halves = np.maximum(halves, Z * np.sqrt(least / self.sizes))
        return [
            _bounded(self.metric, score, half, size)
            for score, half, size in zip(self.whole[model], halves, self.sizes, strict=True)
        ]

    def _mean(self, whole: np.ndarray) -> float:
        weights = self.weights * ~np.isnan(whole)
        if not weights.any():
            return np.nan
        return float(
            np.clip(np.average(np.nan_to_num(whole), weights=weights), np.nanmin(whole), np.nanmax(whole))
        )

    def _error(self, whole: np.ndarray, partial: np.ndarray) -> tuple[float, float]:
        """Express the interval as a t interval. Its tails are those of as many degrees of freedom as batches."""
        weights = self.weights[~np.isnan(whole)]
        if (count := int(np.count_nonzero(weights))) < 2:
            return np.nan, np.nan
        half = self._random_effects(whole, partial).half_width(weights, DEPENDENCE)
        return half / stdtrit(count, (1 + LEVEL) / 2), count

    def _random_effects(self, whole: np.ndarray, partial: np.ndarray, least: float = 0.0) -> RandomEffects:
        """Give each batch the variance of one case, pooled over batches and no less than `least`, over its size.

        A batch's own variance shrinks as its score nears 1, so it would give the most weight to a small, lucky one.
        """
        variances, dfs = _variances(partial)
        of_one_case = (variances * self.sizes) @ dfs / max(dfs.sum(), 1)
        is_scored = ~np.isnan(whole)
        return RandomEffects(whole[is_scored], max(of_one_case, least) / self.sizes[is_scored])

    def _least_variance(self, model: str) -> float:
        """Return one case's textbook variance at the mean score. Two more cases each way keep a share's above 0."""
        sizes = self.sizes * ~np.isnan(self.whole[model])
        total, count = np.nan_to_num(self.whole[model]) @ sizes, sizes.sum()
        if self.metric in CONCORDANCES:
            return _case_variance(self.metric, (total + 2) / (count + 4))
        return _case_variance(self.metric, total / max(count, 1))


def batch_summariser(jackknives: Iterable[Jackknife]) -> Summariser | None:
    """Return what `compare` needs to summarise held-out batches with random effects. Other splits need nothing."""
    by_metric = {each.metric: each for each in jackknives if isinstance(each, BatchJackknife)}

    def summarise(metric: str, model: str, against: str) -> tuple[float, float, float]:
        return by_metric[metric].difference(model, model + CONTROL if against == "shuffled" else against)

    return summarise if by_metric else None


def _scores(
    cohort: Cohort, fits: list[Fit], metric: str, units: np.ndarray, most_splits: int
) -> tuple[dict[str, np.ndarray], dict[str, np.ndarray]]:
    """Return a Jackknife's `whole` and `partial`, averaged over seeds."""
    task, compute, target, treatment = cohort.task, METRICS[metric].compute, cohort.target, cohort.treatment
    strata, first = task.strata(target), sorted({fit.split for fit in fits})[:most_splits]
    found: dict[str, dict[int, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
    for fit in fits:
        rows, predicted = fit.arrays["test_rows"], task.predictions(fit.arrays["test_scores"])
        block = _blocks(units[rows], strata[rows])
        count = block.max() + 1 if fit.split in first and block.any() else 0
        scores = np.full(1 + BLOCKS, np.nan)
        for place, kept in enumerate(block != left for left in range(-1, count)):
            scores[place] = compute(Outcomes(target[rows[kept]], predicted[kept], treatment[rows[kept]]))
        found[fit.model + CONTROL if fit.prior == "shuffled" else fit.model][fit.split].append(scores)
    means = {
        model: np.array([np.mean(by_split[split], axis=0) for split in sorted(by_split)])
        for model, by_split in found.items()
    }
    return (
        {model: by_block[:, 0] for model, by_block in means.items()},
        {model: by_block[:most_splits, 1:] for model, by_block in means.items()},
    )


def _case_variance(metric: str, score: float) -> float:
    """Return a score's textbook variance times its number of cases, which ten blocks can understate by chance.

    It is 0 for a constant guess, and for a metric that has no simple formula.
    """
    if metric in CONCORDANCES and abs(score - 0.5) > 1e-9:
        return score * (1 - score)
    if metric == "pearson" and score:
        return (1 - score**2) ** 2
    return score**2 / 2 if metric == "rmse" else 0.0


def _variances(partial: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return each split's jackknife variance and degrees of freedom. Both are 0 where it has too few blocks."""
    defined = [blocks[~np.isnan(blocks)] for blocks in partial]
    dfs = np.array([max(len(blocks) - 1, 0) for blocks in defined])
    return dfs * np.array([blocks.var() if len(blocks) else 0.0 for blocks in defined]), dfs


def _bounded(metric: str, score: float, half: float, cases: float, share_variance: float = 0.0) -> Interval:
    """Turn a half width into bounds, on a scale where the metric has no ends."""
    if np.isnan(score + half):
        return score, np.nan, np.nan
    if metric == "rmse":
        factor = np.exp(half / (score or 1))
        return score, score / factor, score * factor
    if metric in ("pearson", WITHIN):
        near = np.clip(score, -0.9999, 0.9999)
        low, high = np.tanh(np.arctanh(near) + np.array([-half, half]) / (1 - near**2))
        return score, min(low, score), max(high, score)
    if not half and score == 0.5:  # a constant guess
        return score, score, score
    # Wilson's interval, for as many trials as give this error. A perfect score has none, yet is not certain.
    trials = Z**2 * max(score * (1 - score), share_variance, 1e-12) / max(half**2, 1e-300)
    return wilson(score, min(trials, cases))


def _blocks(units: np.ndarray, strata: np.ndarray) -> np.ndarray:
    """Assign the rows to blocks. Units stay whole, and are dealt out class by class."""
    _, first, position = np.unique(units, return_index=True, return_inverse=True)
    return np.argsort(np.argsort(strata[first], kind="stable"))[position] % BLOCKS


def _cases(units: np.ndarray, strata: np.ndarray, task: Task) -> float:
    """Count the coin tosses whose share of heads varies as much as the AUROC or C-index of a random guess."""
    counts = np.bincount(np.unique(np.column_stack([units, strata]), axis=0)[:, 1])
    if task.is_censored:
        return 3.0 * max(counts[1:].sum(), 1)
    counts = counts[counts > 0]
    by_class = 3 * counts * np.maximum(counts.sum() - counts, 1) / counts.sum()
    return float(max(len(counts) - 1, 1) / np.mean(1 / by_class))
