"""The schedule for small cohorts of many features: no validation rows, and scores that can be believed."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import RidgeCV
from sklearn.metrics import roc_auc_score

from planted import module_prior, planted
from priortab.data.rows import Rows
from priortab.models.base import Pretrained
from priortab.models.networks.calibration import fit_calibration
from priortab.models.networks.layers import FeatureScale
from priortab.models.predictor import Predictor, Recipe
from priortab.tasks import Classification, Regression

FEATURES, TRAIN = 1000, 80
CLASSES = Classification(("no", "yes"))
networks = pytest.mark.parametrize("model", ["plato", "stabnet"])


def cohort(strength, seed=0):
    """A tenth of the genes follow the outcome. Returns a prior, training rows, and many test rows."""
    rng = np.random.default_rng(seed)
    matrix, target = rng.normal(size=(480, FEATURES)).astype(np.float32), np.arange(480) % 2
    matrix[:, :100] += strength * target[:, None]
    train, test = map(Rows.of_samples(matrix, target).take, np.split(np.arange(480), [TRAIN]))
    return module_prior(np.arange(FEATURES) // 10, 0, rng), train, test


def log_loss(predictor, rows):
    return CLASSES.loss(predictor.scores(rows), rows.target)[0]


@networks
def test_only_a_small_wide_cohort_with_no_patience_named_does_without_validation(model):
    prior, train, _ = cohort(0)
    recipe, narrow = Recipe(model, CLASSES, prior), planted("classification")
    assert not recipe.needs_validation(train)
    assert recipe.with_settings({"patience": 5}).needs_validation(train)
    assert replace(recipe, top_features=50).needs_validation(train)
    assert recipe.needs_validation(replace(train, sample=train.sample // 2))  # a screen
    assert recipe.needs_validation(Rows.of_samples(train.matrix, np.arange(480) % 2))
    assert narrow.recipe(model).needs_validation(narrow.train)


@networks
def test_it_is_sure_of_a_strong_signal_and_not_of_noise(model):
    prior, train, test = cohort(1.0)
    assert log_loss(Recipe(model, CLASSES, prior).fit(train, None), test) < 0.15
    losses = [
        [
            log_loss(Recipe(model, CLASSES, prior, given).fit(train, None), test)
            for given in ({}, {"calibration": False, "epochs": 25})
        ]
        for prior, train, test in (cohort(0.0, seed) for seed in range(3))
    ]
    calibrated, raw = np.mean(losses, axis=0)
    assert calibrated < np.log(2) + 0.03 < raw


@networks
def test_classes_that_differ_in_directions_of_little_variance_are_told_apart_as_by_a_ridge(model):
    rng, target = np.random.default_rng(0), np.arange(480) % 4
    nuisance = rng.normal(size=(480, 12)) @ rng.normal(size=(12, FEATURES))
    matrix = nuisance + rng.normal(size=(480, FEATURES)) + 0.35 * rng.normal(size=(4, FEATURES))[target]
    rows = Rows.of_samples(matrix.astype(np.float32), target)
    train, test = map(rows.take, np.split(np.arange(480), [TRAIN]))
    recipe = Recipe(model, Classification(tuple("abcd")), module_prior(np.arange(FEATURES), 0, rng))

    def auroc(scores):
        return roc_auc_score(test.target, softmax(scores, axis=1), multi_class="ovr")

    ridge = RidgeCV(np.logspace(0, 5, 11)).fit(matrix[:TRAIN], np.eye(4)[train.target])
    solved, descended = (
        auroc(recipe.with_settings(settings).fit(train, None).scores(test))
        for settings in ({}, {"least_squares": 0})
    )
    assert solved > auroc(ridge.predict(matrix[TRAIN:])) - 0.03
    assert descended < 0.8


@networks
def test_the_fit_is_repeated_by_its_best_params_and_by_its_saved_copy(model, tmp_path):
    prior, train, test = cohort(0.5)
    fitted = Recipe(model, CLASSES, prior).fit(train, None)
    fitted.save(tmp_path)
    for again in fitted.best_recipe().fit(train, None), Predictor.load(tmp_path):
        np.testing.assert_allclose(again.scores(test), fitted.scores(test), atol=1e-5)


def test_copies_of_a_patient_do_not_flatter_the_held_out_scores():
    prior, train, _ = cohort(0.0)
    twice = Rows.of_samples(np.tile(train.matrix[:40], (2, 1)), np.tile(train.target[:40], 2))
    leaky, grouped = (
        Recipe("stabnet", CLASSES, prior).fit(rows, None).held_out_scores()
        for rows in (twice, replace(twice, group=np.arange(80) % 40))
    )
    assert CLASSES.loss(leaky, twice.target)[0] < np.log(2) - 0.08 < CLASSES.loss(grouped, twice.target)[0]


@networks
def test_useless_genes_do_not_drown_a_covariate(model):
    prior, train, test = cohort(0.0)
    rng = np.random.default_rng(1)
    train, test = (
        replace(rows, covariates=pd.DataFrame({"age": age}), target=age + 0.5 * rng.normal(size=len(rows)))
        for rows in (train, test)
        for age in [rng.normal(size=len(rows))]
    )
    errors = Recipe(model, Regression(), prior).fit(train, None).scores(test)[:, 0] - test.target
    assert np.mean(errors**2) < 0.3  # the noise's variance is 0.25


@pytest.mark.parametrize("frozen_trunk", [False, True])
def test_fine_tuning_starts_from_the_sources_scaled_features(frozen_trunk):
    prior, train, test = cohort(1.0)
    train.matrix[:, ::2] *= 3
    source = Recipe("stabnet", CLASSES, prior).fit(test.take(np.arange(100)), None)
    settings, start = {"frozen_trunk": frozen_trunk}, Pretrained(source, np.arange(FEATURES))
    tuned = Recipe("fine_tuned", CLASSES, prior, settings, source=start).fit(train.take(np.arange(30)), None)
    assert log_loss(tuned, test.take(np.arange(100, 400))) < 0.2
    ours, theirs = tuned.model.net, source.model.net
    assert (ours.encoder[0].scale.scale == theirs.input_scale.scale).all()
    assert (ours.encoder[1].attention.weight == theirs.encoder.attention.weight).all() == frozen_trunk


def test_calibration_recovers_a_known_scale_and_shift():
    rng = np.random.default_rng(0)
    score = rng.normal(size=20_000)
    target = (rng.random(len(score)) < expit(3 * score - 1)).astype(int)
    scores = np.column_stack([-score, score]) / 2
    scale, low, high = fit_calibration(scores, np.zeros_like(scores), target, CLASSES)
    assert (scale, high - low) == pytest.approx((3, -1), abs=0.1)


def test_variance_weights_are_bounded_and_relative_to_each_modality():
    layer = FeatureScale(7)
    layer.fit(np.array([1, 2, 1000, 0, 50, 50, 50.0]), np.array([0, 0, 0, 0, 1, 1, 1]))
    expected = np.array([0.5, 1, 3]) / np.sqrt((0.25 + 1 + 9) / 3)
    np.testing.assert_allclose(layer.scale, [*expected, 1, 1, 1, 1], rtol=1e-6)


def test_a_slow_learner_trains_longer_unless_its_epochs_are_named():
    prior, train, _ = cohort(1.0)
    recipe = Recipe("plato", CLASSES, prior, {"calibration": False})
    given = {}, {"learning_rate": 5e-4}, {"learning_rate": 1e-6}, {"learning_rate": 1e-6, "epochs": 3}
    usual, slow, stuck, named = (recipe.with_settings(each).fit(train, None).model.epochs for each in given)
    assert usual < slow < stuck == 4 * usual and named == 3
