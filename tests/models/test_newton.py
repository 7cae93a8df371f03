"""Second derivatives, leave-one-out scores, and what a solver says when it stops short."""

import numpy as np
import pytest
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import LeaveOneGroupOut, cross_val_predict

from planted import planted
from priortab.models import newton, solver
from priortab.models.newton import SmoothFit, by_output, contrasts
from priortab.tasks import Classification, Regression


@pytest.mark.parametrize("task", ["regression", "classification", "survival"])
def test_curvature_is_the_change_in_the_gradient(task):
    cohort, rng = planted(task, samples=60, classes=3), np.random.default_rng(0)
    scores, direction = rng.normal(size=(2, 30, cohort.task.outputs))
    above, below = (
        cohort.task.loss(scores + step * direction, cohort.train.target)[1] for step in (1e-5, -1e-5)
    )
    found = cohort.task.curvature(scores, cohort.train.target, direction[:, :, None])
    np.testing.assert_allclose(found[:, :, 0], (above - below) / 2e-5, atol=1e-8)


def left_out(task, columns, target, group):
    design = by_output(columns, contrasts(task.outputs))
    offset, l2 = np.zeros((len(target), task.outputs)), np.full(design.shape[2], 5 / len(target))
    fit = SmoothFit(task, target, offset, design, l2)
    return fit.left_out_scores(fit.solve(np.zeros(len(l2))), group)


def test_leaving_out_groups_equals_refitting_without_them():
    rng = np.random.default_rng(0)
    columns, target, group = rng.normal(size=(40, 25)), rng.normal(size=40), rng.integers(15, size=40)
    expected = cross_val_predict(
        Ridge(5, fit_intercept=False), columns, target, groups=group, cv=LeaveOneGroupOut()
    )
    np.testing.assert_allclose(left_out(Regression(), columns, target, group)[:, 0], expected, atol=1e-6)


def test_leaving_out_is_close_to_refitting_a_logistic_regression():
    rng = np.random.default_rng(0)
    columns, group = rng.normal(size=(60, 8)), np.arange(60)
    target = np.digitize(columns[:, 0] + rng.normal(size=60), [-0.5, 0.5])
    rival = LogisticRegression(C=1 / 5, fit_intercept=False, tol=1e-8)
    expected = cross_val_predict(
        rival, columns, target, groups=group, cv=LeaveOneGroupOut(), method="decision_function"
    )
    np.testing.assert_allclose(
        left_out(Classification(tuple("abc")), columns, target, group), expected, atol=0.05
    )


@pytest.mark.parametrize(("module", "model"), [(solver, "lasso"), (newton, "ridge")])
def test_a_fit_that_stops_short_says_so(module, model, monkeypatch):
    cohort = planted("classification")
    monkeypatch.setattr(module, "MAX_STEPS", 2)
    with pytest.warns(RuntimeWarning, match="had not converged after 2 steps.*raise its penalty"):
        cohort.recipe(model, penalty=1e-3).fit(cohort.train, None)
