"""How far a model's mean held-out score may lie from its score on new samples."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priortab.data.cohort import Cohort
from priortab.evaluation.comparison import LEVEL, Evidence, held_out_units
from priortab.evaluation.decisions.intervals import Z, wilson
from priortab.evaluation.fits import Fit
from priortab.evaluation.metrics import METRICS, WITHIN, Outcomes
from priortab.tasks import Task

BLOCKS = 10  # of a split's held-out units, each left out in turn
MAX_SPLITS = 10  # that the variance is estimated from
# Each split's test rows train the other splits' models, so their errors go together. Without any signal that
# doubles the variance of the mean, and with a strong one it adds little.
DEPENDENCE = 1.5


@dataclass(frozen=True)
class Jackknife:
    """Each model's scores in each split: whole, and with each block of its groups (or drugs) left out."""

    metric: str
    whole: dict[str, np.ndarray]  # (splits,)
    partial: dict[str, np.ndarray]  # (the first splits, BLOCKS); NaN where a split has fewer blocks
    evidence: Evidence
    cases: float  # the units that a share of ordered pairs rests on, when all of them are in order
    by_batch: bool

    @classmethod
    def of(
        cls, cohort: Cohort, fits: list[Fit], metric: str, evidence: Evidence, unit: str, by_batch: bool
    ) -> "Jackknife":
        task, compute = cohort.task, METRICS[metric].compute
        target, treatment, units = cohort.target, cohort.treatment, held_out_units(cohort, unit)
        strata, first = task.strata(target), sorted({fit.split for fit in fits})[:MAX_SPLITS]
        found: dict[str, dict[int, list[np.ndarray]]] = defaultdict(lambda: defaultdict(list))
        for fit in (fit for fit in fits if fit.prior != "shuffled"):
            rows, predicted = fit.arrays["test_rows"], task.predictions(fit.arrays["test_scores"])
            block = _blocks(units[rows], strata[rows])
            count = block.max() + 1 if fit.split in first and block.any() else 0
            scores = np.full(1 + BLOCKS, np.nan)
            for place, kept in enumerate(block != left for left in range(-1, count)):
                scores[place] = compute(Outcomes(target[rows[kept]], predicted[kept], treatment[rows[kept]]))
            found[fit.model][fit.split].append(scores)
        means = {
            model: np.array([np.mean(by_split[split], axis=0) for split in sorted(by_split)])
            for model, by_split in found.items()
        }
        tested = np.unique(np.concatenate([fit.arrays["test_rows"] for fit in fits]))
        return cls(
            metric,
            {model: by_block[:, 0] for model, by_block in means.items()},
            {model: by_block[:MAX_SPLITS, 1:] for model, by_block in means.items()},
            evidence,
            _cases(units[tested], strata[tested], cohort.task),
            by_batch,
        )

    def table(self) -> pd.DataFrame:
        lines = [(model, self.metric, *self.interval(model)) for model in self.whole]
        return pd.DataFrame(lines, columns=["model", "metric", "score", "low", "high"])

    def interval(self, model: str) -> tuple[float, float, float]:
        """Return the score and its bounds, which are taken on a scale where the metric has no ends."""
        score = float(pd.Series(self.whole[model]).mean())
        error, df = self._error(self.whole[model], self.partial[model])
        if self.evidence.too_little or np.isnan(error):
            return score, np.nan, np.nan
        half = error * stdtrit(df, (1 + LEVEL) / 2)
        if self.metric == "rmse":
            factor = np.exp(half / (score or 1))
            return score, score / factor, score * factor
        if self.metric in ("pearson", WITHIN):
            near = np.clip(score, -0.9999, 0.9999)
            low, high = np.tanh(np.arctanh(near) + np.array([-half, half]) / (1 - near**2))
            return score, min(low, score), max(high, score)
        if not half and score == 0.5:  # a constant guess
            return score, score, score
        # Wilson's interval, for as many trials as give this error. A perfect score has none, yet is not certain.
        trials = Z**2 * max(score * (1 - score), 1e-12) / max(half**2, 1e-300)
        return wilson(score, min(trials, self.cases))

    def gain(self, model: str, against: str) -> tuple[float, float, float]:
        """Return the paired difference in the good direction, its standard error and its degrees of freedom."""
        sign = 1 if METRICS[self.metric].higher_is_better else -1
        whole, partial = (sign * (scores[model] - scores[against]) for scores in (self.whole, self.partial))
        error, df = self._error(whole, partial)
        if self.metric in ("auroc", "c_index"):  # a perfect score has no error of its own
            error = np.maximum(error, np.sqrt(0.25 / self.cases))
        return float(pd.Series(whole).mean()), error, df

    def _error(self, whole: np.ndarray, partial: np.ndarray) -> tuple[float, float]:
        """Return the standard error of the mean over splits, and its degrees of freedom."""
        whole = whole[~np.isnan(whole)]
        by_split = [defined for blocks in partial if len(defined := blocks[~np.isnan(blocks)]) > 1]
        if not by_split or len(whole) < 2:
            return np.nan, np.nan
        # Repeats hold out the same units again, so only as many splits count as it takes to hold out each once.
        distinct = max(self.evidence.distinct_splits * len(whole) / self.evidence.splits, 1)
        variance = DEPENDENCE * np.mean([(len(blocks) - 1) * blocks.var() for blocks in by_split]) / distinct
        df = distinct * np.mean([len(blocks) - 1 for blocks in by_split])
        between = whole.var(ddof=1) / distinct
        if self.by_batch and between > variance / DEPENDENCE:  # new samples then come from a new batch
            return np.sqrt(max(between, variance)), len(whole) - 1
        return np.sqrt(max(between, variance)), df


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
