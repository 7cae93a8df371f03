"""Scores cohort by cohort: each model's, how much they differ, and how well one cohort predicts another."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.comparison import Evidence
from priortab.evaluation.fits import Fit
from priortab.evaluation.intervals import BatchJackknife, Jackknife
from priortab.evaluation.learning_curve import ridge_outcomes
from priortab.evaluation.metrics import METRICS, Outcomes
from priortab.evaluation.samples import Samples
from priortab.models.joint.responses import inner_folds

COHORT_COLUMNS = ["cohort", "model", "metric", "score", "low", "high", "samples"]
HETEROGENEITY_COLUMNS = ["model", "metric", "score", "low", "high", "new_low", "new_high"]
HETEROGENEITY_COLUMNS += ["tau", "i2", "p_value"]
CROSS_COLUMNS = ["trained_on", "tested_on", "metric", "score"]
ALL_OTHERS = "(all others)"


def cohort_scores(
    cohort: Cohort, splits: list[Split], fits: list[Fit], jackknives: Sequence[Jackknife], unit: str
) -> pd.DataFrame:
    """Score each model in each cohort, or in each held-out batch. Empty if there are neither."""
    lines: list[tuple] = []
    for jackknife in jackknives:
        if isinstance(jackknife, BatchJackknife):
            lines += _held_out_lines(cohort, splits, jackknife)
        elif "cohort" in cohort.table:
            lines += _cross_validated_lines(cohort, splits, fits, jackknife.metric, unit)
    return pd.DataFrame(lines, columns=COHORT_COLUMNS)


def heterogeneity(jackknives: Sequence[Jackknife]) -> pd.DataFrame:
    """Give each model's summary over held-out cohorts or batches, the range in a new one, and how much they differ."""
    lines = [
        (
            model,
            jackknife.metric,
            *jackknife.interval(model),
            *jackknife.interval(model, in_new_batch=True)[1:],
            *astuple(jackknife.random_effects(model).heterogeneity),
        )
        for jackknife in jackknives
        if isinstance(jackknife, BatchJackknife)
        for model in jackknife.models
    ]
    return pd.DataFrame(lines, columns=HETEROGENEITY_COLUMNS)


def cross_cohort(cohort: Cohort, samples: Samples | None, metric: str) -> pd.DataFrame:
    """Train the learning curve's ridge on each cohort and score it on each, and of three or more, on all the others.

    On its own cohort it is cross-validated.
    """
    if samples is None or "cohort" not in cohort.table:
        return pd.DataFrame(columns=CROSS_COLUMNS)
    members = pd.Series(samples.rows).groupby(cohort.table["cohort"].to_numpy()[samples.rows]).indices
    everyone, compute, lines = np.arange(len(samples.rows)), METRICS[metric].compute, []
    for trained_on, train in members.items():
        outcomes = ridge_outcomes(samples, train, everyone)
        for tested_on, test in members.items():
            parts = _cross_validate(samples, test) if tested_on == trained_on else [_take(outcomes, test)]
            lines.append((trained_on, tested_on, metric, pd.Series(map(compute, parts), dtype=float).mean()))
    for tested_on, test in members.items() if len(members) > 2 else ():
        outcomes = ridge_outcomes(samples, np.setdiff1d(everyone, test), test)
        lines.append((ALL_OTHERS, tested_on, metric, compute(outcomes)))
    return pd.DataFrame(lines, columns=CROSS_COLUMNS)


def _held_out_lines(cohort: Cohort, splits: list[Split], jackknife: BatchJackknife) -> Iterator[tuple]:
    intervals = {model: jackknife.split_intervals(model) for model in jackknife.models}
    for place, split in enumerate(splits):
        rows = cohort.table.iloc[split.test]
        name = str(rows["cohort" if "cohort" in rows else "batch"].iloc[0])
        for model, by_split in intervals.items():
            yield name, model, jackknife.metric, *by_split[place], rows["sample"].nunique()


def _cross_validated_lines(
    cohort: Cohort, splits: list[Split], fits: list[Fit], metric: str, unit: str
) -> Iterator[tuple]:
    """Score each cohort's share of the splits that mix the cohorts."""
    for name, rows in cohort.table.groupby("cohort").indices.items():
        own_splits = [replace(split, test=np.intersect1d(split.test, rows)) for split in splits]
        own_fits = []
        for fit in fits:
            if (is_own := np.isin(fit.arrays["test_rows"], rows)).any():
                arrays = {key: fit.arrays[key][is_own] for key in ("test_rows", "test_scores")}
                own_fits.append(replace(fit, arrays=arrays))
        if own_fits:
            evidence = Evidence.of(cohort, [split for split in own_splits if len(split.test)], unit)
            table = Jackknife.of(cohort, own_fits, metric, evidence, unit, by_batch=False).table()
            yield from ((name, *line, len(rows)) for line in table.itertuples(index=False))


def _cross_validate(samples: Samples, rows: np.ndarray) -> Iterator[Outcomes]:
    inputs = samples.inputs.take(rows)
    residuals = samples.task.residuals(inputs.offset, inputs.target)
    folds = inner_folds(inputs, residuals, seed=0)[inputs.position]
    for fold in np.unique(folds) if folds.any() else ():
        yield ridge_outcomes(samples, rows[folds != fold], rows[folds == fold])


def _take(outcomes: Outcomes, rows: np.ndarray) -> Outcomes:
    return Outcomes(outcomes.observed[rows], outcomes.predicted[rows], outcomes.treatment[rows])
