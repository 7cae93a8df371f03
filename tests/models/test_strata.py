"""Fits within cohorts, against statsmodels and against what a new cohort can confirm."""

from dataclasses import replace

import numpy as np
import pytest

from priortab.data.rows import Rows
from priortab.models.predictor import Recipe
from priortab.priors.prior import Prior
from priortab.tasks import Classification, Survival


def test_the_stratified_cox_loss_and_its_derivatives_are_statsmodels():
    from statsmodels.duration.hazard_regression import PHReg

    rng, task = np.random.default_rng(0), Survival()
    design, weights, cohort = rng.normal(size=(60, 2)), np.array([0.5, -1.0]), rng.integers(3, size=60)
    time, event = rng.integers(1, 12, 60) * (1 + cohort), rng.random(60) < 0.7
    model = PHReg(time, design, event, strata=cohort, ties="breslow")

    scores, target = design @ weights[:, None], task.stratified(np.column_stack([time, event]), cohort)
    loss, gradient = task.loss(scores, target)
    curved = task.curvature(scores, target, design[:, None, :])[:, 0]

    assert -60 * loss == pytest.approx(model.loglike(weights))
    np.testing.assert_allclose(-60 * design.T @ gradient[:, 0], model.score(weights))
    np.testing.assert_allclose(-60 * design.T @ curved, model.hessian(weights))


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_a_signal_that_no_other_cohort_shares_gives_no_confidence(model):
    rng, cohort = np.random.default_rng(0), np.repeat(np.arange(3), 40)
    target, matrix = np.tile([0, 1], 60), rng.normal(size=(120, 300)).astype(np.float32)
    matrix += 1.5 * (target[:, None] - 0.5) * (np.arange(300) // 30 == cohort[:, None])
    rows, recipe = (
        Rows.of_samples(matrix, target),
        Recipe(model, Classification(("no", "yes")), Prior.empty(300)),
    )

    by_row, by_cohort = (
        np.diff(recipe.fit(train, None).scores(rows)).std() for train in (rows, replace(rows, cohort=cohort))
    )

    assert by_cohort < by_row / 2
