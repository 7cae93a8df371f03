import numpy as np
import pytest
from sksurv.metrics import concordance_index_censored

from priortab.evaluation.metrics import Outcomes, score
from priortab.tasks import Classification, Regression
from priortab.tasks.concordance import c_index


@pytest.mark.parametrize("seed", range(10))
def test_c_index_equals_scikit_survivals_with_tied_times_and_risks(seed):
    rng = np.random.default_rng(seed)
    time, event, risk = rng.integers(1, 8, 50), rng.random(50) < 0.6, rng.integers(5, size=50).astype(float)
    expected = concordance_index_censored(event, time, risk)[0]
    assert c_index(np.column_stack([time, event]), risk) == pytest.approx(expected)


def regression(observed, predicted, treatment):
    outcomes = Outcomes(np.array(observed, float), np.array(predicted, float)[:, None], np.array(treatment))
    return score(Regression(), outcomes, has_treatments=True)


def test_drug_means_score_well_pooled_and_zero_within_treatment():
    scores = regression([1, 2, 3, 11, 12, 13], [2, 2, 2, 12, 12, 12], [0, 0, 0, 1, 1, 1])
    assert scores["pearson"] > 0.98
    assert scores["pearson_within_treatment"] == 0


def test_treatments_with_fewer_than_three_samples_do_not_count():
    assert regression([1, 2, 3, 1, 2], [1, 2, 3, 2, 1], [0, 0, 0, 1, 1])[
        "pearson_within_treatment"
    ] == pytest.approx(1)
    assert np.isnan(regression([1, 2, 3, 4], [1, 2, 3, 4], [0, 0, 1, 1])["pearson_within_treatment"])


def test_classification_scores_match_a_hand_calculation():
    positive = np.array([0.1, 0.6, 0.2, 0.4, 0.9])
    outcomes = Outcomes(
        np.array([0, 0, 0, 1, 1]), np.column_stack([1 - positive, positive]), np.zeros(5, int)
    )
    expected = {
        "auroc": 5 / 6,
        "auprc": 5 / 6,
        "accuracy": 0.6,
        "balanced_accuracy": 7 / 12,
        "macro_f1": 7 / 12,
    }
    assert score(Classification(("no", "yes")), outcomes, False) == pytest.approx(expected)
