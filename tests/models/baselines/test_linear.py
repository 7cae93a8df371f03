"""The linear baselines against scikit-learn and scikit-survival, fitted on a table with a line for each row."""

from dataclasses import replace

import numpy as np
import pytest
from sklearn import kernel_ridge, linear_model
from sklearn.decomposition import PCA
from sksurv.linear_model import CoxnetSurvivalAnalysis, CoxPHSurvivalAnalysis
from sksurv.util import Surv

from planted import planted

SHAPES = pytest.mark.parametrize("features", [12, 120], ids=["tall", "wide"])


def tables(cohort):
    """Training and test rows, standardised on the training samples."""
    matrix = cohort.train.matrix.astype(np.float64)
    seen = matrix[np.unique(cohort.train.sample)]
    scores = ((matrix - seen.mean(axis=0)) / seen.std(axis=0)).clip(-5, 5)
    return scores[cohort.train.sample], scores[cohort.test.sample]


def ours(cohort, model, **settings):
    return cohort.recipe(model, **settings).fit(cohort.train, None).scores(cohort.test)


def times(cohort):
    return Surv.from_arrays(cohort.train.target[:, 1] > 0, cohort.train.target[:, 0])


def assert_same_risks(risks, expected):
    np.testing.assert_allclose(risks - risks.mean(), expected - expected.mean(), atol=5e-3)


@SHAPES
def test_ridge_regression(features):
    cohort = planted("regression", samples=100, features=features)
    train, test = tables(cohort)
    expected = linear_model.Ridge(0.3 * len(train)).fit(train, cohort.train.target).predict(test)
    np.testing.assert_allclose(ours(cohort, "ridge", penalty=0.3)[:, 0], expected, atol=5e-3)


@SHAPES
def test_lasso_regression(features):
    cohort = planted("regression", samples=100, features=features)
    (train, test), target = tables(cohort), cohort.train.target
    expected = linear_model.Lasso(0.05 * target.std(), tol=1e-8).fit(train, target)
    fitted = cohort.recipe("lasso", penalty=0.05).fit(cohort.train, None)
    np.testing.assert_allclose(fitted.scores(cohort.test)[:, 0], expected.predict(test), atol=5e-3)
    np.testing.assert_array_equal(fitted.importance(cohort.train)["feature"] > 0, expected.coef_ != 0)


@SHAPES
def test_elastic_net(features):
    cohort = planted("regression", samples=100, features=features)
    (train, test), target = tables(cohort), cohort.train.target
    expected = linear_model.ElasticNet(0.05, l1_ratio=0.5, tol=1e-8).fit(train, target / target.std())
    scores = ours(cohort, "lasso", penalty=0.05, l1_ratio=0.5)[:, 0]
    np.testing.assert_allclose(scores, expected.predict(test) * target.std(), atol=5e-3)


@SHAPES
def test_ridge_chooses_much_as_leave_one_out_does(features):
    cohort = planted("regression", samples=100, features=features)
    train, test = tables(cohort)
    expected = linear_model.RidgeCV(np.logspace(-2, 4, 25)).fit(train, cohort.train.target).predict(test)
    assert np.corrcoef(ours(cohort, "ridge")[:, 0], expected)[0, 1] > 0.995


@SHAPES
@pytest.mark.parametrize(("model", "l1_ratio"), [("ridge", 0), ("lasso", 1)])
def test_multinomial_logistic_regression(model, l1_ratio, features):
    cohort = planted("classification", samples=100, features=features, classes=3)
    train, test = tables(cohort)
    expected = linear_model.LogisticRegression(
        C=1 / (0.05 * len(train)), l1_ratio=l1_ratio, solver="saga", tol=1e-6, max_iter=20_000, random_state=0
    ).fit(train, cohort.train.target)
    shares = cohort.task.predictions(ours(cohort, model, penalty=0.05))
    np.testing.assert_allclose(shares, expected.predict_proba(test), atol=5e-3)


@SHAPES
def test_ridge_cox_regression_with_tied_times(features):
    cohort = planted("survival", samples=100, features=features)
    train, test = tables(cohort)
    expected = CoxPHSurvivalAnalysis(0.2 * len(train), ties="breslow").fit(train, times(cohort))
    assert_same_risks(ours(cohort, "ridge", penalty=0.2)[:, 0], expected.predict(test))


@SHAPES
def test_lasso_cox_regression_with_tied_times(features):
    cohort = planted("survival", samples=100, features=features)
    train, test = tables(cohort)
    expected = CoxnetSurvivalAnalysis(alphas=[0.1], l1_ratio=1.0, tol=1e-12).fit(train, times(cohort))
    assert_same_risks(ours(cohort, "lasso", penalty=0.1)[:, 0], expected.predict(test))


@SHAPES
def test_pca_is_a_slightly_penalised_fit_on_the_first_components(features):
    cohort = planted("regression", samples=100, features=features)
    train, test = tables(cohort)
    axes = PCA(4, svd_solver="full").fit(train)
    expected = linear_model.Ridge(1.0).fit(axes.transform(train), cohort.train.target)
    scores = ours(cohort, "pca", components=4)[:, 0]
    np.testing.assert_allclose(scores, expected.predict(axes.transform(test)), atol=5e-3)


def test_ridge_on_shared_samples_equals_ridge_on_expanded_rows():
    cohort = planted("regression", samples=60, features=48, treatments=4)
    cohort = replace(cohort, train=cohort.train.take(np.arange(90)))  # samples now differ in their rows
    train, test = tables(cohort)
    drugs, rows = cohort.prior.treatment_features(cohort.train.treatment_drugs), cohort.train
    # A treatment column has the penalty 1 / samples, which this scale turns into the features' 0.3.
    drugs = drugs * np.sqrt(0.3 * len(np.unique(rows.sample)))
    means = np.bincount(rows.treatment, rows.target) / np.bincount(rows.treatment)
    expected = linear_model.Ridge(0.3 * len(rows))
    expected.fit(np.hstack([train, drugs[rows.treatment]]), rows.target - means[rows.treatment])
    residuals = expected.predict(np.hstack([test, drugs[cohort.test.treatment]]))
    scores = ours(cohort, "ridge", penalty=0.3)[:, 0]
    np.testing.assert_allclose(scores, means[cohort.test.treatment] + residuals, atol=5e-3)


def test_kernel_ridge_equals_the_explicit_product_kernel():
    cohort = planted("regression", samples=60, features=48, treatments=4)
    cohort = replace(cohort, train=cohort.train.take(np.arange(90)))
    (train, test), rows = tables(cohort), cohort.train
    drugs = cohort.prior.treatment_features(rows.treatment_drugs)
    drugs /= np.linalg.norm(drugs, axis=1, keepdims=True)
    by_treatment = 0.2 + 0.8 * (0.75 * drugs @ drugs.T + 0.25 * np.eye(4))

    def kernel(table, treatment):
        return (table @ train.T / 48 + 1) * by_treatment[np.ix_(treatment, rows.treatment)]

    means = np.bincount(rows.treatment, rows.target) / np.bincount(rows.treatment)
    expected = kernel_ridge.KernelRidge(0.5, kernel="precomputed")
    expected.fit(kernel(train, rows.treatment), rows.target - means[rows.treatment])
    residuals = expected.predict(kernel(test, cohort.test.treatment))
    scores = ours(cohort, "kernel_ridge", penalty=0.5, shared=0.2, similar=0.75)[:, 0]
    np.testing.assert_allclose(scores, means[cohort.test.treatment] + residuals, atol=1e-2)
