"""External validation: the metrics of a labelled new cohort, with 95% intervals."""

from collections import defaultdict
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd
from scipy.special import chdtri, ndtr, stdtrit
from threadpoolctl import threadpool_limits

from priortab.evaluation.decisions.hazards import CoxTable
from priortab.evaluation.decisions.intervals import Z, mean, share
from priortab.evaluation.decisions.outcomes import calls, survival_calibration
from priortab.evaluation.decisions.rule import Rule
from priortab.evaluation.metrics import Outcomes, pearson, score
from priortab.prediction.calibration import calibration_scores, calibration_slope, calibration_table
from priortab.tasks import Task

MIN_GROUPS = 5
RANDOM_GUESSES = 1.5  # for each class; with two classes, about the z squared that Wilson's interval adds


@dataclass(frozen=True)
class Labelled:
    """The rows that have an outcome."""

    task: Task
    scores: np.ndarray  # (rows, outputs)
    target: np.ndarray  # as in Rows
    group: np.ndarray  # (rows,) numbers of the patients, or of the samples where no patient is known
    treatment: np.ndarray | None = None  # (rows,) numbers, in a screen

    @classmethod
    def of(cls, task: Task, rows: pd.DataFrame, scores: np.ndarray) -> "Labelled":
        """Collect rows with `observed`, `group` and, where they apply, `event` and `treatment`."""
        if task.classes:
            target = pd.Index(task.classes).get_indexer(rows["observed"])
        else:
            target = rows[["observed", "event"] if "event" in rows else "observed"].to_numpy(float)
        treatment = pd.factorize(rows["treatment"])[0] if "treatment" in rows else None
        return cls(task, scores, target, pd.factorize(rows["group"])[0], treatment)

    def take(self, rows: np.ndarray) -> "Labelled":
        treatment = None if self.treatment is None else self.treatment[rows]
        return Labelled(self.task, self.scores[rows], self.target[rows], self.group[rows], treatment)

    @property
    def is_scorable(self) -> bool:
        return len(np.unique(self.group)) >= MIN_GROUPS

    @cached_property
    def case(self) -> np.ndarray:
        """(rows,) numbers that replicates share: one for each group, or in a screen each group and treatment."""
        pairs = (
            self.group if self.treatment is None else self.group * (self.treatment.max() + 1) + self.treatment
        )
        return np.unique(pairs, return_inverse=True)[1]

    def metrics(self) -> dict[str, float]:
        treatment = np.zeros(len(self.target), int) if self.treatment is None else self.treatment
        outcomes = Outcomes(self.target, self.task.predictions(self.scores), treatment)
        found = score(self.task, outcomes, self.treatment is not None)
        return found | calibration_scores(self.task, self.scores, self.target)


def external_tables(
    labelled: Labelled, table: pd.DataFrame, covariates: pd.DataFrame, rule: Rule, resamples: int
) -> dict[str, pd.DataFrame]:
    """Judge the `new` rows and, if training saw some of the rows, `all`. The tables are named as in `Prediction`.

    `table` holds the labelled rows' predictions and, for survival, the `feature_score` and any `batch`.
    """
    task, is_new = labelled.task, (table["in_training"] == "no").to_numpy()
    subsets = {"new": is_new} if is_new.all() else {"new": is_new, "all": np.ones_like(is_new)}
    found: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for subset, chosen in subsets.items():
        if not (rows := labelled.take(chosen)).is_scorable:
            continue
        predictions = table[chosen].assign(group=rows.group)
        found["scores"][subset] = metric_intervals(rows, resamples)
        found["scores"][subset].insert(0, "samples", predictions["sample"].nunique())
        found["calibration"][subset] = calibration_table(task, rows.scores, rows.target, rows.group)
        if task.classes:
            found["calls"][subset] = calls(predictions, task, rule)
        if rule.baseline:
            found["survival"][subset] = survival_calibration(predictions)
        if task.is_censored:
            cox = CoxTable(predictions, covariates[chosen])
            found["hazard_ratios"][subset] = cox.with_score(predictions["feature_score"].to_numpy())
    return {
        name: pd.concat(tables, names=["subset"]).reset_index("subset").reset_index(drop=True)
        for name, tables in found.items()
    }


def metric_intervals(labelled: Labelled, resamples: int) -> pd.DataFrame:
    """Return each `metric` with its `value` and its interval, `low` to `high`.

    A bootstrap of whole groups cannot draw a mistake that the cohort does not hold, so it is too narrow for few
    samples, and has no width for a perfect score. Each interval therefore also covers a second one: normal theory's
    for values, and for classes and survival that of a bootstrap with a few random guesses mixed in.
    """
    values, rng = pd.Series(labelled.metrics()), np.random.default_rng(0)
    members = list(pd.Series(labelled.group).groupby(labelled.group).indices.values())
    groups = len(members)
    draws = rng.integers(groups, size=(resamples, groups))
    # Hesterberg's expanded percentiles, which are to the plain ones as Student's interval is to the normal one.
    tail = ndtr(-stdtrit(groups - 1, 0.975) * np.sqrt(groups / (groups - 1)))
    plain, guessed = [], []
    with threadpool_limits(1):
        for draw in draws:
            rows = [members[number] for number in draw]
            copy = np.repeat(np.arange(groups), [len(part) for part in rows])
            resample = replace(labelled.take(np.concatenate(rows)), group=copy)
            plain.append(resample.metrics())
            if not labelled.task.is_continuous:
                guessed.append(_with_random_guesses(resample, rng).metrics())
    second = pd.DataFrame(guessed).quantile([0.025, 0.975]) if guessed else _normal_bounds(labelled, values)
    bounds = pd.concat([values.to_frame().T, pd.DataFrame(plain).quantile([tail, 1 - tail]), second])
    table = pd.DataFrame({"value": values, "low": bounds.min(), "high": bounds.max()})
    table.loc[values.isna()] = np.nan
    if labelled.task.classes:
        table.loc["accuracy"] = share(labelled.scores.argmax(axis=1) == labelled.target, labelled.group)
    table.loc["calibration_slope"] = calibration_slope(
        labelled.task, labelled.scores, labelled.target, labelled.group
    )
    return table.rename_axis("metric").reset_index()


def _with_random_guesses(labelled: Labelled, rng: np.random.Generator) -> Labelled:
    """Give about RANDOM_GUESSES cases of each class the scores of a random row, drawn evenly from the classes."""
    case, strata = labelled.case, labelled.task.strata(labelled.target)
    cases, rows_of_case = case.max() + 1, np.bincount(case)
    cases_alike = np.bincount(strata, 1 / rows_of_case[case])[strata]
    is_guessed = rng.random(cases)[case] < RANDOM_GUESSES / (cases_alike + RANDOM_GUESSES)
    weights = np.cumsum(1 / np.bincount(strata)[strata])
    donor = np.searchsorted(weights, rng.random(cases) * weights[-1])[case]
    return replace(labelled, scores=np.where(is_guessed[:, None], labelled.scores[donor], labelled.scores))


def _normal_bounds(labelled: Labelled, values: pd.Series) -> pd.DataFrame:
    """Return the lower and upper bounds of a regression's metrics, for normally distributed errors."""
    cases, errors = labelled.case.max() + 1, labelled.scores[:, 0] - labelled.target
    signs, student = np.array([-1, 1]), stdtrit(cases - 1, 0.975)
    fisher = np.arctanh(np.clip(values["pearson"], -1 + 1e-9, 1 - 1e-9))
    return pd.DataFrame(
        {
            "rmse": values["rmse"] * np.sqrt(cases / chdtri(cases, [0.025, 0.975])),
            "pearson": np.tanh(fisher + signs * Z / np.sqrt(cases - 3)),
            "r2": 1 - (1 - values["r2"]) * np.exp(-signs * student * _log_error_ratio_se(labelled, cases)),
            "bias": mean(errors, labelled.group)[1:],
        }
    )


def _log_error_ratio_se(labelled: Labelled, cases: int) -> float:
    """Return the standard error of log(1 - r2), which is the log of a ratio of two correlated variances."""
    correlation = pearson(labelled.target, labelled.scores[:, 0] - labelled.target)
    return 2 * np.sqrt((1 - correlation**2) / (cases - 3))
