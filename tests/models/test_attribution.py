"""Every registered model's contributions add up to what its features do to the score."""

from dataclasses import replace

import numpy as np
import pytest

from models.test_contract import LAYOUTS, fit
from planted import MODULE
from priortab.models.attribution import contributions
from priortab.models.registry import MODELS

TREES = ("xgboost", "survival_boosting")
CASES = [(model, task, list(LAYOUTS[task])[-1]) for model in MODELS for task in MODELS[model].tasks[:1]]
CASES += [
    (model, "classification", layout)
    for model in ("joint", "xgboost")
    for layout in LAYOUTS["classification"]
]


@pytest.mark.parametrize("case", CASES, ids="-".join)
def test_contributions_add_up_to_the_change_from_the_average_profile(case):
    model, fitted = case[0], fit(*case)
    rows, predictor = fitted.cohort.test, fitted.predictor
    direction = np.random.default_rng(0).normal(size=fitted.scores.shape[1]) + np.zeros_like(fitted.scores)
    moved = contributions(predictor, rows, direction)
    if model in TREES:  # they start from their mean score, which is near the average profile's but not at it
        rest = (
            fitted.scores - predictor.preprocessor.restore(predictor.preprocessor.offsets[rows.treatment])
        ) * direction
        assert np.corrcoef(moved.sum(axis=1), rest.sum(axis=1))[0, 1] > 0.9
        assert np.polyfit(moved.sum(axis=1), rest.sum(axis=1), 1)[0] == pytest.approx(1, abs=0.1)
    else:
        average = replace(rows, matrix=np.tile(predictor.preprocessor.mean, (rows.matrix.shape[0], 1)))
        change = ((fitted.scores - predictor.scores(average)) * direction).sum(axis=1)
        error = np.sqrt(np.mean((moved.sum(axis=1) - change) ** 2))
        assert error <= 1e-3 * change.std()
    assert model == "naive" or np.abs(moved).mean(axis=0).argmax() < MODULE
