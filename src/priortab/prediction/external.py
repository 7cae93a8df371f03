"""Scores on a labelled new cohort, with bootstrap intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from priortab.evaluation.metrics import Outcomes, score
from priortab.models.tasks import Task
from priortab.prediction.calibration import calibration_scores, calibration_table

COLUMNS = ["subset", "samples", "metric", "value", "low", "high"]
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
    labelled: Labelled, is_new: np.ndarray, resamples: int
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Scores and calibration of the `new` rows and, if training saw some of the rows, of `all`."""
    subsets = {"new": labelled.take(is_new)} | ({} if is_new.all() else {"all": labelled})
    subsets = {name: rows for name, rows in subsets.items() if rows.is_scorable}
    scores = {name: rows.intervals(resamples) for name, rows in subsets.items()}
    bins = {name: calibration_table(rows.task, rows.scores, rows.target) for name, rows in subsets.items()}
    return _stacked(scores)[COLUMNS], _stacked(bins)


def _stacked(tables: dict[str, pd.DataFrame]) -> pd.DataFrame:
    return pd.concat(tables, names=["subset"]).reset_index("subset").reset_index(drop=True)
