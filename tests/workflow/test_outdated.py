"""A changed input reruns whatever its date, and what is left over neither passes for current nor is lost."""

import os

import pandas as pd
import pytest
import yaml

import priortab
from workflow.running import Folder
from workflow.toy import write_toy

MODELS = "results/experiments/status/models"


@pytest.fixture(scope="module")
def small(project, tmp_path_factory):
    """A finished run of ridge alone, up to its bundle."""

    folder = Folder(project, tmp_path_factory.mktemp("small") / "run")
    write_toy(folder.path)
    config = yaml.safe_load((folder / "config.yaml").read_text())
    status = config["experiments"]["status"] | {"models": ["ridge"], "graph": "none", "enrichment": []}
    folder.configure(
        {"experiments": {"status": status | {"settings": {}, "bundles": ["ridge"]}}, "predictions": {}}
    )
    folder.run("bundles")
    return folder


@pytest.fixture
def folder(small, tmp_path):
    return small.copy(tmp_path / "copy")


def calls(folder, bundle):
    return priortab.load_model(bundle).predict(pd.read_csv(folder / "others.csv", index_col=0))["predicted"]


def reverse_the_labels(folder):
    """In a file of the same size, and with an older date."""
    sheet = folder / "tumours_samples.csv"
    sheet.write_text(
        sheet.read_text().replace("positive", "@").replace("negative", "positive").replace("@", "negative")
    )
    os.utime(sheet, (1e9, 1e9))


def test_an_older_file_reruns_and_the_old_model_is_put_aside(folder):
    before = calls(folder, folder / MODELS / "ridge")
    reverse_the_labels(folder)
    folder.configure({"experiments.status.models": ["pca"], "experiments.status.bundles": ["pca"]})
    assert "read_dataset/tumours" in folder.run("bundles").jobs
    assert (calls(folder, folder / MODELS / "pca") != before).mean() > 0.8
    assert not (folder / MODELS / "ridge").exists()
    (kept,) = folder.path.glob("results/outdated/*/experiments/status/models/ridge")
    with pytest.warns(UserWarning, match="OUTDATED: It was made from other data"):
        assert calls(folder, kept).equals(before)


def test_a_model_of_another_config_is_marked_until_that_config_runs_again(folder):
    first = (folder / "config.yaml").read_text()
    experiments = yaml.safe_load(first)["experiments"]
    folder.configure({"experiments": {"renamed": experiments["status"]}})
    folder.run("splits")
    with pytest.warns(UserWarning, match="not part of the config"):
        assert priortab.load_model(folder / MODELS / "ridge").outdated

    (folder / "config.yaml").write_text(first)
    assert folder.run("bundles").jobs == set()
    assert not priortab.load_model(folder / MODELS / "ridge").outdated


def test_a_model_with_other_settings_is_marked_and_then_kept_when_it_is_remade(folder):
    folder.configure({"experiments.status.settings.ridge.top_features": 5})
    folder.run("splits")
    with pytest.warns(UserWarning, match="other settings"):
        priortab.load_model(folder / MODELS / "ridge")
    folder.run("bundles")
    assert not priortab.load_model(folder / MODELS / "ridge").outdated
    assert len(list(folder.path.glob("results/outdated/*/experiments/status/models/ridge/bundle.json"))) == 1
