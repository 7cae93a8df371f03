import os
import shutil
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from prediction.studies import fit_bundle, tumours
from priortab import load_model
from priortab.data.export import read_tsv
from priortab.errors import InputError

COUNTS, SHEET = tumours(30, 40, seed=1, prefix="N")


@pytest.fixture(scope="module")
def bundle(tmp_path_factory):
    counts, sheet = tumours(60, 40)
    matrices = {"expression": (counts, "counts")}
    return str(
        fit_bundle(tmp_path_factory.mktemp("study"), matrices, sheet, task="regression", target="activity")
    )


@pytest.fixture(autouse=True)
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    COUNTS.T.to_csv("new.tsv", sep="\t")
    SHEET.to_csv("sheet.csv")


def names():
    return {path.name for path in Path().iterdir()} - {"new.tsv", "sheet.csv"}


def test_labels_add_scores_and_a_later_run_leaves_no_stale_ones(command, bundle):
    code, said = command("predict", bundle, "new.tsv", "--samples", "sheet.csv", "-o", "out.tsv")
    assert code == 0 and "95% intervals" in said
    assert names() == {"out.tsv", "out.scores.tsv", "out.calibration.tsv", "out.account.tsv"}
    assert read_tsv("out.scores.tsv").set_index("metric")["low"]["pearson"] > 0.7
    command("predict", bundle, "new.tsv", "-o", "out.tsv")
    assert names() == {"out.tsv", "out.account.tsv"}
    pd.testing.assert_frame_equal(read_tsv("out.tsv"), load_model(bundle).predict(COUNTS), check_dtype=False)


def test_explanations_name_the_planted_genes_and_are_removed_by_a_run_without_them(command, bundle):
    assert command("predict", bundle, "new.tsv", "--explain", "--top-genes", "1", "-o", "out.tsv")[0] == 0
    top = read_tsv("out.explanations.tsv").query("kind == 'feature'")
    assert len(top) == 30 and top["gene"].isin([f"GENE{number}" for number in range(6)]).mean() > 0.7
    assert read_tsv("out.tsv")["moved_by"].str.split().str[0].tolist() == top["gene"].tolist()
    command("predict", bundle, "new.tsv", "-o", "out.tsv")
    assert names() == {"out.tsv", "out.account.tsv"}


def test_a_survival_model_with_no_baseline_hazard_says_what_it_cannot_give(command, tmp_path_factory):
    counts, sheet = tumours(60, 40)
    keys = {"task": "survival", "target": {"time": "months", "event": "died"}, "model": "naive"}
    folder = str(
        fit_bundle(tmp_path_factory.mktemp("old"), {"expression": (counts, "counts")}, sheet, **keys)
    )
    code, said = command("predict", folder, "new.tsv", "--samples", "sheet.csv", "--explain", "-o", "out.tsv")
    assert code == 0 and "gives risks but no probability of survival" in said
    with pytest.raises(InputError, match=r"--horizon .* holds no baseline hazard"):
        load_model(folder).predict(COUNTS, horizon=1)


def test_a_file_of_one_sample_scores_as_in_the_batch_and_its_name_stays_text(command, bundle):
    COUNTS[:1].set_axis(["=1+1"]).T.to_csv("one.csv", index_label="gene")
    command("predict", bundle, "one.csv", "-o", "folder/out.tsv")
    sample, predicted, *_ = Path("folder/out.tsv").read_text().splitlines()[1].split("\t")
    assert sample == "'=1+1"
    assert float(predicted) == pytest.approx(load_model(bundle).predict(COUNTS)["predicted"][0], abs=1e-5)


@pytest.mark.parametrize("output", ["new.tsv", "./sheet.csv", "link.tsv", "twin.tsv", "{bundle}/bundle.json"])
def test_an_input_is_never_overwritten(command, bundle, output):
    Path("link.tsv").symlink_to("new.tsv")
    os.link("new.tsv", "twin.tsv")
    with pytest.raises(InputError, match="would change the input"):
        command("predict", bundle, "new.tsv", "--samples", "sheet.csv", "-o", output.format(bundle=bundle))


@pytest.mark.parametrize("name", ["out.tsv", "out.scores.tsv", "out.calibration.tsv", "out.account.tsv"])
@pytest.mark.parametrize("text", [b"sample\tage\nN1\t50\n", b"\xff\xfenotes"])
def test_an_unrelated_file_is_neither_replaced_nor_removed(command, bundle, name, text):
    Path(name).write_bytes(text)
    with pytest.raises(InputError, match=f"{name} exists, and is not as"):
        command("predict", bundle, "new.tsv", "-o", "out.tsv")
    assert names() == {name} and Path(name).read_bytes() == text


def test_earlier_predictions_that_the_user_added_to_are_kept(command, bundle):
    command("predict", bundle, "new.tsv", "-o", "out.tsv")
    read_tsv("out.tsv").assign(reviewed="yes").to_csv("out.tsv", sep="\t", index=False)
    with pytest.raises(InputError, match=r"out\.tsv exists"):
        command("predict", bundle, "new.tsv", "-o", "out.tsv")


def test_an_outdated_model_is_announced_and_recorded(command, bundle):
    shutil.copytree(bundle, "old")
    Path("old/OUTDATED.txt").write_text("The labels changed.")
    said = command("predict", "old", "new.tsv", "-o", "out.tsv")[1]
    assert "Model: OUTDATED ridge" in said and said.count("IS OUTDATED: The labels changed.") == 1
    assert "IS OUTDATED" in Path("out.account.tsv").read_text()


def test_a_linear_model_predicts_without_the_heavy_libraries(bundle):
    script = "import sys; from priortab.cli.app import app; app(standalone_mode=False); print(*sys.modules)"
    arguments = ["predict", bundle, "new.tsv", "--samples", "sheet.csv", "-o", "out.tsv"]
    run = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True, check=True
    )
    assert not {"sklearn", "scipy.stats", "torch", "numba", "anndata", "snakemake"} & set(run.stdout.split())


def test_a_failed_write_leaves_the_earlier_output(command, bundle, monkeypatch):
    def fill_the_disk(table, path):
        Path(path).write_text("half")
        raise OSError(28, "No space left on device")

    command("predict", bundle, "new.tsv", "-o", "out.tsv")
    earlier = Path("out.tsv").read_text()
    monkeypatch.setattr("priortab.prediction.output.write_tsv", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        command("predict", bundle, "new.tsv", "-o", "out.tsv")
    assert names() == {"out.tsv", "out.account.tsv"} and Path("out.tsv").read_text() == earlier


def test_another_scale_is_scored_only_when_standardised(command, bundle):
    arguments = "predict", bundle, "expression=new.tsv", "--scale", "linear", "-o", "out.tsv"
    with pytest.raises(InputError, match=r"declared as `scale: linear`.*--standardise"):
        command(*arguments)
    assert names() == set()
    assert "case mix" in command(*arguments, "--standardise")[1]
    assert "case mix" in Path("out.account.tsv").read_text()
    command(*arguments, "--standardise", "--mean-outcome", "-2", "--accept", "label_units")
    assert pd.read_table("out.tsv")["predicted"].mean() == pytest.approx(-2, abs=1e-3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["absent.tsv"], r"absent\.tsv does not exist"),
        (["new.tsv", "sheet.csv"], "write each as NAME="),
        (["new.tsv", "--scale", "tpm"], "scale: should be 'counts'"),
        (["new.tsv", "--set", "matrix.sample_in=rows"], 'did you mean "samples_in"'),
        (["new.tsv", "--set", "sheet=2"], r"is not FILE\.KEY=VALUE"),
        (["new.tsv", "--event", "died"], "add --target"),
        (["new.tsv", "--min-coverage", "80"], "min_coverage: should be less than or equal to 1"),
        (["new.tsv", "-o", "out.xlsx"], r"end the name in \.tsv"),
        (["new.tsv", "-o", "."], "not an ordinary file"),
    ],
)
def test_mistakes_are_named(command, bundle, arguments, message):
    with pytest.raises(InputError, match=message):
        command("predict", bundle, *arguments, *([] if "-o" in arguments else ["-o", "out.tsv"]))


def test_a_folder_that_is_no_model_is_refused(command):
    with pytest.raises(InputError, match="is not a saved model"):
        command("predict", ".", "new.tsv", "-o", "out.tsv")
