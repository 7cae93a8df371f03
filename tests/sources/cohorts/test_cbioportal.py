import tarfile

import numpy as np
import pytest

from data.small_files import GENES, frame, noted, write
from priortab.config.datasets import parse_dataset
from priortab.errors import InputError
from priortab.sources.cohorts import cbioportal

COMMENTS = "#Label\tLabel\n#Description\tDescription\n#STRING\tSTRING\n#1\t1\n"
STUDY = {
    "data_clinical_sample.txt": COMMENTS + "PATIENT_ID\tSAMPLE_ID\nP1\tMB-1\nP2\tMB-2\nP2\tMB-3\nP4\tMB-4\n",
    "data_clinical_patient.txt": COMMENTS + "PATIENT_ID\tOS_STATUS\nP2\t0:LIVING\nP1\t1:DECEASED\nP4\t \n",
    "data_mrna.txt": "Hugo_Symbol\tEntrez_Gene_Id\tMB-3\tMB-2\tMB-1\n\t7157\t3.5\t2.5\t1.5\n"
    "KMT2D\t\t6\t5\t4\nKMT2D\t8085\t8\tNA\t6\nMYC\t4609\t1\t1\t1\n",
    "normals/data_mrna.txt": "Hugo_Symbol\tMB-1\nTP53\t9.5\n",
    "data_mutations.txt": "#Sequenced_Samples: MB-1 MB-2 MB-3\n"
    "Hugo_Symbol\tEntrez_Gene_Id\tVariant_Classification\tTumor_Sample_Barcode\n"
    "MLL2\t\tFrame_Shift_Del\tMB-1\nTP53\t\tSilent\tMB-1\n",
    "case_lists/cases_sequenced.txt": "stable_id: study_sequenced\ncase_list_ids: MB-1\tMB-2\n",
}
MATRICES = {
    "expression": {"member": "data_mrna.txt", "scale": "log"},
    "mutation": {"member": "data_mutations.txt", "scale": "mutations"},
}


def read(folder, matrices=MATRICES, packed=False, **members):
    for name, text in (STUDY | members).items():
        if text is not None:
            write(folder / "study", name, text)
    if packed:
        with tarfile.open(folder / "study.tar.gz", "w:gz") as archive:
            archive.add(folder / "study", "study")
    path = str(folder / ("study.tar.gz" if packed else "study"))
    return cbioportal.read(
        parse_dataset({"reader": "cbioportal", "path": path, "matrices": matrices}), {}, GENES
    )


@pytest.mark.parametrize("packed", [False, True])
def test_a_study_joins_expression_samples_and_patients_by_name(tmp_path, packed):
    dataset = read(tmp_path, packed=packed)
    assert frame(dataset)["TP53"].to_dict() == {"MB-1": 1.5, "MB-2": 2.5, "MB-3": 3.5}
    assert frame(dataset)["KMT2D"].to_dict() == {"MB-1": 5, "MB-2": 5, "MB-3": 7}
    assert dataset.samples["OS_STATUS"].to_dict() == {
        "MB-1": "1:DECEASED",
        "MB-2": "0:LIVING",
        "MB-3": "0:LIVING",
    }
    assert noted(dataset, "dropped", "not in data_mrna.txt") == (1, "MB-4")


def test_unsequenced_is_not_wild_type(tmp_path):
    dataset = read(tmp_path)
    np.testing.assert_array_equal(
        frame(dataset).loc[["MB-1", "MB-2", "MB-3"], "KMT2D:mutation"], [1, 0, np.nan]
    )
    assert dataset.features.loc["KMT2D:mutation", "gene"] == "KMT2D"
    assert "TP53:mutation" not in dataset.features.index
    assert noted(dataset, "kept", "not sequenced") == (1, "MB-3")


@pytest.mark.parametrize(
    ("lists", "egfr"),
    [({}, np.nan), ({"data_gene_panel_small.txt": "stable_id: SMALL\ngene_list:\tTP53\tEGFR\n"}, 0)],
)
def test_a_gene_off_a_samples_panel_is_not_wild_type(tmp_path, lists, egfr):
    calls = [("TP53", "MB-1"), ("EGFR", "MB-3"), ("MYC", "MB-3")]
    members = {
        "data_mutations.txt": "Hugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\n"
        + "".join(f"{gene}\t{sample}\tMissense_Mutation\n" for gene, sample in calls),
        "data_gene_panel_matrix.txt": "SAMPLE_ID\tmutations\nMB-3\tWXS\nMB-1\tSMALL\nMB-2\tSMALL\nMB-4\tNA\n",
    }
    mutated = frame(read(tmp_path, **members, **lists)).sort_index()
    np.testing.assert_array_equal(
        mutated[["TP53:mutation", "EGFR:mutation", "MYC:mutation"]],
        [[1, egfr, np.nan], [0, egfr, np.nan], [0, 1, 1]],
    )


def test_a_few_negative_values_among_unlogged_ones_become_zero(tmp_path):
    rows = "".join(f"{number}\t100.5\t200.5\t300.5\n" for number in [1956, 4609] * 10)
    text = "Entrez_Gene_Id\tMB-1\tMB-2\tMB-3\n7157\t-0.4\t50\t60\n" + rows
    dataset = read(tmp_path, {"expression": {"member": "rsem.txt", "scale": "linear"}}, **{"rsem.txt": text})
    assert frame(dataset)["TP53"].tolist() == [0, 50, 60]


def test_a_wrong_member_is_refused_with_the_nearest(tmp_path):
    with pytest.raises(InputError, match=r'has no member "data_rna\.txt"; did you mean "data_mrna\.txt"'):
        read(tmp_path, {"expression": {"member": "data_rna.txt", "scale": "log"}})


def meta(datatype, file, **more):
    fields = {"cancer_study_identifier": "study", "datatype": datatype, "data_filename": file, **more}
    return "".join(f"{key}: {value}\r\n" for key, value in fields.items())


@pytest.mark.parametrize("packed", [False, True])
def test_meta_files_name_the_data_files_as_in_cbioportals_own_test_study(tmp_path, packed):
    calls = "Hugo_Symbol\tVariant_Classification\tTumor_Sample_Barcode\n"
    calls += "TP53\tSplice_Site\tMB-1\nMYC\tSplice_Site\tMB-3\n"
    members = {
        "meta_study.txt": "cancer_study_identifier: study\n",
        "meta_samples.txt": meta("SAMPLE_ATTRIBUTES", "biopsies.tsv"),
        "biopsies.tsv": STUDY["data_clinical_sample.txt"],
        "meta_patients.txt": meta("PATIENT_ATTRIBUTES", "people.tsv"),
        "people.tsv": STUDY["data_clinical_patient.txt"],
        "meta_cna_discrete.txt": meta("DISCRETE_LONG", "data_cna_discrete.txt", stable_id="gistic"),
        "data_cna_discrete.txt": "Hugo_Symbol\tEntrez_Gene_Id\tSample_Id\tValue\tcbp_driver\n"
        "MYC\t4609\tMB-1\t2\t\nMYC\t4609\tMB-2\t-1\t\n\t1956\tMB-3\t1\tPutative_Driver\n",
        "meta_mutations_extended.txt": meta("MAF", "calls.maf", stable_id="mutations"),
        "calls.maf": "#version 2.4\n" + calls,
        "meta_gene_panel_matrix.txt": meta("GENE_PANEL_MATRIX", "panels.tsv"),
        "panels.tsv": "SAMPLE_ID\tmutations\tgistic\nMB-1\tSMALL\tNA\nMB-2\tSMALL\tNA\nMB-3\tNA\tSMALL\n",
        "gene_panel_example.txt": "stable_id: SMALL\ngene_list:\tTP53\tEGFR\n",
        "case_lists/profiled.txt": "stable_id: study_sequenced\ncase_list_ids: MB-1\tMB-2\tMB-3\n",
    }
    matrices = {
        "cna": {"member": "gistic", "scale": "as_is"},
        "maf": {"member": "calls.maf", "scale": "mutations"},
    }
    dataset = read(tmp_path, matrices, packed, **dict.fromkeys(STUDY) | members)
    assert dataset.samples["OS_STATUS"].tolist() == ["1:DECEASED", "0:LIVING", "0:LIVING"]
    np.testing.assert_array_equal(
        frame(dataset)[["MYC", "EGFR", "TP53:maf", "MYC:maf"]].T,
        [[2, -1, np.nan], [np.nan, np.nan, 1], [1, 0, 0], [np.nan, np.nan, 1]],
    )


@pytest.mark.parametrize(
    "name", ["data_clinical_patients.txt", "data_clinical_supp_survival.txt", "data_patients.txt"]
)
def test_a_patient_file_of_another_name_is_read_without_a_meta_file(tmp_path, name):
    dataset = read(tmp_path, **{"data_clinical_patient.txt": None, name: STUDY["data_clinical_patient.txt"]})
    assert dataset.samples.loc["MB-1", "OS_STATUS"] == "1:DECEASED"


def test_a_patient_file_that_a_meta_file_names_and_the_study_lacks_is_reported(tmp_path):
    dataset = read(tmp_path, **{"meta_patients.txt": meta("PATIENT_ATTRIBUTES", "people.tsv")})
    assert noted(dataset, "kept", "the columns of people.tsv are left out")
