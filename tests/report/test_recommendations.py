"""Nothing is recommended without a signal, and what the checks found stands in the first answer."""

import base64
import gzip
import json
from collections import ChainMap
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lxml import html

import priortab
from priortab.findings import Finding
from priortab.io.account import ProcessingLog
from priortab.report import answers, signal
from priortab.report.sections import regression
from priortab.report.sections.gene_lookup import gene_lookup

IDS = [f"s{number}" for number in range(90)]
FIRST = "Can the outcome be predicted?"


def noise(seed):
    return pd.DataFrame(np.random.default_rng(seed).normal(size=(90, 40)), IDS).add_prefix("x")


def study(matrix, columns, **keys):
    keys = {"target": "y", "models": ["ridge"], "verbose": False} | keys
    return priortab.study(matrix, pd.DataFrame(columns, IDS), **keys)


def directions(result):
    return json.loads(gzip.decompress(base64.b64decode(gene_lookup(result._experiment).packed)))["directions"]


def with_findings(result, *findings):
    account = ProcessingLog()
    for finding in findings:
        account.report(finding)
    return replace(result, tables=ChainMap({"account": account.table()}, result.tables))


@pytest.fixture(scope="module")
def real():
    matrix = noise(0)
    return study(matrix, {"y": np.where(matrix["x0"] + noise(1)["x0"] / 2 > 0, "case", "control")})


def test_a_page_of_noise_recommends_nothing(tmp_path):
    result = study(noise(2), {"y": ["case", "control"] * 45}, models=["ridge", "lasso"])
    text = html.parse(result.report(tmp_path / "report.html")).getroot().find(".//main").text_content()
    for advice in (
        "Use ridge",
        "(higher)",
        "(lower)",
        "Saved cut-off",
        "result.predict",
        "The signature has",
    ):
        assert advice not in text + repr(result)
    assert 'The positive class is "case"' in text
    assert set(directions(result)) == {"?"}


def test_only_discoveries_have_a_direction_in_the_lookup(real):
    assert [way != "?" for way in directions(real)] == (real.genes["fdr"] <= 0.05).tolist()
    assert directions(real)[0] == "h"


def test_a_leak_changes_the_first_answer_and_withdraws_the_advice(real):
    assert real.answers.loc[FIRST, "answer"] == "Yes"
    result = with_findings(
        real, Finding("preselected_features", "no feature is unrelated to y", "give all genes")
    )
    assert result.answers.loc[FIRST, "answer"] == "In doubt: the features seem chosen by the outcome"
    assert result.answers.loc[FIRST, "explanation"].startswith(
        "The score may mislead, as the features seem chosen by the outcome. No feature is unrelated to y; give all"
    )
    assert "but the features seem chosen by the outcome" in signal.headline(result._experiment)
    assert result.answers["answer"].iloc[1:].tolist() == ["Unclear"]


def test_another_explanation_is_named_and_a_lesser_finding_is_only_listed(real):
    explained = Finding("other_explanation", "the signal is gone within its levels", names=["preservation"])
    first, amiss, *others = answers.answers(
        with_findings(real, explained, Finding("unusual_samples", "s3 is odd"))._experiment
    )
    assert (first.short, first.tone) == ("Yes, but preservation may explain it", "warning")
    assert (amiss.text, "s3" in first.text) == ("s3 is odd.", False)
    assert all("preservation" in answer.text for answer in others)


def test_genes_get_no_credit_for_what_a_covariate_gives():
    age = noise(3)["x0"]
    result = study(noise(4), {"y": age + noise(5)["x0"] / 3, "age": age}, covariates=["age"])
    assert result.answers.loc[FIRST, "answer"] == "Yes, from the covariates"
    assert not result.answers.index.str.contains("panel").any()
    assert "did not clearly improve on them" in signal.headline(result._experiment)


def test_a_model_that_fails_on_unseen_batches_is_not_cleared():
    matrix, site = noise(6), np.arange(90) % 3
    level = 3 * matrix["x0"] + noise(7)["x0"]
    matrix["x0"] += 4 * (site == 0) - 4 * (site == 1)
    matrix.iloc[:, 1:] += np.outer(site == 2, np.full(39, 30))
    matrix["x0"] += 30 * (site == 2)
    columns = {"y": level, "site": np.array(["north", "south", "west"])[site]}
    result = study(matrix, columns, batch="site", splits={"method": "by_batch"}, scale="as_is")
    assert result.scores.loc["ridge", "rmse"] > 1.1 * result.scores.loc["naive", "rmse"]
    assert result.answers.loc[FIRST, "answer"] == "No, worse than naive"
    assert (
        result.answers.loc["Does batch alone predict the outcome?", "answer"]
        == "The model fails on new batches"
    )


def test_the_axis_of_a_logged_target_says_so():
    matrix = noise(8)
    result = study(matrix, {"y": 10 ** (matrix["x0"] + noise(9)["x0"])}, transform="log10", signature="none")
    figure = regression.predicted_against_observed(result._experiment)
    assert "Observed log10(y)" in figure.svg
