"""The files in fixtures/rds were written by R, with the make.R beside them."""

from pathlib import Path

import pytest

from data.small_files import COUNTED, by_sample, read_files, write
from priortab.errors import InputError

FOLDER = Path(__file__).parents[1] / "fixtures" / "rds"


@pytest.mark.parametrize("name", ["matrix", "transposed", "frame", "tibble", "sparse", "dge_list"])
def test_every_form_of_a_matrix_gives_the_same_counts(name):
    assert by_sample(read_files(FOLDER / f"{name}.rds")) == COUNTED


@pytest.mark.parametrize("name", ["experiment", "ranged", "exons", "deseq", "expression_set"])
def test_a_bioconductor_container_gives_its_counts_and_its_samples(name):
    dataset = read_files(FOLDER / f"{name}.rds")
    assert by_sample(dataset) == COUNTED
    assert dataset.samples.fillna("-").to_dict("list") == {
        "arm": ["placebo", "-", "drug"],
        "age": ["61", "47", "-"],
        "site": ["x", "x", "y"],
    }


def test_another_assay_is_read_by_name_and_a_container_serves_as_a_sheet():
    path = FOLDER / "experiment.rds"
    assert by_sample(read_files(path, "linear", {"layer": "tpm"}))["S1"] == [5, 20, 350]
    assert read_files(FOLDER / "matrix.rds", samples={"path": str(path)}).samples["site"].tolist() == list(
        "xxy"
    )


def test_a_data_frame_keeps_its_factors_dates_and_gaps():
    samples = read_files(FOLDER / "matrix.rds", samples={"path": str(FOLDER / "samples.rds")}).samples
    assert samples[["arm", "age", "seen"]].fillna("-").to_dict("list") == {
        "arm": ["placébo", "-", "drug"],
        "age": ["61", "47", "-"],
        "seen": ["2020-01-02", "-", "2021-03-04"],
    }


@pytest.mark.parametrize(
    ("name", "keys", "message"),
    [
        ("nameless", {}, "lacks row or column names"),
        ("other_class", {}, r"but Seurat; save its values.*assay"),
        ("experiment", {"layer": "TPM"}, 'no assay "TPM".*did you mean "tpm"'),
        ("dge_list", {"layer": "count"}, 'did you mean "counts"'),
    ],
)
def test_other_objects_are_refused_with_a_remedy(name, keys, message):
    with pytest.raises(InputError, match=message):
        read_files(FOLDER / f"{name}.rds", matrix=keys)


def test_a_cut_file_is_refused_by_name(tmp_path):
    with pytest.raises(InputError, match=r"cut\.rds is not a readable \.rds file"):
        read_files(write(tmp_path, "cut.rds", (FOLDER / "matrix.rds").read_bytes()[:60]))
