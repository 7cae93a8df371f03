"""An experiment's tables of held-out predictions and their scores."""

from collections.abc import Sequence
from itertools import repeat

import numpy as np
import pandas as pd

from priortab.data.cohort import Cohort
from priortab.evaluation.decisions.rule import Rule
from priortab.evaluation.fits import Fit
from priortab.evaluation.metrics import Outcomes, by_treatment, score
from priortab.tasks import Task

KEYS = ["model", "prior", "split", "seed"]


class Scorer:
    def __init__(self, cohort: Cohort, fits: list[Fit]) -> None:
        self.cohort, self.task = cohort, cohort.task
        target, treatment = cohort.target, cohort.treatment
        self.held_out = [
            (fit, Outcomes(target[rows], self.task.predictions(fit.arrays["test_scores"]), treatment[rows]))
            for fit in fits
            for rows in [fit.arrays["test_rows"]]
        ]

    def metrics(self) -> pd.DataFrame:
        """Score each split alone. Pooling splits would mistake their different means for signal."""
        lines = [
            (*_keys(fit).values(), name, value)
            for fit, outcomes in self.held_out
            for name, value in score(self.task, outcomes, bool(self.cohort.treatments)).items()
        ]
        return pd.DataFrame(lines, columns=[*KEYS, "metric", "value"])

    def predictions(self, lower_is_better: bool, rules: Sequence[Rule] = ()) -> pd.DataFrame:
        """Tabulate the held-out predictions, with each fit's decisions. `rank` 1 is a sample's best treatment."""
        tables = []
        for (fit, outcomes), rule in zip(self.held_out, rules or repeat(Rule()), strict=False):
            rows = self.cohort.table.iloc[fit.arrays["test_rows"]]
            observed = np.array(self.task.classes)[rows["target"]] if self.task.classes else rows["target"]
            columns = (
                _keys(fit) | dict(rows.filter(["sample", "cohort", "treatment"])) | {"observed": observed}
            )
            columns |= dict(rows.filter(["event"]))
            columns |= rule.columns(self.task, fit.arrays["test_scores"], outcomes.treatment, lower_is_better)
            if self.cohort.treatments and self.task.outputs <= 2:
                columns["rank"] = rank_treatments(
                    self.task, rows["sample"], outcomes.predicted, lower_is_better
                )
            tables.append(pd.DataFrame(columns))
        return pd.concat(tables, ignore_index=True)

    def treatments(self) -> pd.DataFrame:
        """Score each treatment, averaged over splits and seeds. Empty unless a regression has treatments."""
        columns = ["model", "prior", "treatment", "samples", "pearson", "rmse"]
        if not self.cohort.treatments or not self.task.is_continuous:
            return pd.DataFrame(columns=columns)
        table = pd.concat(
            pd.DataFrame(by_treatment(outcomes) | _keys(fit)) for fit, outcomes in self.held_out
        )
        table["treatment"] = np.array(list(self.cohort.treatments))[table["treatment"]]
        return table.groupby(columns[:3], sort=False)[columns[3:]].mean().reset_index()


def rank_treatments(task: Task, sample: pd.Series, predicted: np.ndarray, lower_is_better: bool) -> pd.Series:
    """Rank each sample's treatments: 1 has the best value, the lowest risk or the likeliest positive class."""
    lower_first = task.benefit_sign(lower_is_better) < 0
    values = pd.Series(predicted[:, -1], index=sample.index)
    return values.groupby(sample).rank(method="dense", ascending=lower_first).astype(int)


def settings_table(fits: list[Fit]) -> pd.DataFrame:
    """Tabulate what was chosen in each fit, what it cost, and how its search went."""
    lines = []
    for fit in fits:
        trials = fit.record.get("trials", [])
        chosen = fit.record.get("settings", fit.record.get("weights", {})) | fit.record.get("learned", {})
        line = _keys(fit) | {"seconds": fit.record.get("seconds"), "trials": len(trials)}
        line["passed_over"] = sum(trial["state"] == "fail" for trial in trials)
        line["settings"] = " ".join(f"{name}={_short(value)}" for name, value in chosen.items())
        lines.append(line)
    return pd.DataFrame(lines)


def _keys(fit: Fit) -> dict[str, object]:
    return {key: getattr(fit, key) for key in KEYS}


def _short(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
