"""PLATO's fast path against the paper's equations on torch-geometric."""

from copy import deepcopy

import numpy as np
import pytest
import torch
from scipy import sparse
from torch import nn

from planted import module_prior, planted
from priortab.data.rows import Rows
from priortab.models.networks.training import batches
from priortab.models.plato import attention as attention_module
from priortab.models.plato.direct import DirectFirstLayer
from priortab.models.plato.fast import FirstLayer
from priortab.models.plato.fourier import FourierFeatures
from priortab.models.predictor import Recipe
from priortab.priors.prior import Prior
from priortab.tasks import Regression

FEATURES, DIMENSIONS = 60, 7


def layer(kind, depth, rounds, seed):
    """In double precision. The first five features have no neighbour."""
    rng = np.random.default_rng(seed)
    joined = np.triu(rng.random((FEATURES, FEATURES)) < 0.4, 1)
    joined[:5] = False
    neighbours = sparse.csr_array((joined | joined.T).astype(np.uint8))
    prior = Prior(np.arange(FEATURES), np.zeros(FEATURES, int), neighbours=neighbours)
    torch.manual_seed(seed)
    predictor = nn.Sequential(nn.Linear(DIMENSIONS, 5))
    for _ in range(depth - 1):
        predictor.extend([nn.Tanh(), nn.Linear(5, 5)])
    built = kind(
        rng.normal(size=(FEATURES, DIMENSIONS)), prior.feature_neighbours(), predictor, 6, rounds, 0.4
    )
    for parameter in built.double().parameters():  # biases too
        nn.init.normal_(parameter)
    return built


def outputs_and_gradients(module, x, weights):
    x = x.clone().requires_grad_()
    out = module(x)
    wanted = [x, *module.parameters()]
    return out, torch.autograd.grad((out * weights).sum(), wanted, materialize_grads=True)


@pytest.mark.parametrize("samples", [11, 35])  # part of one block of lanes, and several
@pytest.mark.parametrize("rounds", [0, 1, 3])
@pytest.mark.parametrize("depth", [1, 2, 3])
def test_fast_layer_equals_the_equations_in_outputs_and_gradients(depth, rounds, samples):
    fast, direct = (layer(kind, depth, rounds, samples) for kind in (FirstLayer, DirectFirstLayer))
    x, weights = torch.randn(samples, FEATURES).double(), torch.randn(samples, 5).double()
    torch.testing.assert_close(
        outputs_and_gradients(fast, x, weights), outputs_and_gradients(direct, x, weights)
    )


@pytest.mark.parametrize(("weight", "outlier"), [(1, 1), (10, 1), (1, 100), (10, 10)])
@pytest.mark.parametrize("depth", [1, 2])
def test_both_precisions_hold_with_large_weights_and_outlying_values(depth, weight, outlier):
    fast, direct = (layer(kind, depth, 2, 0) for kind in (FirstLayer, DirectFirstLayer))
    for parameter in (*fast.attention.parameters(), *direct.attention.parameters()):
        parameter.data *= weight
    x, weights = torch.randn(12, FEATURES), torch.randn(12, 5)
    x[:, ::7] *= outlier
    exact, exact_gradients = outputs_and_gradients(direct, x.double(), weights.double())
    torch.testing.assert_close(
        outputs_and_gradients(fast, x.double(), weights.double()), (exact, exact_gradients)
    )
    out, gradients = outputs_and_gradients(fast.float(), x, weights)
    assert (out - exact).norm() < 1e-4 * exact.norm()
    for part in slice(1), slice(1, -3), slice(-3, None):  # of x, of P, and of the attention network
        found, expected = (
            torch.cat([g.ravel() for g in each[part]]) for each in (gradients, exact_gradients)
        )
        assert (found - expected).norm() < 1e-2 * expected.norm()


def test_threads_do_not_change_the_result(monkeypatch):
    fast, x, weights = layer(FirstLayer, 1, 2, 0), torch.randn(43, FEATURES).double(), torch.randn(43, 5)
    alone = outputs_and_gradients(fast, x, weights)
    monkeypatch.setattr(torch, "get_num_threads", lambda: 3)
    torch.testing.assert_close(outputs_and_gradients(fast, x, weights), alone, rtol=0, atol=0)


@pytest.mark.parametrize("depth", [1, 2])
def test_whole_network_equals_the_direct_one_with_combinations_and_covariates(depth):
    cohort = planted("regression", samples=30, treatments=4, covariates=True)
    settings = {"predictor_layers": depth, "beta": 0.5, "epochs": 3, "learning_rate": 0.05, "patience": None}
    predictor = cohort.recipe("plato", **settings).fit(cohort.train, None)
    fast, direct = predictor.model.net, deepcopy(predictor.model.net)
    direct.encoder.__class__ = DirectFirstLayer
    batch = next(batches(predictor.preprocessor.transform(cohort.test), 64, "cpu"))
    assert cohort.test.treatment_drugs[batch.treatment].sum(axis=1).max() == 2
    results = [
        (out, torch.autograd.grad(out.square().sum(), list(net.parameters()), materialize_grads=True))
        for net in (fast, direct)
        for out in [net(batch)]
    ]
    assert results[0][0].std() > 0.1
    torch.testing.assert_close(*results, rtol=1e-3, atol=1e-3)


def test_an_isolated_feature_attends_to_itself():
    attention = layer(FirstLayer, 1, 1, 0).attention
    weights = attention(torch.randn(9, FEATURES).double())
    assert attention.edges.column[:5].tolist() == attention.edges.row[:5].tolist() == list(range(5))
    assert (weights[:, :5] == 1).all()


@pytest.mark.parametrize("depth", [1, 2])
def test_the_gpu_path_equals_the_compiled_one(depth, monkeypatch):
    fast, x, weights = layer(FirstLayer, depth, 2, 0), torch.randn(9, FEATURES).double(), torch.randn(9, 5)
    compiled = outputs_and_gradients(fast, x, weights)
    monkeypatch.setattr(attention_module, "MAX_HIDDEN_VALUES", 20_000)  # several chunks
    monkeypatch.setattr(torch.Tensor, "is_cpu", False)
    torch.testing.assert_close(outputs_and_gradients(fast, x, weights), compiled)


def test_the_gpu_path_keeps_no_hidden_layer_for_the_backward_pass():
    edges, kept = layer(FirstLayer, 1, 1, 0).attention.edges, []
    network = torch.randn(512, 4, requires_grad=True)
    with torch.autograd.graph.saved_tensors_hooks(lambda each: kept.append(each.numel()), lambda _: None):
        attention_module.torch_attention(edges, torch.randn(3, FEATURES), network)
    assert sum(kept) < 10 * 3 * len(edges)


def test_a_nonlinear_sigma_takes_the_direct_path_and_changes_predictions():
    cohort, brief = planted("regression", samples=40), {"epochs": 2, "patience": None, "learning_rate": 0.05}
    plain, bent = (
        cohort.recipe("plato", sigma=s, **brief).fit(cohort.train, None) for s in ("identity", "tanh")
    )
    assert isinstance(bent.model.net.encoder, DirectFirstLayer)
    assert not np.allclose(plain.scores(cohort.test), bent.scores(cohort.test))


def test_drugs_are_ranked_differently_for_different_tumours():
    """Drug 0 works where the first module is high, and drug 1 where it is low."""
    cohort = planted("regression", treatments=2)
    for rows in (cohort.train, cohort.validation, cohort.test):
        rows.target[:] = (rows.matrix[rows.sample, :6].mean(axis=1) - 1) * (2 * rows.treatment - 1)
    predictor = cohort.recipe("plato", epochs=60).fit(cohort.train, cohort.validation)
    assert np.corrcoef(predictor.scores(cohort.test)[:, 0], cohort.test.target)[0, 1] > 0.8


def test_waves_find_a_signal_that_the_embedding_cannot_express():
    rng = np.random.default_rng(0)
    matrix, prior = rng.normal(size=(400, 60)).astype(np.float32), module_prior(np.arange(60), 0, rng)
    blind_spot = np.linalg.svd(np.column_stack([prior.embedding, np.ones(60)]))[0][:, -1]
    train, test = map(Rows.of_samples(matrix, matrix @ blind_spot).take, np.split(np.arange(400), [300]))

    def pearson(waves):
        settings = {"waves": waves, "rounds": 0, "noise": 0, "epochs": 10, "learning_rate": 0.01}
        scores = Recipe("plato", Regression(), prior, settings).fit(train, None).scores(test)
        return np.corrcoef(scores[:, 0], test.target)[0, 1]

    assert pearson(0) < 0.3 and pearson(1024) > 0.9


def test_saved_waves_do_not_depend_on_the_random_generator():
    embedding, x = np.random.default_rng(0).normal(size=(30, 8)).astype(np.float32), torch.randn(4, 30)
    saved, opened = FourierFeatures(embedding, 16, 5), FourierFeatures(embedding, 16, 5)
    torch.nn.init.normal_(saved.weight)
    opened.load_state_dict(saved.state_dict())
    torch.testing.assert_close(opened(x), saved(x))
