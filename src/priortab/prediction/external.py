"""Scores on a labelled new cohort, with bootstrap intervals."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from priortab.evaluation.decisions.hazards import CoxTable
from priortab.evaluation.decisions.outcomes import calls, survival_calibration
from priortab.evaluation.decisions.rule import Rule
from priortab.evaluation.metrics import Outcomes, score
from priortab.models.tasks import Task
from priortab.prediction.calibration import calibration_scores, calibration_table

COLUMNS = ["samples", "metric", "value", "low", "high"]
MIN_UNITS = 5


@dataclass(frozen=True)
class Labelled:
    """Rows that have an outcome."""

    task: Task
    scores: np.ndarray  # (rows, outputs)
    target: np.ndarray  # as in Rows
    sample: np.ndarray  # (rows,)
    unit: np.ndarray  # (rows,) the sample, or its group: what is resampled as a whole
    treatment: np.ndarray | None  # (rows,)

    def take(self, rows: np.ndarray) -> "Labelled":
        scores, target, sample, unit = (
            each[rows] for each in (self.scores, self.target, self.sample, self.unit)
        )
        treatment = None if self.treatment is None else self.treatment[rows]
        return Labelled(self.task, scores, target, sample, unit, treatment)

    @property
    def is_scorable(self) -> bool:
        return len(set(self.unit)) >= MIN_UNITS

    def metrics(self) -> dict[str, float]:
        treatment = np.zeros(len(self.target), int) if self.treatment is None else self.treatment
        outcomes = Outcomes(self.target, self.task.predictions(self.scores), treatment)
        found = score(self.task, outcomes, self.treatment is not None)
        return found | calibration_scores(self.task, self.scores, self.target)

    def intervals(self, resamples: int) -> pd.DataFrame:
        """Each metric with its 95% percentile interval. A resample in which it is undefined is passed over."""
        rng, units = np.random.default_rng(0), list(pd.Series(self.unit).groupby(self.unit).indices.values())
        draws = (rng.integers(len(units), size=len(units)) for _ in range(resamples))
        with threadpool_limits(1):
            drawn = pd.DataFrame(
                self.take(np.concatenate([units[i] for i in draw])).metrics() for draw in draws
            )
        table = pd.DataFrame(
            {"value": self.metrics(), "low": drawn.quantile(0.025), "high": drawn.quantile(0.975)}
        )
        table.loc[table["value"].isna()] = np.nan
        return table.rename_axis("metric").reset_index().assign(samples=len(set(self.sample)))


def external_tables(
    labelled: Labelled, table: pd.DataFrame, covariates: pd.DataFrame, rule: Rule, resamples: int
) -> dict[str, pd.DataFrame]:
    """Of the `new` rows and, if training saw some of the rows, of `all`. `table` holds their predictions."""
    task, is_new = labelled.task, (table["in_training"] == "no").to_numpy()
    found: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    for subset, chosen in ({"new": is_new} | ({} if is_new.all() else {"all": is_new | True})).items():
        if not (rows := labelled.take(chosen)).is_scorable:
            continue
        own = table[chosen].assign(group=rows.unit)
        found["scores"][subset] = rows.intervals(resamples)[COLUMNS]
        found["calibration"][subset] = calibration_table(task, rows.scores, rows.target)
        if task.classes:
            found["calls"][subset] = calls(own, task, rule)
        if rule.baseline:
            found["survival"][subset] = survival_calibration(own)
        if task.name == "survival":
            found["hazard_ratios"][subset] = CoxTable(own, covariates[chosen]).with_score(
                own["feature_score"].to_numpy()
            )
    return {name: _stacked(tables) for name, tables in found.items()}


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["subset"]).reset_index("subset").reset_index(drop=True)
