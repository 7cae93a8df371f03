"""Any task's outcome as numbers for each sample, which is all that the checks need of it."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from priortab.tasks import Task


@dataclass(frozen=True)
class Outcome:
    """
    values: (samples, outputs) class indicators, ranks or martingale residuals, less their treatment's mean and
        averaged over a sample's treatments.
    classes: (samples,) each sample's class; all 0 unless the task gives a sample one class.
    """

    values: np.ndarray
    classes: np.ndarray

    @classmethod
    def of(cls, table: pd.DataFrame, task: Task | type[Task]) -> "Outcome":
        """Read it from a Cohort's table. Samples come in the order of their `position`."""
        target, position = table["target"], table["position"]
        if task.has_classes:
            values = pd.get_dummies(target, dtype=float)
        elif task.is_continuous:
            values = target.rank(pct=True).to_frame()
        else:
            values = _martingale_residuals(target, table["event"]).to_frame()
        values -= values.groupby(table.get("treatment", np.zeros(len(table)))).transform("mean")
        classes = np.zeros(position.nunique(), int)
        if task.has_classes and "treatment" not in table:
            classes[position] = pd.factorize(target, sort=True)[0]
        return cls(values.groupby(position).mean().to_numpy(), classes)


def _martingale_residuals(time: pd.Series, event: pd.Series) -> pd.Series:
    """Subtract the Nelson-Aalen cumulative hazard from each event indicator."""
    at_time = event.groupby(time).agg(["sum", "size"])
    at_risk = at_time["size"][::-1].cumsum()
    return event - time.map((at_time["sum"] / at_risk).sort_index().cumsum())
