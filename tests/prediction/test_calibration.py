import numpy as np
import pytest
from scipy import optimize, stats

from priortab.prediction.calibration import calibration_slope, calibration_table
from priortab.tasks import Classification, Regression, Survival

RNG = np.random.default_rng(0)
SCORES = RNG.normal(size=(30, 3))
CLASSES = (SCORES + RNG.gumbel(size=(30, 3))).argmax(axis=1)
TIMES = np.column_stack([RNG.exponential(np.exp(-SCORES[:, 0])).round(1), RNG.random(30) < 0.7])
THREE, TWO = Classification(("a", "b", "c")), Classification(("a", "b"))


def slope(task, scores, target):
    return calibration_slope(task, scores, target, np.arange(30)).value


@pytest.mark.parametrize(("task", "target"), [(THREE, CLASSES), (TWO, CLASSES % 2), (Survival(), TIMES)])
def test_the_slope_is_the_one_that_scipy_finds(task, target):
    scores = SCORES[:, : task.outputs]
    best = optimize.minimize(
        lambda w: task.loss(w[0] * scores + w[1:], target)[0], np.zeros(1 + task.outputs)
    )
    assert slope(task, scores, target) == pytest.approx(best.x[0], abs=1e-3)


def test_classes_that_separate_perfectly_have_no_slope():
    assert np.isnan(slope(THREE, SCORES, SCORES.argmax(axis=1)))
    assert np.isnan(slope(TWO, SCORES[:, :2], SCORES[:, :2].argmax(axis=1)))


def test_intervals_equal_scipys():
    def interval(task, target):
        return (
            calibration_table(task, SCORES[:, : task.outputs], target, np.arange(30))
            .loc[0, ["low", "high"]]
            .tolist()
        )

    positives, events, values = int((CLASSES % 2).sum()), TIMES[:, 1].sum(), SCORES[:, 2]
    wilson = stats.binomtest(positives, 30).proportion_ci(method="wilson")
    assert interval(TWO, CLASSES % 2) == pytest.approx(list(wilson))
    poisson = stats.chi2.ppf([0.025, 0.975], [2 * events, 2 * events + 2]) / 2
    assert interval(Survival(), TIMES) == pytest.approx(poisson)
    assert interval(Regression(), values) == pytest.approx(
        list(stats.ttest_1samp(values, 0).confidence_interval())
    )
