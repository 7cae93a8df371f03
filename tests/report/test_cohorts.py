"""What a study of several cohorts, or of held-out batches, says about them."""

import numpy as np
import pandas as pd
import pytest
from scipy.stats import chi2
from sklearn.metrics import roc_auc_score
from sksurv.compare import compare_survival
from sksurv.util import Surv

import priortab
from priortab.report import drawing
from priortab.report.page import lead_figure
from priortab.report.sections import cohorts
from priortab.report.sections.survival import log_rank, risk_groups

QUICK = {"identifiers": "none", "graph": None, "models": ["ridge"], "signature": "none", "verbose": False}
QUESTION = "Will it hold in a new cohort?"
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def make_cohort(seed, size, shift=0.0):
    """The first five features follow a latent risk, and `shift` moves the cohort's outcomes."""
    rng, ids = np.random.default_rng(seed), [f"s{seed}_{number}" for number in range(size)]
    risk = rng.normal(size=size)
    matrix = pd.DataFrame(rng.normal(size=(size, 40)) + np.outer(risk, np.arange(40) < 5), ids).add_prefix(
        "x"
    )
    outcomes = {
        "response": np.where(risk > shift, "yes", "no"),
        "kind": np.array(["p", "q", "r"])[np.digitize(risk, [-0.5, 0.5])],
        "level": risk + shift,
        "months": (20 * rng.exponential(size=size) * np.exp(-2 * risk - shift)).clip(0.1, 60).round(2),
        "died": (rng.random(size) < 0.8).astype(int),
    }
    return {"matrix": matrix, "samples": pd.DataFrame(outcomes, ids)}


def study(target, **keys):
    parts = {"north": make_cohort(1, 70, 0.6), "007": make_cohort(2, 50, -0.6), "west": make_cohort(3, 40)}
    for part in parts.values():
        part["samples"] = part["samples"].filter([target, keys.get("event")])
    return priortab.study(cohorts=parts, target=target, **QUICK | keys)


def test_the_page_opens_with_the_forest_plot_and_names_the_cohorts(tmp_path):
    result = study("response")
    assert result.answers.loc[QUESTION, "answer"] == "Yes"
    assert result.scores.loc["ridge", "auroc"] == pytest.approx(result.summary["score"], abs=1e-5)
    forest = lead_figure(result._experiment).svg
    assert all(text in forest for text in ("007 (50)", "north (70)", "Summary", "A new cohort"))
    page = result.report(tmp_path / "report.html").read_text(encoding="utf-8")
    for text in ("3 cohorts (007, north and west)", "Which cohort predicts which", "3 of 3", "DerSimonian"):
        assert text in page
    overall = result.cohort_calibration.query("bin == 'all'").set_index("cohort")
    rows = result.predictions.query("model == 'ridge'")
    assert overall["observed"].to_dict() == pytest.approx(
        (rows["observed"] == "yes").groupby(rows["cohort"]).mean().to_dict()
    )


@pytest.mark.parametrize(
    ("target", "keys", "metrics"),
    [("kind", {}, ["auroc"]), ("level", {}, ["rmse", "pearson"]), ("months", {"event": "died"}, ["c_index"])],
)
def test_every_kind_of_outcome_is_shown_cohort_by_cohort(target, keys, metrics):
    result = study(target, **keys)
    scores = result.cohorts.query("model == 'ridge'")
    assert scores["metric"].unique().tolist() == metrics and len(scores) == 3 * len(metrics)
    assert (scores["low"] < scores["score"]).all() and (scores["score"] < scores["high"]).all()
    assert result.answers.loc[QUESTION, "answer"] == "Yes"
    with drawing.style():
        blocks = [*cohorts.blocks(result._experiment), *cohorts.calibration(result._experiment)]
    assert {"cohorts", "cross_cohort", "cohort_genes", "calibration"} <= {block.name for block in blocks}


def test_splits_that_mix_the_cohorts_say_nothing_of_a_new_one():
    result = study("response", splits={"method": "cross_validation"})
    assert result.answers.loc[QUESTION, "answer"] == "Not tested" and result.heterogeneity.empty
    by_split = [
        (name, roc_auc_score(rows["observed"] == "yes", rows["probability_yes"]))
        for (name, _), rows in result.predictions.query("model == 'ridge'").groupby(["cohort", "split"])
        if rows["observed"].nunique() == 2
    ]
    expected = pd.DataFrame(by_split).groupby(0)[1].mean().tolist()
    assert result.cohorts.query("model == 'ridge'")["score"].tolist() == pytest.approx(expected)
    assert "Summary" not in lead_figure(result._experiment).svg


def test_a_small_batch_weighs_less_in_the_scores_and_the_report():
    cohort = make_cohort(4, 130)
    samples = cohort["samples"][["response"]].assign(site=np.repeat(["a", "b", "c"], [60, 58, 12]))
    result = priortab.study(
        cohort["matrix"], samples, target="response", batch="site", splits={"method": "by_batch"}, **QUICK
    )
    scores, weights = result.cohorts.query("model == 'ridge'")["score"], result.summary["split_weights"]
    assert weights[2] < weights[0] / 2
    assert result.scores.loc["ridge", "auroc"] == pytest.approx(np.dot(scores, weights))
    assert "A new batch" in lead_figure(result._experiment).svg


def test_the_log_rank_test_is_stratified_by_cohort():
    parts = [make_cohort(seed, 60, shift) for seed, shift in [(5, 2), (6, -2)]]
    table = pd.concat(
        pd.DataFrame(
            {"predicted": part["matrix"]["x0"] + 9 * number, "cohort": str(number), "split": 0}
        ).assign(observed=part["samples"]["months"], event=part["samples"]["died"])
        for number, part in enumerate(parts)
    )
    table = risk_groups(table.reset_index(names="sample"))
    assert table.groupby("cohort")["higher"].mean().tolist() == [0.5, 0.5]
    surplus = variance = 0.0
    for _, rows in table.groupby("cohort"):
        target = Surv.from_arrays(rows["event"] > 0, rows["observed"])
        _, _, counts, covariance = compare_survival(target, rows["higher"], return_stats=True)
        surplus, variance = surplus + counts["statistic"].iloc[0], variance + covariance[0, 0]
    assert log_rank(table) == pytest.approx(chi2.sf(surplus**2 / variance / 2, df=1), rel=1e-6)
