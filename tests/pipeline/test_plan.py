"""A stage's declaration is all that its tables need, and no setting is lost on the way to a stage."""

import pickle

import numpy as np
import pandas as pd
import pytest

import priortab
from priortab.config.experiments import ExperimentConfig
from priortab.config.variants import Variant
from priortab.pipeline.report import report_inputs
from priortab.pipeline.rules import Plan
from priortab.stages import registry
from priortab.stages.loading import load_settings
from priortab.stages.plan import Job
from priortab.stages.stage import STAGES, Stage

X = pd.DataFrame(np.random.default_rng(0).normal(size=(40, 6)), [f"s{i}" for i in range(40)]).add_prefix("x")
CONFIG = {
    "datasets": {"simulated": {"reader": "simulation"}},
    "experiments": {"mine": {"dataset": "simulated", "task": "classification", "target": "label"}},
}
# Only the report, the scheduler or the check of the config reads these.
FOR_NO_STAGE = {"development", "threads", "settings", "mask"}


def declare(monkeypatch, stage):
    monkeypatch.setitem(STAGES, stage.name, stage)
    monkeypatch.setitem(registry.PRODUCERS, stage.tables[0], stage)
    monkeypatch.setattr(registry, "ANALYSES", [*registry.ANALYSES, stage])


def test_a_new_table_is_on_the_result_among_the_files_and_in_the_reports_inputs(monkeypatch):
    calls = []

    def count(cohort, genes, folds):
        calls.append(folds)
        return {"counts": pd.DataFrame({"rows": [len(cohort.table)], "genes": len(genes), "folds": folds})}

    declare(
        monkeypatch, Stage("count", count, ["counts"], inputs={"folds": lambda job: job.config.splits.folds})
    )
    result = priortab.study(X, X["x0"] + X["x1"], models=["ridge"], splits={"folds": 3}, verbose=False)
    assert "counts" in dir(result) and not calls
    result.genes.drop(index=0, inplace=True)
    assert result.counts.to_numpy().tolist() == [[40, 6, 3]]
    assert pickle.loads(pickle.dumps(result)).counts.equals(result.counts) and calls == [3]

    settings, folder = load_settings(CONFIG), "results/experiments/mine"
    assert f"{folder}/counts.tsv" in report_inputs(settings)["mine"]
    assert Plan(settings).outputs("count") == {"counts": "results/experiments/{experiment}/counts.tsv"}
    assert Plan(settings).inputs("count")({"experiment": "mine"}) == [
        f"{folder}/cohort",
        f"{folder}/genes.tsv",
    ]


@pytest.mark.parametrize("reference", ["limma.csv", "gene70"])
def test_a_reference_in_a_file_or_the_catalogue_makes_a_job(reference, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "limma.csv").write_text("gene,t\nMYC,2\n")
    experiment = CONFIG["experiments"]["mine"] | {"references": [{"path": reference, "name": "paper"}]}
    plan = Plan(load_settings(CONFIG | {"experiments": {"mine": experiment}}))
    wildcards = {"experiment": "mine", "reference": "paper"}
    assert any(reference in path for path in plan.inputs("make_reference")(wildcards))
    assert plan.params("make_reference")(wildcards)["code"]


def test_a_wrong_declaration_is_named():
    with pytest.raises(TypeError, match=r'asks for "cohrot".*did you mean "cohort"'):
        registry.arguments(Stage("typo", lambda cohrot: {}), Job(load_settings(CONFIG), "mine"))
    with pytest.raises(TypeError, match=r"declares \['a'\], but returned \['a', 'b'\]"):
        Stage("extra", lambda: {"a": 1, "b": 2}, ["a"]).run({})


def test_every_key_of_an_experiment_is_read_for_some_stage(monkeypatch):
    job, read = Job(load_settings(CONFIG), "mine"), set()
    assert job.variants
    plain = ExperimentConfig.plain

    def spy(self, name):
        read.add(name)
        return object.__getattribute__(self, name)

    monkeypatch.setattr(ExperimentConfig, "__getattribute__", spy)
    monkeypatch.setattr(
        ExperimentConfig, "plain", lambda self, *keys: read.update(keys) or plain(self, *keys)
    )
    registry.upstream([registry.experiment_tables(job), [job.bundle(model) for model in job.saved]], job)
    assert ExperimentConfig.model_fields.keys() - read == FOR_NO_STAGE


def test_a_variant_reaches_its_fit_whole():
    ridge = {"top_features": 3, "train_share": 0.5, "treatment_means": False, "refit": False, "penalty": 2.0}
    job = Job(load_settings(CONFIG | {"models": {"ridge": ridge}}), "mine", "ridge", "none", "0")
    fitter = registry.arguments(STAGES["fit"], job)["fitter"]
    assert fitter.arguments["variant"] == Variant(model="ridge", **ridge)
