import numpy as np
import openpyxl
import pandas as pd
import pytest

from data.small_files import COUNTS, noted, read_files, read_texts, write
from priortab.config.experiments import ExperimentConfig
from priortab.data.dataset import Dataset
from priortab.data.outcomes import labelled_rows
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_classes, as_numbers

SHEET = "sample,weight,arm\nS1,61.5,A\nS2,70,B\n007,1080.25,A\n"


def labelled(dataset, **experiment):
    account = ProcessingLog()
    config = ExperimentConfig(dataset="study", **experiment)
    return *labelled_rows(dataset, config, "samples.csv", account), account


@pytest.mark.parametrize(
    "sheet",
    [
        SHEET,
        "arm,weight,sample\nA,1080.25,007\nC,1,S9\nB,70,S2\nA,61.5,S1\n",
        "\ufeffsample;weight;arm\r\nS1;61,5;A\r\nS2;70;B\r\n007;1.080,25;A\r\n",
        "Clinical data,,\n,,\n Sample , Weight , Arm \n S1 ,61.5, A\n,,\nS2,70,B\n007,1080.25,A\n",
        SHEET.replace("007", "7").replace("S1", "s1"),
        SHEET + "S2,70,B\n",
    ],
    ids=[
        "plain",
        "reordered with extras",
        "european",
        "titled and spaced",
        "IDs respelt",
        "row pasted twice",
    ],
)
def test_a_sheet_as_people_save_it_annotates_the_right_samples(tmp_path, sheet):
    table, _, _ = labelled(
        read_texts(tmp_path, samples=sheet), task="regression", target="weight", covariates=["arm"]
    )
    assert table[["sample", "target", "covariate:arm"]].to_numpy().tolist() == [
        ["S1", 61.5, "A"],
        ["S2", 70, "B"],
        ["007", 1080.25, "A"],
    ]


def test_ids_that_differ_only_in_zeros_stay_apart(tmp_path):
    dataset = read_texts(tmp_path, COUNTS.replace("S2", "7"), samples="sample,arm\n7,B\n007,A\n")
    assert dataset.samples["arm"].to_dict() == {"7": "B", "007": "A"}
    assert noted(dataset, "dropped", "not in samples.csv") == (1, "S1")


def test_samples_with_no_label_are_left_out_and_counted(tmp_path):
    dataset = read_texts(tmp_path, samples=SHEET.replace("70", "N/A"))
    table, _, account = labelled(dataset, task="regression", target="weight")
    assert table["sample"].tolist() == ["S1", "007"]
    assert account.entries == [("samples", "dropped", 1, "no weight", "S2")]


def test_one_class_in_several_spellings_is_one_class():
    written = ["Luminal A", "luminal a", "Luminal  A.", "Luminal A", "HER2+", "HER2-", "1", "1.0"]
    assert as_classes(pd.Series(written)).tolist() == [*["Luminal A"] * 4, "HER2+", "HER2-", "1", "1"]


def test_composed_and_separate_accents_name_one_patient(tmp_path):
    dataset = read_texts(tmp_path, samples="sample,patient\nS1,Zo\u00eb\nS2,Zoe\u0308\n")
    assert dataset.samples["patient"].tolist() == ["Zoë", "Zoë"]


def test_a_word_among_numbers_is_refused_with_its_sample(tmp_path):
    dataset = read_texts(tmp_path, samples=SHEET.replace("70", ">89"))
    with pytest.raises(InputError, match='column "weight", sample S2: ">89" is not a number'):
        as_numbers(dataset.samples["weight"], "samples.csv")


def test_a_saved_dataset_keeps_odd_names_and_missing_values(tmp_path):
    sheet = "sample,ER/PR %,_index\nS1,=1+1,a\nS2,,b\n007,007,c\n"
    dataset = read_texts(
        tmp_path, samples=sheet, responses="sample,drug,auc\nS1,5-FU,1\nS2,5-FU,2\n007,a + b,3\n"
    )
    dataset.save(tmp_path / "study.h5ad")
    loaded = Dataset.load(tmp_path / "study.h5ad")
    assert loaded.samples["ER/PR %"].fillna("missing").to_dict() == {
        "S1": "=1+1",
        "S2": "missing",
        "007": "007",
    }
    assert loaded.treatments == {"5-FU": ["5-FU"], "a + b": ["a", "b"]}
    pd.testing.assert_frame_equal(loaded.responses, dataset.responses)
    np.testing.assert_array_equal(loaded.matrix, dataset.matrix)


def test_a_cell_merged_over_several_samples_belongs_to_each(tmp_path):
    book = openpyxl.Workbook()
    for row in [[], [None, "patient", "sample"], [None, "P1", "S1"], [None, None, "S2"], [None, None, "007"]]:
        book.active.append(row)
    book.active.merge_cells("B3:B4")
    book.save(tmp_path / "sheet.xlsx")
    dataset = read_files(
        write(tmp_path, "counts.csv", COUNTS), samples={"path": str(tmp_path / "sheet.xlsx")}
    )
    assert dataset.samples["patient"].dropna().to_dict() == {"S1": "P1", "S2": "P1"}
