"""Fitting within cohorts, so that no model learns from how their outcomes or covariates differ on average."""

from dataclasses import dataclass, replace

import numpy as np

from priortab.data.arrays import indicator
from priortab.models.inputs import Inputs
from priortab.tasks import Task


@dataclass(frozen=True)
class Strata:
    """Each training cohort's own intercept and mean covariates. They serve the fit alone, and are not saved."""

    task: Task
    shifts: np.ndarray  # (cohorts, outputs) from the intercept of all cohorts together
    covariate_means: np.ndarray  # (cohorts, encoded covariates)

    @classmethod
    def fit(cls, task: Task, train: Inputs, cohort: np.ndarray, cohorts: int) -> "Strata":
        shifts = np.zeros((cohorts, task.outputs))
        if not task.is_censored:  # where each cohort has a whole baseline hazard instead
            overall = task.naive_scores(train.target, np.zeros_like(cohort), 1)
            shifts = task.naive_scores(train.target, cohort, cohorts) - overall
        sizes = np.bincount(cohort, minlength=cohorts).clip(1)[:, None]
        return cls(task, shifts, indicator(cohort, cohorts).T @ train.covariates / sizes)

    def apply(self, inputs: Inputs, cohort: np.ndarray) -> Inputs:
        return replace(
            inputs,
            covariates=(inputs.covariates - self.covariate_means[cohort]).astype(np.float32),
            offset=inputs.offset + self.shifts[cohort],
            target=self.task.stratified(inputs.target, cohort),
            cohort=cohort,
        )


def within_cohorts(task: Task, inputs: Inputs, cohort: np.ndarray | None) -> Inputs:
    """Prepare training rows for a fit within their cohorts, if they have any. Never use it on rows to be scored."""
    return (
        inputs if cohort is None else Strata.fit(task, inputs, cohort, cohort.max() + 1).apply(inputs, cohort)
    )
