"""config/paper.yaml leaves none of our departures from the papers on."""

import optuna
import pytest
import torch
import yaml
from snakemake.utils import update_config

from planted import planted
from priortab.models.registry import MODELS
from priortab.paths import ROOT
from priortab.stages.loading import load_settings

# Every setting is either a departure, with the value that switches it off, or a choice that the paper has too.
BOTH = {"noise": 0, "averaging": False, "warm_up": 0, "small_start": False}
BOTH |= {"variance_weighting": False, "calibration": False, "least_squares": 0}
DEPARTURES = {
    "plato": BOTH
    | {"waves": 0, "shared_predictor": True, "search_space": "paper", "dropout": 0, "patience": 10},
    "stabnet": BOTH
    | {"own_units": False, "attention_epsilon": 1e-8}
    | {"weight_decay": 0, "patience": None, "epochs": 20, "batch_size": 1024},
}
SIZES = {"learning_rate", "width", "layers", "activation"}
CHOICES = {
    "plato": SIZES
    | {"weight_decay", "batch_size", "epochs", "rounds", "beta", "sigma"}
    | {"attention_width", "predictor_layers", "predictor_width"},
    "stabnet": SIZES | {"dropout", "attention", "unit_attention", "unit_activation"},
}


@pytest.fixture(scope="module")
def paper():
    config = yaml.safe_load((ROOT / "config/full.yaml").read_bytes())
    update_config(config, yaml.safe_load((ROOT / "config/paper.yaml").read_bytes()))
    return load_settings(config)


@pytest.mark.parametrize("model", DEPARTURES)
def test_every_variant_has_every_departure_off(paper, model):
    kind, checked = MODELS[model].load(), 0
    assert set(kind.Settings.model_fields) == set(DEPARTURES[model]) | CHOICES[model]
    for experiment, variants in paper.variants.items():
        for name, variant in variants.items():
            if variant.model == model:
                expected = dict(DEPARTURES[model])
                if experiment == "simulation":  # the paper gives no length of training for it
                    expected |= {"epochs": 200, "batch_size": 320}
                assert kind.Settings(**variant.settings).plain(*expected) == expected, (experiment, name)
                assert "patience" in variant.settings  # or a small cohort would get its own schedule
                checked += 1
    assert checked > 10


def test_plato_and_its_rivals_get_no_drug_means_and_no_refit(paper):
    assert paper.experiments["pdx_crc"].splits.unit == "pairs"
    assert paper.experiments["gdsc_new_drugs"].splits.unit == "treatments"
    ours = {"naive", "stabnet", "joint", "kernel_ridge"}
    for name, variant in paper.variants["pdx_brca"].items():
        assert not variant.refit
        assert variant.model in ours or not variant.treatment_means, name
    assert paper.variants["transfer_luad"]["stabnet_fine_tuned"].settings["frozen_trunk"]


def test_platos_trials_keep_to_appendix_a(paper):
    kind, fixed = MODELS["plato"].load(), paper.variants["pdx_brca"]["plato"].settings
    study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
    trials = [
        kind.Settings(**drawn | fixed) for drawn in [{}, *(kind.draw(study.ask(), fixed) for _ in range(40))]
    ]
    assert {each.predictor_layers for each in trials} == {2, 3, 4, 5, 6}
    assert {each.batch_size for each in trials} == {16, 32, 64}


@pytest.mark.parametrize("model", DEPARTURES)
def test_the_published_models_learn_and_can_be_saved(paper, model, tmp_path):
    cohort = planted("regression", treatments=3)
    settings = paper.variants["pdx_brca"][model].settings | {"epochs": 20, "learning_rate": 0.02}
    fitted = cohort.recipe(model, **settings).fit(cohort.train, cohort.validation)
    scores = fitted.scores(cohort.test)
    assert ((scores[:, 0] - cohort.test.target) ** 2).mean() < 0.5 * cohort.test.target.var()
    fitted.save(tmp_path)
    torch.testing.assert_close(type(fitted).load(tmp_path).scores(cohort.test), scores)
