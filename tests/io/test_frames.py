import io

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from data.small_files import COUNTED, COUNTS, GENES, by_sample, noted, read_texts
from priortab.config.datasets import parse_dataset
from priortab.errors import InputError
from priortab.sources.cohorts import files

TABLE = pd.read_csv(io.StringIO(COUNTS), index_col=0).T.rename_axis(columns=None)
ARMS = {"S1": "A", "S2": "B", "007": "C"}
SHEET = pd.DataFrame({"arm": ARMS}).iloc[::-1]


def read_given(matrix, keys=None, **tables):
    entry = {name: {"path": name} for name in tables}
    entry["matrices"] = {"expression": {"path": "matrix", "scale": "counts", **(keys or {})}}
    return files.read(parse_dataset(entry), {}, GENES, {"matrix": matrix, **tables})


@pytest.mark.parametrize(
    "matrix",
    [
        TABLE,
        TABLE.T,
        TABLE.reset_index(names="name"),
        TABLE.rename_axis("sample").assign(sample=TABLE.index),
        TABLE.astype("Int64"),
        TABLE.astype(str),
        TABLE.assign(site="Lyon"),
    ],
)
@pytest.mark.parametrize("sheet", [SHEET, SHEET["arm"], SHEET.reset_index(names="name")])
def test_frames_give_what_files_give_wherever_their_ids_are(matrix, sheet):
    dataset = read_given(matrix, samples=sheet)
    assert dataset.matrix.shape == (3, 3)
    assert by_sample(dataset) == COUNTED
    assert dataset.samples["arm"].to_dict() == ARMS


def test_row_numbers_join_frames_only_when_they_have_no_ids():
    dataset = read_given(TABLE.reset_index(drop=True), samples=pd.DataFrame({"grade": [1, 1, 2]}))
    assert dataset.samples["grade"].to_dict() == {"0": "1", "1": "1", "2": "2"}
    others = pd.DataFrame({"name": ["P1", "P2", "P3"], "arm": ["A", "B", "C"]})
    with pytest.raises(InputError, match="no samples in common"):
        read_given(TABLE.reset_index(names="name"), samples=others)


@pytest.mark.parametrize("store", [np.array, sparse.csr_matrix])
def test_anndata_gives_its_layer_and_is_left_unchanged(store):
    counts = np.column_stack([TABLE, np.zeros(3), [5, 5, 5]]).astype(np.float32)
    genes = pd.DataFrame(index=[*TABLE, "ERBB2", "__no_feature"])
    data = anndata.AnnData(np.log1p(counts), SHEET.iloc[::-1], genes, layers={"counts": store(counts)})
    dataset = read_given(data, {"layer": "counts"})
    assert by_sample(dataset) == COUNTED
    assert dataset.samples["arm"].to_dict() == ARMS
    assert sparse.issparse(dataset.matrix) == (store is not np.array)
    np.testing.assert_array_equal(sparse.csr_matrix(data.layers["counts"]).toarray(), counts)


def test_a_screen_in_memory_may_be_wide_or_long():
    wide = pd.DataFrame({"a": [1.0, 2, 3], "b": [4.0, 5, 6]}, TABLE.index)
    long = wide.reset_index(names="line").melt("line", var_name="drug", value_name="response")
    for screen in (wide, wide.T, long, long.set_index(["line", "drug"])):
        responses = read_given(TABLE, responses=screen).responses
        assert responses.pivot(index="sample", columns="treatment")["response"].to_dict() == wide.to_dict()


def test_a_class_called_na_can_be_kept(tmp_path):
    sheet = "sample,region\nS1,NA\nS2,EU\n007,\n"
    lost = read_texts(tmp_path, samples=sheet)
    assert noted(lost, "mapped", "taken as missing in samples.csv") == (1, "region (1 x NA)")
    declared = read_texts(tmp_path, samples=sheet, samples_keys={"not_missing": ["NA"]})
    typed = read_given(TABLE, samples=pd.Series(["NA", "EU", None], TABLE.index, name="region"))
    for dataset in (declared, typed):
        assert dataset.samples["region"].dropna().to_dict() == {"S1": "NA", "S2": "EU"}


def test_a_word_among_a_frames_numbers_is_refused_at_its_place():
    matrix = pd.DataFrame({"TP53": [1, 2, "about 3", 4, 5], "MYC": 7}, [f"S{i}" for i in range(5)])
    with pytest.raises(InputError, match='column "TP53", row S2: "about 3" is not a number'):
        read_given(matrix)


def test_mutations_in_memory_are_read_as_a_maf_file():
    calls = pd.DataFrame({"Hugo_Symbol": ["TP53", "MYC"], "Tumor_Sample_Barcode": ["S1", "S2"]})
    dataset = read_given(calls.assign(Variant_Classification="Missense_Mutation"), {"scale": "mutations"})
    assert list(dataset.features.index) == ["MYC", "TP53"]
    assert dataset.matrix.tolist() == [[0, 1], [1, 0]]


def test_numeric_ids_in_a_column_are_not_joined_by_row_number():
    matrix = TABLE.set_axis([101, 102, 103]).reset_index(names="pid")
    sheet = pd.DataFrame({"pid": [103, 102, 101], "arm": ["C", "B", "A"]})
    dataset = read_given(matrix, samples=sheet)
    assert dataset.samples["arm"].to_dict() == {"101": "A", "102": "B", "103": "C"}
    assert dataset.matrix.shape == (3, 3)
    with pytest.raises(InputError, match='differ in "pid" on rows of the same number'):
        read_given(matrix, samples=sheet[:2])
