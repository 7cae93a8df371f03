"""Paired comparisons between models, and the answers that follow from them."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import permutations
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import stdtrit

from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.metrics import METRICS, WITHIN, metric_names
from priortab.models.tasks import TASKS

LEVEL = 0.95
LEAST_HELD_OUT = 10
FEATURELESS = ("naive", "covariates_only")
COLUMNS = ["model", "against", "metric", "difference", "low", "high", "verdict"]


@dataclass(frozen=True)
class Evidence:
    """How much the splits can show."""

    splits: int
    held_out: int  # distinct groups (or drugs) that were ever tested
    test_to_train: float

    @classmethod
    def of(cls, cohort: Cohort, splits: list[Split], unit: str = "samples") -> "Evidence":
        units = cohort.treatment if unit == "treatments" else pd.factorize(cohort.table["group"])[0]
        tested = np.concatenate([split.test for split in splits])
        ratio = len(tested) / sum(len(split.train) + len(split.validation) for split in splits)
        return cls(len(splits), len(np.unique(units[tested])), ratio)

    @property
    def too_little(self) -> bool:
        return self.splits < 2 or self.held_out < LEAST_HELD_OUT


def interval(differences: np.ndarray, test_to_train: float, luck: float = 0.0) -> tuple[float, float]:
    """Nadeau and Bengio's corrected t interval, from one difference a split.

    Splits share training rows, so their variance does not shrink as 1 / splits. Groups move whole, so they
    already show in the spread of the differences. `luck` is another estimate of the variance that all splits
    share, so the larger of the two counts.
    """
    count = len(differences)
    if count < 2:
        return np.nan, np.nan
    spread = differences.var(ddof=1)
    variance = spread / count + max(test_to_train * spread, luck)
    half = stdtrit(count - 1, (1 + LEVEL) / 2) * np.sqrt(variance)
    return differences.mean() - half, differences.mean() + half


def luck_of_a_prior(model: str, real: pd.DataFrame, shuffled: pd.Series, seeds: int) -> float:
    """The variance of a score between draws of a prior, from the scores of each split.

    A useless prior is one such draw, and all splits share it, so no number of splits averages its luck away.
    The control is drawn anew for each split and seed, so its scores vary by that much more than the real ones.
    Its gaps to the model, naive and ridge vary by at least that much, which bounds the estimate.
    """
    bound = real.filter([model, "naive", "ridge"]).sub(shuffled, axis=0).var().min()
    return seeds * float(np.clip(shuffled.var() - real[model].var(), 0, bound))


def primary_metric(metrics: pd.DataFrame, cohort: Cohort) -> str:
    """The first of the task's metrics that most splits could compute."""
    names = metric_names(TASKS[cohort.task](cohort.classes), bool(cohort.treatments))
    computed = metrics["value"].notna().groupby(metrics["metric"]).mean()
    return next((name for name in names if computed[name] > 0.5), names[-1])


def compare(metrics: pd.DataFrame, names: Iterable[str], evidence: Evidence) -> pd.DataFrame:
    """Each model against every other, and against its shuffled control, on each of the named metrics."""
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
            (model, "shuffled", real[model] - control, luck_of_a_prior(model, real, control, seeds))
            for model, control in controls.items()
        ]
        pairs += [
            (model, other, real[model] - real[other], 0.0)
            for model, other in permutations(real, 2)
            if model != "naive"
        ]
        for model, against, gaps, luck in pairs:
            if evidence.too_little:
                low, high = np.nan, np.nan
            else:
                low, high = interval(gaps.dropna().to_numpy(), evidence.test_to_train, luck)
            above, below = ("better", "worse") if METRICS[name].higher_is_better else ("worse", "better")
            verdict = above if low > 1e-9 else below if high < -1e-9 else "unclear"
            lines.append((model, against, name, gaps.mean(), low, high, verdict))
    return pd.DataFrame(lines, columns=COLUMNS)


def learned_from_features(comparison: pd.DataFrame) -> set[str]:
    """The models that beat naive on the primary metric, and also the covariates alone where those were fitted."""
    primary = comparison[comparison["metric"].isin(comparison["metric"].head(1))]
    lines = primary[primary["against"].isin(FEATURELESS)]
    return set(lines["model"]) - set(lines["model"][lines["verdict"] != "better"]) - set(FEATURELESS)


def judge(
    metrics: pd.DataFrame, cohort: Cohort, evidence: Evidence, contenders: list[str]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    """The comparisons, and a summary: the primary metric, the best model, and the evidence."""
    primary = primary_metric(metrics, cohort)
    # Pooled Pearson is what the drug-response literature reports, so it is compared beside the primary metric.
    names = [primary, *(["pearson"] if WITHIN in set(metrics["metric"]) else [])]
    own = metrics[(metrics["metric"] == primary) & (metrics["prior"] != "shuffled")]
    means = own.groupby("model")["value"].mean().reindex(contenders or ["naive"])
    best = means.sort_values(ascending=not METRICS[primary].higher_is_better, kind="stable").index[0]
    summary = {
        "metric": primary,
        "best": best,
        "contenders": contenders,
        "too_little_to_judge": evidence.too_little,
    }
    return compare(metrics, names, evidence), summary | vars(evidence)
