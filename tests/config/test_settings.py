import pytest
import yaml
from snakemake.utils import update_config

from priortab.errors import InputError
from priortab.models import specs
from priortab.paths import ROOT
from priortab.stages.loading import load_settings

DATASET = {
    "matrices": {"expression": {"path": "counts.csv", "scale": "counts"}},
    "samples": {"path": "a.csv"},
}


def variants(dataset=DATASET, **experiment):
    experiment = {"dataset": "mine", "task": "classification", "target": "responder"} | experiment
    return load_settings({"datasets": {"mine": dataset}, "experiments": {"x": experiment}}).variants["x"]


def test_naive_and_the_shuffled_controls_are_always_added():
    priors = {
        name: specs.fitted_priors(variant) for name, variant in variants(models=["plato", "ridge"]).items()
    }
    assert priors == {"naive": ["none"], "plato": ["real", "shuffled"], "ridge": ["none"]}


def test_covariates_and_batch_are_also_fitted_alone():
    assert {"covariates_only", "batch_only"} <= set(variants(covariates=["age"], batch="site"))


def test_scores_that_only_rank_stay_out_of_the_ensemble():
    models, target = ["ridge", "xgboost", "survival_svm", "ensemble"], {"time": "t", "event": "e"}
    assert specs.ensemble_members(variants(task="survival", target=target, models=models)) == [
        "ridge",
        "xgboost",
    ]


def test_data_that_is_not_genes_gets_walks_and_no_graph():
    fitted = variants(DATASET | {"identifiers": "none"})
    assert "plato" not in fitted
    assert fitted["stabnet"].mask == "walks"


def test_a_number_that_yaml_reads_as_text_is_a_number():
    fitted = variants(settings=yaml.safe_load("plato: {learning_rate: 1e-3}"))
    assert fitted["plato"].settings == {"learning_rate": 0.001}


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ({"modls": []}, 'experiments.x: unknown key "modls"; did you mean "models"'),
        ({"models": ["rigde"]}, 'experiments.x.models: "rigde" is not defined; did you mean "ridge"'),
        ({"task": "survival"}, "survival needs two columns"),
        ({"settings": {"plato": {"betta": 1}}}, 'experiments.x.settings.plato: unknown key "betta"'),
        ({"models": ["plato"], "graph": "none"}, '"plato" needs a graph'),
        ({"splits": {"unit": "treatments"}}, "has no treatments"),
        ({"transfer": {"source": "x"}}, "have seen this dataset's test samples"),
    ],
)
def test_a_mistake_names_its_key_and_the_remedy(mistake, message):
    with pytest.raises(InputError, match=message):
        variants(**mistake)


@pytest.mark.parametrize("overlay", ["config/paper.yaml", "tests/realdata/config.yaml"])
def test_the_shipped_configs_define_both_papers_experiments(overlay):
    config = yaml.safe_load((ROOT / "config/full.yaml").read_bytes())
    update_config(config, yaml.safe_load((ROOT / overlay).read_bytes()))
    fitted = load_settings(config).variants
    ten = {"ridge", "lasso", "pca", "stg", "xgboost", "diet", "mlp", "node", "tabtransformer", "tabnet"}
    assert ten < set(fitted["pdx_crc"])
    assert "plato_frozen" in fitted["transfer_luad"]


def test_settings_under_a_misspelt_model_are_refused():
    with pytest.raises(InputError, match='models: "platto" is not defined; did you mean "plato"'):
        load_settings({"models": {"platto": {"rounds": 3}}})


def test_the_joint_model_gets_both_priors_and_needs_the_features():
    joint = variants()["joint"]
    assert (joint.graph, joint.mask, specs.fitted_priors(joint)) == ("core", "go", ["real", "shuffled"])
    with pytest.raises(InputError, match="joint's prior needs the features"):
        variants(covariates=["age"], settings={"joint": {"inputs": "covariates"}})
