import numpy as np
import pytest
from scipy.optimize import approx_fprime
from sklearn.metrics import log_loss
from sksurv.linear_model.coxph import CoxPHOptimizer

from planted import outcome
from priortab.tasks import Classification, Regression, Survival


@pytest.mark.parametrize("seed", range(5))
def test_breslow_loss_equals_scikit_survivals_with_ties(seed):
    rng = np.random.default_rng(seed)
    risk, time, event = rng.normal(size=(40, 1)), rng.integers(1, 8, 40).astype(float), rng.random(40) < 0.6
    expected = CoxPHOptimizer(risk, event, time, np.zeros(1), "breslow").nlog_likelihood(np.ones(1))
    assert Survival().loss(risk, np.column_stack([time, event]))[0] == pytest.approx(expected)


def test_classification_loss_is_the_log_loss():
    scores, task, target = (
        np.random.default_rng(0).normal(size=(9, 3)),
        Classification(tuple("abc")),
        np.arange(9) % 3,
    )
    assert task.loss(scores, target)[0] == pytest.approx(log_loss(target, task.predictions(scores)))


@pytest.mark.parametrize(
    "task", [Regression(), Classification(tuple("abc")), Survival()], ids=lambda t: t.name
)
def test_gradients_equal_finite_differences(task):
    rng = np.random.default_rng(0)
    scores, target = rng.normal(size=(20, task.outputs)), outcome(task.name, rng.normal(size=20), 3, rng)
    expected = approx_fprime(scores.ravel(), lambda flat: task.loss(flat.reshape(scores.shape), target)[0])
    np.testing.assert_allclose(task.loss(scores, target)[1].ravel(), expected, atol=1e-5)


def test_naive_gives_each_treatment_its_mean_and_an_unseen_one_the_overall_mean():
    scores = Regression().naive_scores(np.array([1.0, 3.0, 8.0]), np.array([0, 0, 1]), 3)
    assert scores[:, 0].tolist() == [2, 8, 4]


def test_naive_gives_each_treatment_its_observed_over_expected_events():
    # Deaths at times 1 to 4. The first two rows expect 1/4 and 1/4 + 1/3 of one, and the others the rest.
    target, treatment = np.column_stack([[1.0, 2, 3, 4], np.ones(4)]), np.array([0, 0, 1, 1])
    risks = np.exp(Survival().naive_scores(target, treatment, 3))[:, 0]
    assert risks == pytest.approx([3 / (1 + 5 / 6), 3 / (5 - 5 / 6), 1])
    assert Survival().naive_scores(target, 0 * treatment, 1).tolist() == [[0]]
