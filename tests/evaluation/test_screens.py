"""Drug screens whose outcome is a class or a survival time."""

from dataclasses import replace

import numpy as np
import pytest

from cohorts import cohort_of, cross_validate, fitter_of
from planted import outcome
from priortab.evaluation.scoring import Scorer

DRUGS = ["weak", "middling", "strong"]


def screen(task):
    """Only the drug matters: profiles and batches are noise."""
    rng = np.random.default_rng(0)
    sample, drug = np.divmod(np.arange(270), 3)
    columns = {"treatment": np.array(DRUGS)[drug], "batch": np.array(["a", "b"])[sample % 2]}
    columns |= {"sample": sample.astype(str), "position": sample, "group": sample}
    cohort = cohort_of(np.zeros((270, 10)), outcome(task, 2.0 * (drug - 1), 2, rng), task, **columns)
    matrix = rng.normal(size=(90, 10)).astype(np.float32)
    return replace(cohort, treatments={name: [name] for name in DRUGS}, matrix=matrix)


@pytest.mark.parametrize(
    "variant", [{"model": "ridge"}, {"model": "ridge", "inputs": "batch"}, {"model": "xgboost"}], ids=str
)
def test_knowing_the_drug_is_not_enough_to_beat_naive_at_survival(variant):
    cohort = screen("survival")
    naive, other = (
        Scorer(cohort, cross_validate(fitter_of(cohort, **each))).metrics()["value"].mean()
        for each in ({"model": "naive"}, variant)
    )
    assert naive > 0.7
    assert other < naive + 0.03


@pytest.mark.parametrize(("task", "first"), [("classification", "strong"), ("survival", "weak")])
def test_the_likeliest_response_or_the_lowest_risk_ranks_first(task, first):
    cohort = screen(task)
    table = Scorer(cohort, cross_validate(fitter_of(cohort, "naive"))).predictions(lower_is_better=True)
    assert set(table["treatment"][table["rank"] == 1]) == {first}
