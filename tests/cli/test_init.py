from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml

from priortab.errors import InputError
from priortab.stages.loading import load_settings

INIT = ("init", "--matrix", "counts.csv", "--samples", "clinical.csv")


def written():
    settings = load_settings(yaml.safe_load(Path("config.yaml").read_bytes()))
    (experiment,) = settings.experiments.values()
    return settings.datasets[experiment.dataset], experiment


def test_init_says_what_it_understood_and_groups_repeated_patients(study, command):
    study.iloc[2:].to_csv("clinical.csv", index=False)
    _, said = command(*INIT, "--target", "Response")
    for understood in (
        "30 samples in columns",
        "as Ensembl IDs",
        "scale: counts",
        "28 of its 30 samples matched",
    ):
        assert understood in said
    assert 'classification of "response" in 28 samples: no (16), yes (12)' in said
    dataset, experiment = written()
    assert dataset.matrices["expression"].scale == "counts"
    assert (experiment.task, experiment.target, experiment.group) == (
        "classification",
        "response",
        "Patient ID",
    )


def test_a_time_is_a_regression_until_its_event_is_named(study, command):
    assert "with --event" in command(*INIT, "--target", "months")[1]
    assert written()[1].task == "regression"
    assert "20 events" in command(*INIT, "--target", "months", "--event", "status", "--force")[1]
    assert (written()[1].task, written()[1].target_columns) == ("survival", ["months", "status"])


def test_init_never_overwrites_unasked(study, command):
    Path("config.yaml").write_text("# mine\n")
    with pytest.raises(InputError, match="exists already; edit it, or add --force"):
        command(*INIT, "--target", "response")
    assert Path("config.yaml").read_text() == "# mine\n"


def test_init_writes_nothing_when_the_target_is_misspelt(study, command):
    with pytest.raises(InputError, match=r'clinical\.csv has no column "respons"; did you mean "response"'):
        command(*INIT, "--target", "respons")
    assert not Path("config.yaml").exists()


@pytest.mark.parametrize("target", ["no", "007", "a: b # {c}, [d]", "../é'\""])
def test_names_stay_text_in_the_config(study, command, target):
    study.rename(columns={"response": target}).to_csv("my: sheet #2.csv", index=False)
    command("init", "--matrix", "counts.csv", "--samples", "my: sheet #2.csv", "--target", target)
    dataset, experiment = written()
    assert (dataset.samples.path, experiment.target) == ("my: sheet #2.csv", target)


def test_a_key_that_a_message_names_can_be_given_to_init(study, command):
    with pd.ExcelWriter("clinical.xlsx") as book:
        study[["sample", "months"]].to_excel(book, sheet_name="Follow-up", index=False)
        study.to_excel(book, sheet_name="2024", index=False)
    arguments = ("init", "--matrix", "counts.csv", "--samples", "clinical.xlsx", "--target", "response")
    with pytest.raises(InputError, match=r"(?s)set `sheet` to one of .* --set SECTION\.KEY=VALUE"):
        command(*arguments)
    command(*arguments, "--set", "samples.sheet=2024", "--set", "experiment.covariates=[months]")
    assert (written()[0].samples.sheet, written()[1].covariates) == ("2024", ["months"])


@pytest.mark.parametrize(("outcome", "lower_is_better"), [("ic50", True), ("inhibition", False)])
def test_a_screen_needs_no_sample_sheet(study, command, outcome, lower_is_better):
    screen = study[["sample"]].merge(pd.DataFrame({"drug": ["a", "b"]}), how="cross")
    screen.assign(**{outcome: np.linspace(0.1, 9, 60)}).to_csv("screen.csv", index=False)
    _, said = command("init", "--matrix", "counts.csv", "--responses", "screen.csv")
    assert "60 responses of 30 samples to 2 treatments" in said
    dataset, experiment = written()
    assert (experiment.task, experiment.target, dataset.lower_is_better) == (
        "regression",
        outcome,
        lower_is_better,
    )


def test_one_table_of_features_and_outcome_keeps_the_outcome_out(study, command):
    table = study[["sample", "months"]].assign(weight=np.arange(50, 80), glucose=np.arange(30) * 7.5)
    table.to_csv("all.csv", index=False)
    command("init", "--matrix", "all.csv", "--samples", "all.csv", "--target", "months")
    dataset, experiment = written()
    matrix = dataset.matrices["features"]
    assert (matrix.exclude, matrix.scale, dataset.identifiers, experiment.graph) == (
        ["months"],
        "as_is",
        "none",
        None,
    )
    assert command("check")[0] == 0


def test_mouse_genes_can_stay_as_they_are_and_take_the_users_own_priors(study, command):
    genes = ["Trp53", "Egfr", "Myc", "Erbb2", "Kmt2d", "Kmt2b", "Cd8a", "Cd4", "Actb", "Gapdh"]
    pd.read_csv("counts.csv", index_col=0).set_axis(genes).to_csv("counts.csv")
    command(*INIT, "--target", "response")
    assert written()[0].identifiers == "mouse"
    command(*INIT, "--target", "response", "--set", "dataset.identifiers=as_is", "--force")

    head, _, commented = Path("config.yaml").read_text().partition("from every line below.")
    Path("config.yaml").write_text(head + commented.replace("# ", ""))
    Path("network.tsv").write_text("gene_a\tgene_b\nTrp53\tEgfr\nMyc\tEgfr\nCd4\tCd8a\n")
    Path("gene_sets.gmt").write_text("\t".join(["signalling", "", *genes]) + "\n")
    code, said = command("check")
    assert code == 0
    assert "5 features have a node in the graph own" in said
    assert "1 of the 1 sets of own fit the mask" in said


def test_init_writes_the_event_and_the_classes_that_it_chose(study, command):
    study.assign(response=["not reported"] * 4 + study["response"][4:].tolist()).to_csv(
        "clinical.csv", index=False
    )
    command(*INIT, "--target", "response")
    assert written()[1].classes == ["no", "yes"]
    command(*INIT, "--target", "months", "--event", "status", "--force")
    assert written()[1].event_value == "1:DECEASED"


def test_set_takes_an_empty_list_and_a_key_inside_another(study, command):
    study.assign(grade=["high", "low", "low"] * 10).to_csv("clinical.csv", index=False)
    keys = ("--set", "experiment.enrichment=[]", "--set", "experiment.ordered.grade=[low, high]")
    command(*INIT, "--target", "response", *keys)
    experiment = written()[1]
    assert (experiment.enrichment, experiment.covariates) == ([], ["grade"])
    assert experiment.ordered == {"grade": ["low", "high"]}


def test_it_names_patients_that_it_found_and_drops_a_flag_that_copies_the_target(study, command):
    counts = pd.read_csv("counts.csv", index_col=0)
    barcodes = [f"TCGA-AB-{number // 2:04}-0{1 + 5 * (number % 2)}" for number in range(len(study))]
    study.assign(barcode_of_tumour=barcodes).drop(columns="Patient ID").to_csv("clinical.csv", index=False)
    files = ("--matrix", "counts.csv", "--samples", "clinical.csv", "--target", "response", "--force")
    assert "by the barcodes, stay on one side of each split (15 groups)" in command("init", *files)[1]
    counts.loc["score"] = np.where(study["response"] == "yes", 7, 3)
    counts.to_csv("counts.csv")
    assert "under the matrix's `include` (score)" in " ".join(command("init", *files)[1].split())


def test_a_further_matrix_gets_its_own_identifiers_and_keys(study, command):
    betas = np.random.default_rng(0).beta(2, 2, (20, 30))
    pd.DataFrame(betas, [f"cg{number:08}" for number in range(20)], study["sample"]).to_csv("betas.csv")
    command(*INIT, "--target", "response", "--modality", "cpg=betas.csv", "--set", "cpg.scale=log")
    dataset, experiment = written()
    assert dataset.matrix_identifiers == {"expression": "hgnc", "cpg": "none"}
    assert dataset.matrices["cpg"].scale == "log" and experiment.graph == "core"
    with pytest.raises(InputError, match="give each a name of its own"):
        command(*INIT, "--target", "response", "--modality", "betas.csv", "--force")
