from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from priortab.errors import InputError

EXPERIMENT = {"dataset": "study", "task": "classification", "target": "response", "graph": "none"}


def configure(experiment=(), dataset=(), scale="counts", **sections):
    files = {
        "matrices": {"expression": {"path": "counts.csv", "scale": scale}},
        "samples": {"path": "clinical.csv"},
    }
    config = {
        "datasets": {"study": files | dict(dataset)},
        "experiments": {"main": EXPERIMENT | dict(experiment)},
    }
    Path("config.yaml").write_text(yaml.safe_dump(config | sections))


def test_a_sound_study_passes_and_nothing_is_written(study, command):
    configure({"group": "Patient ID"})
    code, said = command("check")
    assert code == 0
    assert "Warning" not in said
    assert sorted(path.name for path in Path().iterdir()) == ["clinical.csv", "config.yaml", "counts.csv"]


def test_a_wrong_scale_fails_under_the_datasets_name(study, command):
    configure(scale="log")
    code, said = command("check")
    assert code == 1
    assert "Error: datasets.study: counts.csv is declared as `scale: log`, but looks like raw counts" in said


def test_the_target_among_the_features_fails_under_any_name(study, command):
    counts = pd.read_csv("counts.csv", index_col=0)
    counts.loc["score"] = np.where(study["response"] == "yes", 7, 3)
    counts.to_csv("counts.csv")
    configure(scale="as_is")
    config = yaml.safe_load(Path("config.yaml").read_text())
    config["datasets"]["study"]["matrices"]["expression"]["include"] = ["score"]
    Path("config.yaml").write_text(yaml.safe_dump(config))
    code, said = command("check")
    assert code == 1
    assert "the target is among the features, as score" in said


def test_every_model_that_is_too_large_is_named(study, command):
    wide = {"wide": {"model": "mlp", "width": 50_000}, "stabnet": {"width": 50_000}}
    configure({"group": "Patient ID", "models": ["ridge", "wide", "stabnet"]}, models=wide)
    code, said = command("check")
    assert code == 1
    assert (
        "wide: mlp would take 6" in said and "stabnet would take 6" in said
    )  # 24 bytes x 50,000^2, and more
    assert "ridge would" not in said


def test_a_class_too_small_for_the_folds_fails(study, command):
    study.loc[:1, "response"] = "partial"
    study.to_csv("clinical.csv", index=False)
    configure()
    code, said = command("check")
    assert code == 1
    assert 'class "partial" has 2 samples, and these splits need 5; set min_class_size: 5' in said


def test_identifiers_that_barely_match_the_graph_fail(study, command):
    Path("network.tsv").write_text("gene_a\tgene_b\nTrp53\tEgfr\n")
    configure({"graph": "own"}, graphs={"own": {"identifiers": "as_is", "edge_lists": ["network.tsv"]}})
    code, said = command("check")
    assert code == 1
    assert "only 0 of 10 features have a node in the graph" in said


def test_repeated_patients_are_grouped_unasked(study, command):
    configure()
    code, said = command("check")
    assert code == 0
    assert 'repeats by "Patient ID", so they never straddle a split' in said


def test_a_batch_that_equals_the_outcome_is_named(study, command):
    study.assign(plate=study["response"].map({"yes": "A", "no": "B"})).to_csv("clinical.csv", index=False)
    configure()
    assert 'Warning: The column "plate" explains' in command("check")[1]


def test_check_lists_which_treatments_matched(study, command):
    screen = study[["sample"]].merge(pd.DataFrame({"drug": ["Tarceva", "XY-1 + Tarceva"]}), how="cross")
    screen.assign(auc=np.linspace(0, 1, 60)).to_csv("screen.csv", index=False)
    Path("drugs.csv").write_text("treatment,synonyms,targets\nerlotinib,Tarceva,EGFR\n")
    Path("network.tsv").write_text("gene_a\tgene_b\nTP53\tEGFR\nMYC\tEGFR\n")
    configure(
        {"task": "regression", "target": "auc", "graph": "own"},
        {"responses": {"path": "screen.csv"}},
        graphs={"own": {"edge_lists": ["network.tsv"], "drug_tables": ["drugs.csv"]}},
    )
    code, said = command("check")
    assert code == 0
    assert "drugs matched in the graph (1): Tarceva" in said
    assert "gives their targets (1): XY-1" in said


def test_what_is_not_downloaded_is_said_to_be_unchecked(study, command):
    configure(datasets={"study": {"reader": "pdxe"}})
    code, said = command("check")
    assert code == 0
    assert "not checked, as pdxe must be fetched first" in said


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("datasets:\n\tstudy: 1\n", r"config\.yaml, line 2: .* indent with spaces"),
        ("", "holds no `key: value` settings"),
        ("experiment: {}\n", 'unknown key "experiment"; did you mean "experiments"'),
    ],
)
def test_a_broken_config_is_refused_with_its_place(study, command, text, message):
    Path("config.yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        command("check")
