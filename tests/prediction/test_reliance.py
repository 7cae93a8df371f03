from pathlib import Path

import numpy as np
import pytest

from prediction.studies import prior_for
from priortab import load_model
from priortab.data.rows import Rows
from priortab.models.base import Pretrained
from priortab.models.predictor import Recipe
from priortab.models.reliance import reliance
from priortab.tasks import Regression, Survival

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "bundles" / "format_1"
NETWORK = {"width": 8, "epochs": 60, "patience": None, "learning_rate": 0.01}
RNG = np.random.default_rng(0)
VALUES = RNG.normal(size=(160, 20)).astype(np.float32)
SIGNAL = VALUES[:, 3] - VALUES[:, 11]


def fit(model, settings, values=VALUES, task=Regression(), **recipe):  # noqa: B008
    target = np.column_stack([np.exp(-SIGNAL), np.ones(160)]) if task.name == "survival" else SIGNAL
    rows = Rows.of_samples(values, target)
    recipe = Recipe(model, task, prior_for(model, 20), settings, **recipe)
    return recipe.fit(rows.take(np.arange(120)), rows.take(np.arange(120, 160)))


def by_knockout(predictor):
    """Each feature's share of the squared change in the scores when it alone is missing."""
    mean, std = predictor.preprocessor.mean, predictor.preprocessor.std
    values = (mean + std * np.random.default_rng(1).normal(size=(400, len(mean)))).astype(np.float32)
    target = np.zeros((400, 2)) if predictor.recipe.task.name == "survival" else np.zeros(400, int)
    whole, changes = predictor.scores(Rows.of_samples(values, target)), []
    for column in np.eye(len(mean), dtype=bool):
        change = predictor.scores(Rows.of_samples(np.where(column, mean, values), target)) - whole
        changes.append(np.square(change if change.shape[1] == 1 else np.diff(change)).mean())
    return changes / np.sum(changes)


def misplaced(predictor):
    """The share of the reliance that lies on other features than knocking them out shows."""
    return abs(reliance(predictor) - by_knockout(predictor)).sum() / 2


@pytest.mark.parametrize("model", ["joint", "plato", "stabnet"])
def test_it_follows_from_a_format_1_bundle(model):
    assert misplaced(load_model(FORMAT_1 / model).bundle.members[model].predictor) < 0.3


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("ridge", {}),
        ("lasso", {}),
        ("pca", {}),
        ("joint", {}),
        ("kernel_ridge", {}),
        ("xgboost", {"rounds": 20}),
        ("mlp", NETWORK),
    ],
)
def test_it_lies_where_a_missing_feature_changes_the_scores(model, settings):
    assert misplaced(fit(model, settings)) < 0.2


@pytest.mark.parametrize("model", ["survival_boosting", "componentwise_boosting", "survival_svm"])
def test_so_it_does_in_survival(model):
    assert misplaced(fit(model, {"rounds": 20} if "boosting" in model else {}, task=Survival())) < 0.2


def test_features_that_were_not_selected_have_none():
    assert np.flatnonzero(reliance(fit("ridge", {}, top_features=2))).tolist() == [3, 11]


@pytest.mark.parametrize(("model", "settings"), [("frozen", {}), ("fine_tuned", {"epochs": 3})])
def test_a_transferred_model_relies_on_its_own_columns(model, settings):
    source = Pretrained(fit("mlp", NETWORK), np.arange(20)[::-1].copy())
    predictor = fit(model, settings, VALUES[:, ::-1].copy(), source=source)
    assert reliance(predictor)[[8, 16]].sum() > 0.8
