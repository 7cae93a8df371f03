import pandas as pd
import pytest

import raw_files as raw
from data.small_files import noted, read_files, write
from priortab.config.outcomes import CohortConfig
from priortab.data.outcomes import labelled_rows
from priortab.errors import InputError
from priortab.io.account import ProcessingLog

BARCODES = ["TCGA.AB.0001.01A.11R", "TCGA.AB.0001.11A.11R", "TCGA.AB.0002.01A.11R"]


def joined(folder, *sheets, ids=("S1", "S2", "S3")):
    matrix = write(folder, "m.csv", f"gene,{','.join(ids)}\nTP53{',100' * len(ids)}\nMYC{',70' * len(ids)}\n")
    paths = [{"path": str(write(folder, f"sheet{i}.csv", text))} for i, text in enumerate(sheets, 1)]
    return read_files(matrix, samples=paths)


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("ids", "sheets"),
    [
        ("S1 S2 S3", ["sample,arm\nS1,x\nS2,x\nS3,x\n", "name,y\nS3,b\nS2,a\nS1,a\n"]),
        ("S1 S2 S3", ["sample,y\nS1,a\nS2,a\n", "sample,y\nS3,b\n"]),
        ("S1 S2 S3", ["sample,patient\nS1,P1\nS2,P1\nS3,P2\n", "code,y\nP2,b\nP1,a\nP9,c\n"]),
        ("S1 S2 S3", ["sample,site\nS1,Oslo\nS2,Oslo\nS3,Rome\n", "site,y\nRome,b\nOslo,a\n"]),
        ("1 2 3", ["sample,patient\n1,3\n2,3\n3,1\n", "age,Subject ID,y\n3,1,b\n1,3,a\n2,2,c\n"]),
        (
            "1 2 3",
            ["sample,patient\n1,P1\n2,P1\n3,P2\n", "no,patient,visit,y\n1,P1,x,a\n2,P1,z,a\n3,P2,x,b\n"],
        ),
        ("S1 S2 S3", ["aliquot,case_submitter_id,y\nS1,P1,a\nS2,P2,a\nS3,P2,b\n"]),
        (" ".join(BARCODES), ["bcr_patient_barcode,y\nTCGA-AB-0002,b\nTCGA-AB-0001,a\n"]),
    ],
)
def test_sheets_join_by_sample_by_patient_or_by_barcode_in_any_order(tmp_path, ids, sheets, order):
    assert joined(tmp_path, *sheets[::order], ids=ids.split()).samples["y"].tolist() == ["a", "a", "b"]


def test_a_tumours_row_is_not_given_to_its_patients_normal_tissue(tmp_path):
    sheet = "specimen barcode,patient,y\nTCGA-AB-0001-01,TCGA-AB-0001,a\nTCGA-AB-0002-01,TCGA-AB-0002,b\n"
    assert list(joined(tmp_path, sheet, ids=BARCODES).samples.index) == BARCODES[::2]


def test_sheets_that_disagree_keep_both_columns_and_say_so(tmp_path):
    dataset = joined(tmp_path, "sample,y\nS1,a\nS2,a\nS3,b\n", "sample,y\nS1,A\nS2,b\nS3,b\n")
    assert dataset.samples.loc["S2", ["y", "y (sheet2.csv)"]].tolist() == ["a", "b"]
    assert noted(dataset, "kept", "disagrees with an earlier sheet in y")


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("patient,y\nP1,a\nP1,b\n", "sheet2.csv repeats"),
        ("patient,y\nQ7,a\nQ8,b\n", "sheet2.csv have no samples in"),
    ],
)
def test_a_sheet_that_cannot_be_joined_is_refused(tmp_path, sheet, message):
    with pytest.raises(InputError, match=message):
        joined(tmp_path, "sample,patient\nS1,P1\nS2,P1\nS3,P2\n", sheet)


def test_a_gdc_clinical_sheet_gives_the_primary_diagnosis_and_blanks_what_differs(tmp_path):
    clinical, _ = raw.gdc_clinical(["TCGA-AB-0001", "TCGA-AB-0002"])
    dataset = joined(tmp_path, clinical.to_csv(index=False), ids=BARCODES)
    assert dataset.samples["diagnoses.ajcc_stage"].tolist() == ["II"] * 3
    assert dataset.samples["Tissue Type"].tolist() == ["Tumor", "Normal", "Tumor"]
    assert dataset.samples["treatments.treatment_type"].isna().all()
    assert noted(dataset, "merged", "whose rows differ") == (1, "treatments.treatment_type")


def test_keep_takes_the_rows_with_all_the_wanted_values_and_refuses_an_unknown_one(tmp_path):
    ids = [f"S{i}" for i in range(6)]
    table = pd.DataFrame(
        {"sample": ids, "arm": [*"AABBCA"], "visit": [1, 1, 1.0, 2, 1, None], "y": [*"ababab"]}
    )
    dataset, account = joined(tmp_path, table.to_csv(index=False), ids=ids), ProcessingLog()

    def rows(**keep):
        return labelled_rows(
            dataset, CohortConfig(task="classification", target="y", keep=keep), "s", account
        )[0]

    assert rows(arm=["a", "B"], visit=1)["sample"].tolist() == ["S0", "S1", "S2"]
    assert [entry[4] for entry in account.entries] == ["S4", "S3, S5"]
    with pytest.raises(InputError, match='column "arm" has no value "D"; choose from A, B, C'):
        rows(arm="D")
