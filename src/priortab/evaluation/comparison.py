"""Paired comparisons between models: better, worse or unclear, how large a gain could be, and what would settle it."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import permutations

import numpy as np
import pandas as pd
from scipy.special import ndtri, stdtrit

from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.metrics import METRICS, metric_names

LEVEL = 0.95
MIN_HELD_OUT = 10
FEATURELESS = ("naive", "batch_only", "covariates_only")
COLUMNS = ["model", "against", "metric", "difference", "low", "high", "verdict"]
COLUMNS += ["gain_at_most", "negligible", "samples_needed"]
# The least gain that matters: in AUROC, C-index or Pearson, and as a share of the naive guess's RMSE.
MIN_GAIN, MIN_ERROR_SHARE = 0.02, 0.01
POWER = 0.8

# Given a metric, a model and what it is compared with: the difference, its standard error and degrees of freedom.
Summariser = Callable[[str, str, str], tuple[float, float, float]]


@dataclass(frozen=True)
class Evidence:
    """How much the splits can show."""

    splits: int
    held_out: int  # distinct groups (or drugs) that were ever tested
    test_to_train: float
    distinct_splits: float = 1.0  # how many of the splits it takes to hold out each of those once

    @classmethod
    def of(cls, cohort: Cohort, splits: list[Split], unit: str = "samples") -> "Evidence":
        units, tested = held_out_units(cohort, unit), np.concatenate([split.test for split in splits])
        ratio = len(tested) / sum(len(split.train) + len(split.validation) for split in splits)
        distinct = len(splits) * len(np.unique(tested)) / len(tested)
        return cls(len(splits), len(np.unique(units[tested])), ratio, distinct)

    @property
    def too_little(self) -> bool:
        return self.splits < 2 or self.held_out < MIN_HELD_OUT


def held_out_units(cohort: Cohort, unit: str) -> np.ndarray:
    """Number each row's group, or its treatment where those are held out."""
    return cohort.treatment if unit == "treatments" else pd.factorize(cohort.table["group"])[0]


def interval(differences: np.ndarray, test_to_train: float, shared: float = 0.0) -> tuple[float, float]:
    """Compute Nadeau and Bengio's corrected t interval, from one difference a split.

    Splits share training rows, so their variance does not shrink as 1 / splits. Groups move whole, so they
    already show in the variance of the differences. `shared` is another estimate of the variance that all splits
    share, so the larger of the two counts.
    """
    count = len(differences)
    if count < 2:
        return np.nan, np.nan
    observed = differences.var(ddof=1)
    variance = observed / count + max(test_to_train * observed, shared)
    half = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt(variance)
    return differences.mean() - half, differences.mean() + half


def control_variance(model: str, real: pd.DataFrame, shuffled: pd.Series, seeds: int) -> float:
    """Estimate the variance of a score between draws of a prior, from the scores of each split.

    A useless prior is one such draw, and all splits share it, so no number of splits averages its luck away.
    The control is drawn anew for each split and seed, so its scores vary by that much more than the real ones.
    Its gaps to the model, naive and ridge vary by at least that much, which bounds the estimate.
    """
    bound = real.filter([model, "naive", "ridge"]).sub(shuffled, axis=0).var().min()
    return seeds * float(np.clip(shuffled.var() - real[model].var(), 0, bound))


def primary_metric(metrics: pd.DataFrame, cohort: Cohort) -> str:
    """Return the first of the task's metrics that most splits could compute."""
    names = metric_names(cohort.task, bool(cohort.treatments))
    computed = metrics["value"].notna().groupby(metrics["metric"]).mean()
    return next((name for name in names if computed[name] > 0.5), names[-1])


def min_gain(metric: str, naive_score: float) -> float:
    return MIN_GAIN if METRICS[metric].higher_is_better else MIN_ERROR_SHARE * naive_score


def samples_needed(held_out: int, gain: float, half_width: float, least: float) -> float:
    """Estimate how many units would show that `gain` is above 0, or else below `least`, if it is as seen.

    An interval narrows with the root of their number. The result has two figures, and is at least half as many again.
    """
    wanted = max(gain, least - gain) / (1 + ndtri(POWER) / ndtri((1 + LEVEL) / 2))
    return float(f"{held_out * max((half_width / wanted) ** 2, 1.5):.2g}") if half_width >= 0 else np.nan


def compare(
    metrics: pd.DataFrame, names: Iterable[str], evidence: Evidence, summarise: Summariser | None = None
) -> pd.DataFrame:
    """Compare each model with every other, and with its shuffled control, on each of the named metrics.

    Splits count equally, unless `summarise` combines them.
    """
    lines, seeds = [], metrics["seed"].nunique()
    for name in names:
        by_split = (
            metrics[metrics["metric"] == name]
            .groupby(["split", "model", "prior"], sort=False)["value"]
            .mean()
        )
        shuffled = by_split.index.get_level_values("prior") == "shuffled"
        # unstack(sort=False) would put values under the wrong labels here, in pandas 2.
        real, controls = (by_split[rows].droplevel("prior").unstack() for rows in (~shuffled, shuffled))
        pairs = [
            (model, "shuffled", real[model] - control, control_variance(model, real, control, seeds))
            for model, control in controls.items()
        ]
        pairs += [
            (model, other, real[model] - real[other], 0.0)
            for model, other in permutations(real, 2)
            if model != "naive"
        ]
        least = min_gain(name, real.get("naive", real.stack()).mean())
        for model, against, gaps, shared in pairs:
            if summarise:
                difference, error, df = summarise(name, model, against)
                half = stdtrit(df, (1 + LEVEL) / 2) * np.sqrt(error**2 + shared)
                bounds = difference - half, difference + half
            else:
                difference = gaps.mean()
                bounds = interval(gaps.dropna().to_numpy(), evidence.test_to_train, shared)
            lines.append((model, against, name, *_judged(difference, bounds, name, evidence, least)))
    return pd.DataFrame(lines, columns=COLUMNS)


def _judged(
    difference: float, bounds: tuple[float, float], metric: str, evidence: Evidence, least: float
) -> tuple:
    """Return a line of the comparison, from `difference` on. A gain is a difference in the good direction."""
    low, high = (np.nan, np.nan) if evidence.too_little else bounds
    worst, gain, best = (
        (low, difference, high) if METRICS[metric].higher_is_better else (-high, -difference, -low)
    )
    verdict = "better" if worst > 1e-9 else "worse" if best < -1e-9 else "unclear"
    negligible, needed = bool(best < least), np.nan
    if verdict == "unclear" and not negligible:
        needed = samples_needed(evidence.held_out, gain, best - gain, least)
    return difference, low, high, verdict, best, negligible, needed


def learned_from_features(comparison: pd.DataFrame) -> set[str]:
    """Return the models whose rankings are more than noise.

    The features hold a signal beyond every featureless model. These models are ahead of naive, however slightly, and
    are not clearly worse than the others.
    """
    lines = comparison[comparison["signal"].notna()]
    signs = np.array([1 if METRICS[name].higher_is_better else -1 for name in lines["metric"]])
    is_behind = (lines["against"] == "naive") & (signs * lines["difference"] <= 0)
    failed = (lines["signal"] != "better") | (lines["verdict"] == "worse") | is_behind
    return set(lines["model"]) - set(lines["model"][failed]) - set(FEATURELESS)
