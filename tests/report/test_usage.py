"""What the page says to type is run as it stands."""

import shlex
from dataclasses import replace

import pandas as pd
import pytest
from typer.testing import CliRunner

from priortab.cli.app import app
from priortab.report.blocks import Command
from priortab.report.sections import usage


def commands(studied, is_in_memory=False, verb="predict", **keys):
    experiment = replace(studied._experiment, is_in_memory=is_in_memory, protocol=studied.protocol | keys)
    blocks = usage.blocks(experiment)
    return [block for block in blocks if isinstance(block, Command) and verb in block.text]


def test_each_command_scores_new_samples(studied, cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrices, samples = cohort
    for name, table in (matrices | {"samples": samples[["age"]]}).items():
        table[70:].rename_axis("sample").to_csv(f"new_{name}.tsv", sep="\t")
    for command, model in zip(commands(studied), ("ensemble", "signature"), strict=True):
        assert command.path == f"results/experiments/status/models/{model}"
        studied.save(command.path, model)
        _, *arguments = shlex.split(command.text)
        finished = CliRunner().invoke(app, arguments, catch_exceptions=False)
        assert finished.exit_code == 0, finished.output
        expected = studied.predict(
            {name: each[70:] for name, each in matrices.items()}, samples[70:], model=model
        )
        assert pd.read_table(arguments[-1])["probability_yes"].tolist() == pytest.approx(
            expected["probability_yes"].tolist(), abs=1e-4
        )


@pytest.mark.filterwarnings("ignore:no column status")
def test_a_study_gets_python_that_runs(studied, cohort, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matrices, samples = cohort
    names = {f"new_{name}": table[70:] for name, table in (matrices | {"samples": samples[["age"]]}).items()}
    for command in commands(studied, is_in_memory=True):
        predict, save = (eval(line, names | {"result": studied}) for line in command.text.splitlines())
        assert (len(predict), (save / "bundle.json").is_file(), command.path) == (20, True, "")


def test_the_export_that_is_offered_is_of_a_linear_model_and_runs(studied, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (command,), (python,) = commands(studied, verb="export"), commands(studied, True, "export")
    studied.save(command.path, "joint")
    assert command.path.endswith("/joint") and python.text.endswith("model='joint')")
    arguments = [*shlex.split(command.text)[1:], "--workbook-samples", "1"]
    assert CliRunner().invoke(app, arguments, catch_exceptions=False).exit_code == 0
    assert (tmp_path / "status_joint_export" / "model.xlsx").is_file()


def test_only_saved_models_are_offered(studied):
    assert not commands(studied, bundles=[], signature="none")
    (other,) = commands(studied, bundles=["naive", "ridge"], signature="none")
    assert other.path.endswith("/ridge")
    assert "ensemble is not among the bundles" in other.title


def test_a_path_reaches_the_command_as_one_argument(studied):
    data = {"identifiers": "as_is", "matrices": {"rna": {"gene_map": {"path": "Bob's probes $v2.txt"}}}}
    assert "rna.gene_map=Bob's probes $v2.txt" in shlex.split(commands(studied, data=data)[0].text)
