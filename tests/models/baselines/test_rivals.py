"""What is particular to the neural, tree and scikit-survival baselines."""

from dataclasses import replace

import numpy as np
import pytest
import torch
from pydantic import ValidationError
from sklearn.linear_model import LinearRegression, LogisticRegression
from sksurv.ensemble import ComponentwiseGradientBoostingSurvivalAnalysis
from sksurv.svm import FastSurvivalSVM
from sksurv.util import Surv

from planted import MODULE, planted
from priortab.errors import InputError
from priortab.models.base import TooLarge
from priortab.models.baselines.adapter import Adapter
from priortab.models.baselines.node import entmax
from priortab.models.baselines.tabtransformer import TabTransformerSettings
from priortab.models.predictor import Predictor
from priortab.models.registry import MODELS
from priortab.priors.prior import Prior

BASELINES = [name for name, entry in MODELS.items() if entry.path.startswith("baselines") and name != "naive"]


def brief(cohort, model, **settings):
    has_epochs = "epochs" in MODELS[model].load().Settings.model_fields
    return cohort.recipe(model, **({"epochs": 2} if has_epochs else {}) | settings)


def tables(predictor, cohort):
    parts = map(predictor.preprocessor.transform, (cohort.train, cohort.test))
    return [part.profiles[part.sample].astype(np.float64) for part in parts]


@pytest.mark.parametrize("model", BASELINES)
def test_a_fit_past_the_memory_limit_is_refused(model):
    cohort = planted(MODELS[model].tasks[0])
    with pytest.raises(TooLarge, match="raise max_memory_gb"):
        replace(cohort.recipe(model), memory_gb=1e-6).fit(cohort.train, cohort.validation)


@pytest.mark.parametrize("model", BASELINES)
def test_one_training_sample_with_many_treatments_gives_finite_scores(model):
    cohort = planted(MODELS[model].tasks[0], samples=10, treatments=12)
    train = cohort.train.take(np.flatnonzero(cohort.train.sample == 0))
    assert np.isfinite(brief(cohort, model).fit(train, cohort.validation).scores(cohort.test)).all()


@pytest.mark.parametrize("model", [name for name in BASELINES if "survival" in MODELS[name].tasks])
def test_validation_rows_without_an_event_give_finite_scores(model):
    cohort = planted("survival", samples=60)
    censored = replace(cohort.validation, target=cohort.validation.target * [1, 0])
    assert np.isfinite(brief(cohort, model).fit(cohort.train, censored).scores(cohort.test)).all()


@pytest.mark.filterwarnings("ignore:Initializing zero-element tensors")
@pytest.mark.parametrize("model", BASELINES)
def test_covariates_can_be_fitted_without_any_feature(model):
    cohort = planted(MODELS[model].tasks[0], samples=60, covariates=True)
    train, test = (replace(rows, matrix=rows.matrix[:, :0]) for rows in (cohort.train, cohort.test))
    scores = replace(brief(cohort, model), prior=Prior.empty(0)).fit(train, test).scores(test)
    assert scores.std() > 0


@pytest.mark.parametrize("spread", [0.01, 1, 30])
def test_entmax_and_its_gradient_match_the_library(spread):
    from pytorch_tabular.models.common.layers.activations import entmax15

    generator = torch.Generator().manual_seed(0)
    logits, direction = torch.randn(2, 3000, 4, 3, generator=generator, dtype=torch.float64)
    logits = (spread * logits).requires_grad_()
    ours, theirs = entmax(logits, dim=0), entmax15(logits, dim=0)
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=0)
    gradients = [torch.autograd.grad(shares, logits, direction)[0] for shares in (ours, theirs)]
    torch.testing.assert_close(*gradients, atol=1e-3, rtol=0)


def test_stochastic_gates_close_on_noise_and_keep_some_signal():
    cohort = planted("regression")
    recipe = cohort.recipe("stg", penalty=1.0, learning_rate=0.01, epochs=30, patience=None)
    gates = recipe.fit(cohort.train, None).model.net.encoder.mu
    assert gates[:MODULE].max() > 0.5
    assert (gates[MODULE:] <= 0).all()


def test_tabnet_sparsity_reaches_the_loss():
    cohort = planted("regression", samples=60)
    loose, strict = (brief(cohort, "tabnet", sparsity=weight).fit(cohort.train, None) for weight in (0, 1))
    assert not np.allclose(loose.scores(cohort.test), strict.scores(cohort.test))


@pytest.mark.parametrize("embedding", ["principal", "random", "histogram"])
@pytest.mark.parametrize("task", ["regression", "classification"])
def test_diet_embeds_features_from_training_rows_only(task, embedding):
    cohort = planted(task)
    matrix = cohort.train.matrix.copy()
    matrix[np.r_[cohort.validation.sample, cohort.test.sample]] *= -3
    recipe = brief(cohort, "diet", embedding=embedding)
    first, second = (
        recipe.fit(replace(cohort.train, matrix=each), replace(cohort.validation, matrix=each))
        for each in (cohort.train.matrix, matrix)
    )
    assert first.model.net.encoder.embedding.std() > 0
    assert torch.equal(first.model.net.encoder.embedding, second.model.net.encoder.embedding)


def test_heads_that_do_not_divide_a_token_are_refused():
    with pytest.raises(ValidationError, match="make dimensions a multiple of heads"):
        TabTransformerSettings(dimensions=16, heads=3)


def test_xgboost_finds_a_covariate_among_many_features():
    cohort = planted("regression", features=3000, covariates=True)
    train = replace(cohort.train, target=cohort.train.covariates["age"].to_numpy())
    scores = cohort.recipe("xgboost", max_columns=30, rounds=30).fit(train, None).scores(cohort.test)
    assert np.corrcoef(scores[:, 0], cohort.test.covariates["age"])[0, 1] > 0.9


@pytest.mark.parametrize("task", ["regression", "classification"])
def test_the_adapter_predicts_as_its_estimator_does(task):
    kind = LinearRegression if task == "regression" else LogisticRegression

    class Plain(Adapter):
        def candidates(self, train):
            yield {}, kind()

    cohort = planted(task, classes=3)
    naive = cohort.recipe("naive").fit(cohort.train, None)
    model, (train, test) = Plain(naive.model.settings, naive.model.context), tables(naive, cohort)
    model.fit(naive.preprocessor.transform(cohort.train), None)
    expected = kind().fit(train, cohort.train.target)
    expected = expected.predict(test)[:, None] if task == "regression" else expected.predict_proba(test)
    predictions = cohort.task.predictions(replace(naive, model=model).scores(cohort.test))
    np.testing.assert_allclose(predictions, expected, atol=1e-3)


def test_componentwise_boosting_predicts_as_the_library_does():
    cohort = planted("survival")
    fitted = cohort.recipe("componentwise_boosting", rounds=20, learning_rate=0.2).fit(cohort.train, None)
    (train, test), (time, event) = tables(fitted, cohort), cohort.train.target.T
    expected = ComponentwiseGradientBoostingSurvivalAnalysis(n_estimators=20, learning_rate=0.2)
    expected.fit(train, Surv.from_arrays(event > 0, time))
    np.testing.assert_allclose(fitted.scores(cohort.test)[:, 0], expected.predict(test), atol=1e-5)


def test_the_svm_on_principal_axes_equals_the_svm_on_all_features():
    cohort = planted("survival", samples=80, features=120)
    fitted = cohort.recipe("survival_svm", penalty=0.1).fit(cohort.train, None)
    (train, test), (time, event) = tables(fitted, cohort), cohort.train.target.T
    expected = FastSurvivalSVM(2 / (0.1 * len(time) * event.sum() * 120), random_state=0)
    expected.fit(train, Surv.from_arrays(event > 0, time + 1))
    np.testing.assert_allclose(fitted.scores(cohort.test)[:, 0], expected.predict(test), atol=1e-3)


def test_screening_keeps_the_planted_features():
    cohort = planted("survival", features=300)
    fitted = cohort.recipe("componentwise_boosting", screened=MODULE, rounds=10).fit(cohort.train, None)
    np.testing.assert_array_equal(fitted.model.basis.nonzero()[0], np.arange(MODULE))


def test_a_saved_tree_that_points_outside_itself_is_refused(tmp_path):
    cohort = planted("survival")
    fitted = cohort.recipe("survival_boosting", rounds=2).fit(cohort.train, None)
    fitted.model.estimator.estimators_[1, 0].tree_.children_left[0] = 10_000
    fitted.save(tmp_path)
    with pytest.raises(InputError, match="holds a damaged tree; fit the model again"):
        Predictor.load(tmp_path)
