import numpy as np
import pytest
from sklearn import metrics

from priortab.evaluation.metrics import Outcomes, score
from priortab.tasks import Classification, Regression


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("classes", [2, 4])
def test_scores_of_classes_equal_scikit_learns_with_ties_and_an_absent_class(classes, seed):
    rng = np.random.default_rng(seed)
    observed, predicted = rng.integers(min(classes, 3), size=30), rng.dirichlet(np.ones(classes), 30).round(1)
    called, present = predicted.argmax(axis=1), np.unique(observed)
    pairs = [(observed == each, predicted[:, each]) for each in ([1] if classes == 2 else present)]
    expected = {
        "auroc": np.mean([metrics.roc_auc_score(*pair) for pair in pairs]),
        "auprc": np.mean([metrics.average_precision_score(*pair) for pair in pairs]),
        "accuracy": metrics.accuracy_score(observed, called),
        "balanced_accuracy": metrics.recall_score(observed, called, labels=present, average="macro"),
        "macro_f1": metrics.f1_score(observed, called, labels=present, average="macro", zero_division=0),
    }
    task = Classification(tuple("abcd"[:classes]))
    assert score(task, Outcomes(observed, predicted, np.zeros(30, int)), False) == pytest.approx(expected)


def test_scores_of_values_equal_scikit_learns():
    observed, predicted = np.random.default_rng(0).normal(size=(2, 30))
    found = score(Regression(), Outcomes(observed, predicted[:, None], np.zeros(30, int)), False)
    assert found["rmse"] == pytest.approx(metrics.root_mean_squared_error(observed, predicted))
    assert found["r2"] == pytest.approx(metrics.r2_score(observed, predicted))
