"""Held-out cohorts and batches are summarised with random effects."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics import roc_auc_score

from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fits import Fit
from priortab.evaluation.random_effects import RandomEffects
from priortab.evaluation.scoring import Scorer
from priortab.evaluation.verdicts import ComparisonSettings, judge

HELD_OUT = ComparisonSettings("model", ["model"], by_batch=True, has_cohorts=True)


def cohorts_of(counts, seed=0):
    """`counts` holds each cohort's numbers of negatives and positives. The features are noise."""
    target = np.concatenate([np.repeat([0, 1], each) for each in counts])
    names, rows = np.repeat(list("abcdefgh"[: len(counts)]), np.sum(counts, axis=1)), np.arange(len(target))
    table = pd.DataFrame({"sample": rows.astype(str), "position": rows, "group": rows, "target": target})
    features = pd.DataFrame({"feature": list("vwxyz"), "gene": "", "modality": "expression"})
    matrix = np.random.default_rng(seed).normal(size=(len(rows), 5)).astype(np.float32)
    return Cohort(
        "classification", ("no", "yes"), {}, table.assign(cohort=names, batch=names), features, matrix
    )


def judged(cohort, settings=HELD_OUT, **logits):
    method = "by_batch" if settings.by_batch else "cross_validation"
    splits = split_cohort(cohort, SplitsConfig(method=method), "0")
    fits = [
        Fit(model, "none", split.number, 0, {"test_rows": split.test, "test_scores": scores[split.test]})
        for model, values in (logits | {"naive": np.zeros(len(cohort.table))}).items()
        for scores in [np.outer(values, [-0.5, 0.5] if cohort.classes else [1])]
        for split in splits
    ]
    return judge(cohort, splits, fits, Scorer(cohort, fits).metrics(), settings)


def guesses(cohort, separations, seed=1):
    noise = np.random.default_rng(seed).normal(size=len(cohort.table))
    return noise + cohort.target * np.array(separations)[cohort.cohort_numbers]


def test_equal_variances_give_the_textbook_heterogeneity():
    estimates = np.array([0.55, 0.62, 0.70, 0.85])
    found = RandomEffects(estimates, np.full(4, 0.002)).heterogeneity
    q = 3 * estimates.var(ddof=1) / 0.002
    assert found.tau**2 == pytest.approx(estimates.var(ddof=1) - 0.002, rel=1e-3)
    assert (found.i2, found.p_value) == pytest.approx((1 - 3 / q, stats.chi2.sf(q, 3)))


def test_many_cohorts_give_the_usual_t_intervals():
    estimates = np.random.default_rng(0).normal(0.7, 0.1, 60)
    effects, error = (
        RandomEffects(estimates, np.full(60, 1e-4)),
        stats.t.ppf(0.975, 59) * stats.sem(estimates),
    )
    assert effects.half_width(effects.weights) == pytest.approx(error, rel=0.03)
    assert effects.half_width(effects.weights, in_new_cohort=True) == pytest.approx(error * 61**0.5, rel=0.03)


@pytest.mark.parametrize("count", [2, 3])
def test_intervals_from_few_cohorts_cover_the_mean_and_a_new_cohort(count):
    rng, covered = np.random.default_rng(count), []
    for _ in range(200):
        variances = rng.uniform(0.4, 2.5, count)
        effects = RandomEffects(rng.normal(0, np.sqrt(variances + 1.5**2)), variances)
        weights, mean = effects.weights, effects.weights @ effects.estimates
        errors = abs(mean), abs(mean - rng.normal(0, 1.5))
        covered.append(np.less(errors, [effects.half_width(weights, 1, new) for new in (False, True)]))
    assert np.mean(covered, axis=0).min() > 0.91


def test_a_cohort_with_three_responders_counts_for_little():
    cohort = cohorts_of([(60, 52), (70, 50), (30, 3)])
    logits = guesses(cohort, [1, 1, 1])
    tables, summary = judged(cohort, model=logits)
    truth = [roc_auc_score(rows["target"], logits[rows.index]) for _, rows in cohort.table.groupby("cohort")]
    table = tables["cohorts"].query("model == 'model'")
    assert list(table) == ["cohort", "model", "metric", "score", "low", "high", "samples"]
    assert table["score"].tolist() == pytest.approx(truth) and table["samples"].tolist() == [112, 120, 33]
    assert (table["high"] - table["low"]).idxmax() == table.index[-1]
    assert summary["split_weights"][2] < 0.15
    assert summary["score"] == pytest.approx(np.dot(summary["split_weights"], truth), abs=1e-5)
    assert tables["comparison"]["difference"].item() == pytest.approx(summary["score"] - 0.5, abs=1e-5)


def test_a_cohorts_correlation_is_no_surer_than_fishers_interval():
    cohort, rng = cohorts_of([(75, 0)] * 6), np.random.default_rng(0)
    values = rng.normal(size=len(cohort.table))
    cohort = replace(cohort, task_name="regression", classes=(), table=cohort.table.assign(target=values))
    guess = values + rng.normal(size=len(values))
    table = judged(cohort, model=guess)[0]["cohorts"].query("model == 'model' and metric == 'pearson'")
    for line in table.itertuples():
        rows = cohort.table["cohort"] == line.cohort
        low, high = stats.pearsonr(values[rows], guess[rows]).confidence_interval()
        assert 0.97 < (line.high - line.low) / (high - low) < 2
    assert len(table) == 6


def test_two_cohorts_that_agree_give_a_verdict():
    cohort = cohorts_of([(50, 70), (60, 90)])
    tables, summary = judged(cohort, model=guesses(cohort, [2, 2]))
    assert 0.75 < summary["low"] < summary["score"] < summary["high"] < 1
    assert tables["comparison"]["verdict"].item() == "better"


def test_perfect_scores_are_not_certain():
    cohort = cohorts_of([(20, 20), (25, 10), (12, 20)])
    tables, _ = judged(cohort, model=guesses(cohort, [50, 50, 50]))
    model, naive = tables["heterogeneity"].itertuples()
    assert 0.6 < model.new_low < model.low < 0.97 and model.score == model.high == 1 and model.i2 == 0
    assert (naive.score, naive.low, naive.new_high) == (0.5, 0.5, 0.5)
    assert tables["cohorts"].query("model == 'model'")["low"].between(0.7, 0.95).all()


def test_cohorts_that_differ_widen_the_range_in_a_new_one():
    cohort = cohorts_of([(80, 80)] * 5)
    alike, unlike = (
        judged(cohort, model=guesses(cohort, separations))[0]["heterogeneity"].iloc[0]
        for separations in ([1] * 5, [0, 0.2, 1, 2, 2.5])
    )
    assert alike["i2"] < 0.5 < alike["new_low"] and alike["p_value"] > 0.05
    assert unlike["new_low"] < 0.4 < unlike["low"] and unlike["i2"] > 0.85 and unlike["p_value"] < 1e-4


def test_a_model_that_wins_in_every_cohort_wins_overall_and_one_class_alone_weighs_nothing():
    cohort = cohorts_of([(150, 150), (15, 15), (20, 20), (12, 0)])
    separations = np.array([0.2, 3, 2, 0])
    tables, summary = judged(
        cohort, model=guesses(cohort, separations), better=guesses(cohort, separations + 0.3)
    )
    scores = tables["intervals"].set_index("model")["score"]
    gap = tables["comparison"].set_index(["model", "against"]).loc[("better", "model"), "difference"]
    assert gap == pytest.approx(scores["better"] - scores["model"]) and gap > 0
    assert summary["split_weights"][3] == 0


@pytest.mark.parametrize("by_batch", [True, False])
def test_knowing_only_the_cohorts_prevalence_is_no_signal(by_batch):
    found = []
    for seed in range(12):
        cohort = cohorts_of([(32, 8), (20, 20), (8, 32)], seed)
        cohort = replace(cohort, matrix=cohort.matrix + 2 * cohort.cohort_numbers[:, None].astype(np.float32))
        tables, summary = judged(cohort, replace(HELD_OUT, by_batch=by_batch), model=cohort.matrix[:, 0])
        found.append(summary["signal"])
    assert sum(found) <= 1
    assert tables["cohorts"].query("model == 'model'")["score"].between(0.15, 0.85).all()
    assert tables["cohorts"]["cohort"].unique().tolist() == ["a", "b", "c"]


def test_the_cross_table_shows_which_cohorts_predict_each_other():
    cohort = cohorts_of([(40, 40)] * 3)
    cohort.matrix[:, 0] += 3 * (cohort.target - 0.5) * np.array([1, 1, -1])[cohort.cohort_numbers]
    table = judged(cohort, model=cohort.matrix[:, 0])[0]["cross_cohort"]
    scores = table.pivot(index="trained_on", columns="tested_on", values="score").loc[list("abc")]
    assert np.allclose(scores, [[1, 1, 0], [1, 1, 0], [0, 0, 1]], atol=0.1)
