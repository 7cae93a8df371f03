import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.stats import chi2
from sksurv.compare import compare_survival
from sksurv.util import Surv

from planted import outcome
from priortab.analysis.insides.subgraph import shared_neighbours
from priortab.report.sections.classification import roc_curves
from priortab.report.sections.survival import log_rank, risk_groups


@pytest.fixture
def risks():
    """Survival times have ties."""
    rng = np.random.default_rng(1)
    risk = rng.normal(size=120)
    time, event = outcome("survival", 0.5 * risk, 0, rng).T
    rows = np.arange(120)
    return pd.DataFrame(
        {"sample": rows, "split": rows % 3, "observed": time, "event": event, "predicted": risk}
    )


def test_the_log_rank_test_is_scikit_survivals_with_twice_the_variance(risks):
    table = risk_groups(risks)
    statistic = compare_survival(Surv.from_arrays(table["event"] > 0, table["observed"]), table["higher"])[0]
    assert log_rank(table) == pytest.approx(chi2.sf(statistic / 2, df=1), rel=1e-6)


def test_a_splits_own_scale_does_not_move_its_risk_groups(risks):
    rescaled = risks.assign(predicted=risks["predicted"] * (1 + risks["split"]) + 100 * risks["split"])
    assert risk_groups(rescaled)["higher"].equals(risk_groups(risks)["higher"])
    assert risk_groups(rescaled).groupby("split")["higher"].sum().tolist() == [20, 20, 20]


def test_repeated_splits_do_not_shrink_the_p_value(risks):
    repeated = pd.concat([risks, risks.assign(split=risks["split"] + 3)], ignore_index=True)
    assert log_rank(risk_groups(repeated)) == log_rank(risk_groups(risks))


def test_roc_curves_are_drawn_within_splits():
    """Each of the first two splits is perfect, though pooled they are not. The third has one class."""
    table = pd.DataFrame(
        {"split": [0, 0, 1, 1, 2], "observed": list("ababa"), "probability_b": [0.1, 0.2, 0.7, 0.8, 0.5]}
    )
    assert np.array_equal(roc_curves(table, "b"), np.ones((2, 101)))


def test_a_specific_neighbour_comes_before_a_hub():
    joined = np.zeros((200, 200), np.int32)
    joined[199, :190], joined[198, :2], joined[197, :1] = 1, 1, 1
    assert shared_neighbours(sparse.csr_array(joined + joined.T), np.arange(3), 5).tolist() == [198, 199]
