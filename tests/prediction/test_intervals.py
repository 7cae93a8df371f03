"""External metrics and their intervals, against planted truths and noise."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from priortab.prediction.calibration import calibration_slope, calibration_table
from priortab.prediction.external import Labelled, metric_intervals
from priortab.tasks import Classification, Regression, Survival

TWO = Classification(("no", "yes"))


def intervals(labelled, resamples=200):
    return metric_intervals(labelled, resamples).set_index("metric")


def classes(logits, target, copies=1):
    logits, group = np.repeat(logits, copies), np.arange(len(target)).repeat(copies)
    return Labelled(TWO, np.column_stack([0 * logits, logits]), np.repeat(target, copies), group)


@pytest.mark.parametrize(("count", "copies"), [(6, 1), (10, 1), (10, 5)])
def test_a_perfect_score_on_few_patients_is_not_certain(count, copies):
    target = np.arange(count) % 2
    table = intervals(classes(6 * target - 3 + np.linspace(0, 1, count), target, copies))
    wilson = stats.binomtest(count, count).proportion_ci(method="wilson")
    assert table.loc["accuracy"].tolist() == pytest.approx([1, *wilson])
    shares = table.loc[["auroc", "auprc", "balanced_accuracy", "macro_f1"]]
    assert shares["value"].eq(1).all() and shares["low"].between(0.2, 0.8).all()
    # Noise orders 3 against 3 perfectly once in 20 times, and 5 against 5 once in 252.
    assert (table.loc["auroc", "low"] <= 0.5) == (count == 6)
    assert table.loc["brier", "high"] > 0.2


def test_a_rare_class_bounds_the_area_by_its_own_size():
    target = (np.arange(100) >= 97).astype(int)
    assert intervals(classes(np.linspace(-5, 1, 100), target)).loc["auroc", "low"] < 0.75


def test_perfectly_ordered_deaths_are_not_certain():
    times, risks = np.column_stack([np.arange(1, 7), np.ones(6)]), -np.arange(6.0)[:, None]
    value, low, _ = intervals(Labelled(Survival(), risks, times, np.arange(6))).loc["c_index"]
    assert value == 1 and low < 0.75


def binormal(rng, count, gap):
    target = rng.permutation(count) % 2
    truth = {"auroc": stats.norm.cdf(gap / 2**0.5), "balanced_accuracy": stats.norm.cdf(gap / 2)}
    return classes(rng.normal(size=count) + gap * (target - 0.5), target), truth


def linear(rng, count, slope):
    scores = rng.normal(size=(count, 1))
    error = (1 - slope) ** 2 + 1
    truth = {"pearson": slope / np.hypot(slope, 1), "rmse": error**0.5, "r2": 1 - error / (slope**2 + 1)}
    target = slope * scores[:, 0] + rng.normal(size=count)
    return Labelled(Regression(), scores, target, np.arange(count)), truth | {
        "bias": 0,
        "calibration_slope": slope,
    }


def proportional(rng, count, slope):
    risks = rng.normal(size=(count, 1))
    target = np.column_stack([rng.exponential(np.exp(-slope * risks[:, 0])), np.ones(count)])
    concordance = stats.halfnorm(scale=2**0.5).expect(lambda gap: 1 / (1 + np.exp(-slope * gap)))
    return Labelled(Survival(), risks, target, np.arange(count)), {"c_index": concordance}


@pytest.mark.parametrize(
    ("draw", "effect"), [(binormal, 0), (binormal, 2.5), (linear, 0), (linear, 2), (proportional, 2)]
)
def test_intervals_on_eight_samples_cover_the_truth(draw, effect):
    rng, hits = np.random.default_rng(0), []
    for _ in range(20):
        labelled, truth = draw(rng, 8, effect)
        table = intervals(labelled, 30).loc[list(truth)]
        hits.append(pd.Series(truth).between(table["low"], table["high"]))
    assert pd.DataFrame(hits).mean().min() >= 0.85 and np.mean(hits) >= 0.9


def test_a_large_cohort_gets_the_usual_width():
    labelled, _ = binormal(np.random.default_rng(0), 400, 0)
    _, low, high = intervals(labelled, 400).loc["auroc"]
    assert high - low == pytest.approx(
        2 * 1.96 * np.sqrt(401 / (12 * 200 * 200)), rel=0.15
    )  # Mann and Whitney's


def test_a_regressions_slope_has_students_interval():
    labelled, _ = linear(np.random.default_rng(0), 30, 0.7)
    fit = stats.linregress(labelled.scores[:, 0], labelled.target)
    half = stats.t.ppf(0.975, 28) * fit.stderr
    found = calibration_slope(labelled.task, labelled.scores, labelled.target, labelled.group)
    assert list(found) == pytest.approx([fit.slope, fit.slope - half, fit.slope + half], abs=1e-4)


def test_copies_of_a_patient_narrow_no_interval():
    once, _ = binormal(np.random.default_rng(0), 19, 1)
    copied = classes(once.scores[:, 1], once.target, copies=2)
    widths = [table["high"] - table["low"] for table in map(intervals, (once, copied))]
    np.testing.assert_allclose(*widths, rtol=0.1)
    bins = [
        calibration_table(TWO, rows.scores, rows.target, rows.group)[["low", "high"]]
        for rows in (once, copied)
    ]
    np.testing.assert_allclose(*bins, atol=0.01)
