"""A GPU gives what the CPU gives."""

from dataclasses import replace

import numpy as np
import pytest
import torch

from planted import planted
from priortab.config.priors import EmbeddingConfig
from priortab.models.predictor import Predictor
from priortab.models.registry import MODELS
from priortab.priors.complex import Trainer
from priortab.runtime.gpus import device_for, probe
from priortab.tasks import TASKS

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no GPU")
# Dropout and noise draw differently on each device.
BRIEF = {"epochs": 3, "patience": None, "dropout": 0.0, "noise": 0.0, "learning_rate": 0.01}


@pytest.mark.parametrize(
    ("model", "settings"),
    [
        ("plato", BRIEF),
        ("plato", BRIEF | {"predictor_layers": 2}),
        ("plato", BRIEF | {"sigma": "tanh"}),
        ("stabnet", BRIEF),
        ("stabnet", BRIEF | {"unit_attention": True}),
    ],
)
def test_training_gives_the_same_predictions(model, settings):
    cohort = planted("regression", treatments=3)
    recipes = (replace(cohort.recipe(model, **settings), device=device) for device in ("cpu", "cuda"))
    on_cpu, on_gpu = (recipe.fit(cohort.train, None) for recipe in recipes)
    assert next(on_gpu.model.net.parameters()).is_cuda
    np.testing.assert_allclose(on_gpu.scores(cohort.test), on_cpu.scores(cohort.test), atol=0.02)


@pytest.mark.parametrize("task", TASKS)
@pytest.mark.parametrize("model", [name for name, entry in MODELS.items() if entry.network and entry.gpu])
def test_a_network_trained_on_a_gpu_opens_on_a_cpu(model, task, tmp_path):
    cohort = planted(task, treatments=3, covariates=True)
    recipe = replace(cohort.recipe(model, epochs=12, learning_rate=0.01), device="cuda")
    trained = recipe.fit(cohort.train, cohort.validation)
    trained.save(tmp_path)
    opened = Predictor.load(tmp_path)
    assert np.ptp(trained.scores(cohort.test)) > 0.1
    np.testing.assert_allclose(opened.scores(cohort.test), trained.scores(cohort.test), atol=0.01)
    on_cpu, on_gpu = (each.importance(cohort.train)["feature"] for each in (opened, trained))
    np.testing.assert_allclose(on_gpu, on_cpu, atol=0.02 * on_cpu.max())


def test_xgboost_learns_the_same_signal():
    cohort = planted("regression")
    recipes = (replace(cohort.recipe("xgboost"), device=device) for device in ("cpu", "cuda"))
    scores = [recipe.fit(cohort.train, cohort.validation).scores(cohort.test)[:, 0] for recipe in recipes]
    assert np.corrcoef(scores)[0, 1] > 0.95


def test_an_epoch_of_the_embedding_gives_the_same_vectors():
    triples = torch.randint(50, (500, 3), generator=torch.Generator().manual_seed(0))
    trainers = [Trainer(50, 50, EmbeddingConfig(dimensions=8), device) for device in ("cpu", "cuda")]
    for trainer in trainers:
        list(trainer.epoch(triples, torch.ones(500, dtype=torch.bool)))
    torch.testing.assert_close(trainers[1].nodes.cpu(), trainers[0].nodes, atol=0.01, rtol=0.01)


def test_the_probe_finds_every_card():
    assert probe(("torch",)) == {"torch": (torch.cuda.device_count(), None)}
    assert device_for("torch") == "cuda:0"
