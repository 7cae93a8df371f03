"""The joint model: what it falls back to, and when it leans on its priors."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import linear_model

from cohorts import cohort_of, fitter_of
from planted import module_prior, planted
from priortab.data.rows import Rows
from priortab.data.splits import Split
from priortab.models.joint import kernel, views
from priortab.models.joint.sharing import SHARED, sharing_ridges
from priortab.models.predictor import Recipe
from priortab.priors.prior import Prior
from priortab.tasks import Classification, Regression, Survival

PLAIN = {"attention": 0, "graph_share": 0, "set_share": 0, "variance": 0, "calibrate": False}
MODULES = np.arange(600) // 30


def standardised(cohort):
    matrix = cohort.train.matrix.astype(np.float64)
    seen = matrix[np.unique(cohort.train.sample)]
    scores = ((matrix - seen.mean(axis=0)) / seen.std(axis=0)).clip(-5, 5)
    return scores[cohort.train.sample], scores[cohort.test.sample]


def test_without_priors_or_attention_it_is_ridge():
    cohort = planted("regression", samples=100, features=120)
    train, test = standardised(cohort)
    expected = linear_model.Ridge(0.01 * train.size).fit(train, cohort.train.target).predict(test)
    scores = cohort.recipe("joint", penalty=0.01, **PLAIN).fit(cohort.train, None).scores(cohort.test)
    np.testing.assert_allclose(scores[:, 0], expected, atol=5e-3)


def fits(effects, seed):
    """Held-out Pearson and the priors' share, with the real prior and a shuffled one; and ridge's Pearson."""
    rng = np.random.default_rng(seed)
    matrix, prior = rng.normal(size=(400, 600)).astype(np.float32), module_prior(MODULES, 0, rng)
    rows, found = Rows.of_samples(matrix, matrix @ effects(rng)), []
    train, validation, test = map(rows.take, np.split(np.arange(400), [150, 190]))
    for model, given in ("joint", prior), ("joint", prior.shuffled(rng)), ("ridge", prior):
        fitted = Recipe(model, Regression(), given).fit(train, validation)
        chosen = fitted.model.learned()
        found.append(
            (
                np.corrcoef(fitted.scores(test)[:, 0], test.target)[0, 1],
                chosen.get("graph", 0) + chosen.get("sets", 0),
            )
        )
    return found


def test_it_leans_on_a_prior_that_holds_the_signal_and_falls_back_from_one_that_does_not():
    real, shuffled, ridge = np.mean(
        [fits(lambda rng: rng.normal(size=20)[MODULES], s) for s in range(3)], axis=0
    )
    assert real[0] > ridge[0] + 0.3
    assert real[1] > 0.45 and shuffled[1] < 0.2  # before any data, a sixth is expected
    assert shuffled[0] == pytest.approx(ridge[0], abs=0.08)


def test_attention_pools_the_evidence_of_a_set_whose_genes_act_in_opposite_directions():
    def effects(rng):
        return (MODULES == 0) * np.resize([1, -1], 600)

    real, shuffled, _ = np.mean([fits(effects, seed) for seed in range(3)], axis=0)
    assert real[0] > shuffled[0] + 0.1


def test_each_treatment_gets_weights_of_its_own():
    cohort = planted("regression", treatments=2)
    train, validation, test = (
        replace(rows, target=rows.matrix[rows.sample, 0] * (2.0 * rows.treatment - 1))
        for rows in (cohort.train, cohort.validation, cohort.test)
    )
    scores = cohort.recipe("joint").fit(train, validation).scores(test)
    assert np.corrcoef(scores[:, 0], test.target)[0, 1] > 0.95


def test_attention_finds_a_gene_with_opposite_effects_on_two_treatments():
    cohort = planted("regression", features=600, treatments=2)
    rows = cohort.train
    train = replace(rows, target=(rows.matrix[rows.sample, 0] - 1) * (2.0 * rows.treatment - 1))
    fitted = cohort.recipe("joint", penalty=0.01).fit(train, None)
    assert fitted.importance(train)["feature"].argmax() == 0


def test_walks_over_features_join_a_graph_of_genes():
    rng = np.random.default_rng(0)
    matrix, prior = rng.normal(size=(120, 24)), module_prior(np.arange(12) // 6, 0, rng)
    cohort = cohort_of(matrix, matrix[:, 13])
    features = cohort.features.assign(
        gene=list("ABCDEFGHIJKL") * 2, modality=np.repeat(["rna", "protein"], 12)
    )
    known = {
        "embedding": prior.embedding,
        "neighbours": prior.neighbours,
        "walks:0": sparse.eye_array(24).tocsr(),
    }
    split = Split(0, *np.split(np.arange(120), [60, 80]))
    (fit,) = fitter_of(replace(cohort, features=features), "joint", known, "real").fit_split(
        split, ranked=True
    )
    assert fit.arrays["feature"].argmax() == fit.arrays["unit"].argmax() == 13


def test_a_constant_outcome_is_predicted_as_it_is():
    cohort = planted("regression")
    train = replace(cohort.train, target=np.full(len(cohort.train), 3.0))
    np.testing.assert_allclose(cohort.recipe("joint").fit(train, train).scores(cohort.test), 3.0)


@pytest.mark.parametrize(
    "dropped",
    [("embedding", "neighbours"), ("membership",), ("embedding", "neighbours", "membership")],
    ids=str,
)
def test_it_needs_neither_graph_nor_sets(dropped):
    cohort = planted("regression")
    prior = replace(cohort.prior, **dict.fromkeys(dropped))
    fitted = Recipe("joint", cohort.task, prior).fit(cohort.train, None)
    assert np.corrcoef(fitted.scores(cohort.test)[:, 0], cohort.test.target)[0, 1] > 0.9
    assert ("unit" in fitted.importance(cohort.train)) == ("membership" not in dropped)


def test_given_shares_are_kept():
    cohort = planted("regression")
    shares = cohort.recipe("joint", graph_share=0.4, set_share=0).fit(cohort.train, None).model.learned()
    assert shares["graph"] == 0.4 and "sets" not in shares
    assert sum(shares.values()) == pytest.approx(1)


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_signed_coefficients_give_the_scores(model):
    cohort = planted("regression", treatments=3)
    fitted, rows = cohort.recipe(model).fit(cohort.train, None), cohort.test
    linear = np.einsum("rf,fr->r", standardised(cohort)[1], fitted.coefficients()[:, rows.treatment, 0])
    rest = pd.Series(fitted.scores(rows)[:, 0] - linear)
    assert rest.groupby(rows.treatment).std().max() < 1e-3 < linear.std()


def learned(model, task, matrix, target, count, **covariates):
    """The scores of the rows after the first `count`, which it was fitted on."""
    rows = Rows.of_samples(matrix.astype(np.float32), target)
    rows = replace(rows, covariates=rows.covariates.assign(**covariates))
    fitted = Recipe(model, task, Prior.empty(matrix.shape[1])).fit(rows.take(np.arange(count)), None)
    return fitted.scores(rows.take(np.arange(count, len(rows))))


def test_it_finds_a_marker_for_each_class_among_thousands_of_genes():
    rng, target = np.random.default_rng(0), np.arange(400) % 4
    matrix = rng.normal(size=(400, 2000))
    matrix[:, :4] += np.eye(4)[target] * [8, 3, 3, 3]
    joint, ridge = (
        learned(model, Classification(tuple("abcd")), matrix, target, 100) for model in ("joint", "ridge")
    )
    assert (
        np.mean(joint.argmax(axis=1) == target[100:])
        > 0.9
        > 0.6
        > np.mean(ridge.argmax(axis=1) == target[100:])
    )


def test_a_class_between_two_others_is_predicted():
    rng, target = np.random.default_rng(0), np.arange(600) % 3
    matrix = target[:, None] + rng.normal(size=(600, 30))
    calls = learned("joint", Classification(tuple("abc")), matrix, target, 300).argmax(axis=1)
    assert np.mean(calls[target[300:] == 1] == 1) > 0.9


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_probabilities_are_calibrated(model):
    slopes = []
    for rng in map(np.random.default_rng, range(7)):
        activity = rng.normal(size=700)
        matrix = rng.normal(size=(700, 300)) + np.outer(activity, np.arange(300) < 30)
        target = (rng.logistic(size=700) < 2 * activity - 1).astype(int)
        odds = np.diff(learned(model, Classification(("a", "b")), matrix, target, 100))
        slopes.append(linear_model.LogisticRegression(C=1e6).fit(odds, target[100:]).coef_.item())
    assert 0.8 < np.median(slopes) < 1.25


@pytest.mark.parametrize("model", ["joint", "ridge"])
def test_useless_genes_cost_the_covariates_next_to_nothing(model):
    ratios = []
    for rng in map(np.random.default_rng, range(10)):
        known, matrix = {name: rng.normal(size=300) for name in "abcde"}, rng.normal(size=(300, 3000))
        target = known["a"] + rng.normal(size=300)
        both = learned(model, Regression(), matrix, target, 80, **known)[:, 0]
        alone = learned("ridge", Regression(), matrix[:, :0], target, 80, **known)[:, 0]
        ratios.append(np.mean((both - target[80:]) ** 2) / np.mean((alone - target[80:]) ** 2))
    assert np.mean(ratios) < 1.04


@pytest.mark.parametrize("model", ["joint", "ridge", "lasso", "pca"])
@pytest.mark.parametrize("count", [1, 2, 3])
def test_a_handful_of_samples_gives_finite_scores(model, count):
    matrix, numbers = np.random.default_rng(0).normal(size=(8, 5)), np.arange(8)
    outcomes = [(Regression(), numbers * 1.0), (Classification(("a", "b")), numbers % 2)]
    for task, target in [*outcomes, (Survival(), np.column_stack([numbers, numbers >= 0]) * 1.0)]:
        assert np.isfinite(learned(model, task, matrix, target, count)).all()


def test_many_samples_and_features_are_reduced_without_losing_the_signal(monkeypatch):
    monkeypatch.setattr(views, "MAX_RANK", 30)
    cohort = planted("regression", features=120)
    scores = cohort.recipe("joint", attention=0).fit(cohort.train, None).scores(cohort.test)
    assert np.corrcoef(scores[:, 0], cohort.test.target)[0, 1] > 0.85


@pytest.mark.parametrize("top_features", [None, 200])
def test_fits_that_share_ridges_score_exactly_as_they_do_alone(top_features):
    rng = np.random.default_rng(0)
    matrix, prior = rng.normal(size=(60, 600)).astype(np.float32), module_prior(MODULES, 0, rng)
    rows = Rows.of_samples(matrix, matrix[:, :30].sum(axis=1))
    recipe = Recipe("joint", Regression(), prior, top_features=top_features)
    controls = [(replace(recipe, prior=other), rows) for other in (prior.shuffled(rng), Prior.empty(600))]
    unlike = [
        (recipe.with_settings({"variance": 0}), rows),
        (recipe, rows.with_shuffled_profiles(rng)),
        (recipe, replace(rows, target=-rows.target)),
    ]

    def scores():
        return [each.fit(train, None).scores(rows) for each, train in [(recipe, rows), *controls, *unlike]]

    alone = scores()
    with sharing_ridges():
        np.testing.assert_array_equal(scores(), alone)
        assert len(SHARED.get().fitted) == 1 + len(unlike)


@pytest.mark.parametrize("columns", [160, 500])
@pytest.mark.parametrize("has_repeats", [False, True])
def test_the_tridiagonal_form_gives_the_weights_that_eigenvectors_do(monkeypatch, columns, has_repeats):
    rng = np.random.default_rng(0)
    values = rng.standard_normal((220, columns), np.float32)
    if has_repeats:
        values[1], values[:, 1] = values[0], values[:, 0]
    response, samples = values[:200, :2] + rng.normal(size=(200, 2)), np.arange(200)
    weights = kernel.Kernel(values).weights(samples, response, None)
    monkeypatch.setattr(kernel, "MIN_TRIDIAGONAL", np.inf)
    np.testing.assert_allclose(weights, kernel.Kernel(values).weights(samples, response, None), atol=1e-6)


@pytest.mark.parametrize("noise", [0.3, 3.0])
def test_a_large_cohort_gets_an_exact_ridge_at_about_the_true_noise_ratio(monkeypatch, noise):
    from sklearn.linear_model import Ridge

    monkeypatch.setattr(kernel, "MAX_AVERAGED", 100)
    rng = np.random.default_rng(0)
    values = rng.standard_normal((900, 1000), np.float32) / np.arange(1, 1001, dtype=np.float32) ** 0.5
    values /= np.sqrt(values.var(axis=0).sum())
    response = values @ rng.normal(size=(1000, 1)) + noise**0.5 * rng.normal(size=(900, 1))
    problem = np.arange(900), response
    penalty = kernel.Kernel(values).likeliest_penalty(*problem, np.full((900, 1), 900**-0.5))
    assert noise / 2 < penalty < noise * 2
    expected = Ridge(penalty).fit(values, response[:, 0]).coef_
    weights = kernel.Kernel(values).weights(*problem, penalty)[:, 0]
    np.testing.assert_allclose(weights, expected, atol=1e-3 * np.abs(expected).max())
