import zipfile

import pandas as pd
import pytest

from data.small_files import GENES, frame, noted, write
from priortab.config.datasets import parse_dataset
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.sources.cohorts import gdsc
from priortab.sources.columns import convert_workbook

COUNTS_2019 = (
    "model_id,,SIDM1,SIDM2,SIDM3\nmodel_name,,5637,22,7860\n"
    "dataset_name,,Sanger RNASeq,Broad (CCLE) RNASeq,Sanger RNASeq\ngene_id,symbol,,,\n"
    "SIDG1,TP53,100,200,300\nSIDG2,MARCH1,4,5,6\nSIDG3,MYC,7,,9\n"
)
COUNTS_2022 = COUNTS_2019.replace("gene_id,", "data_source,,Sanger,Broad,Sanger\ngene_id,").replace(
    "200", " 200 "
)


def assay(screen, drug_id, name, values):
    return pd.DataFrame(
        [(f"line{line:02}", drug_id, name, value, screen) for line, value in values.items()],
        columns=["sample", "drug_id", "treatment", "ln_ic50", "screen"],
    )


def merged(*assays):
    return gdsc.one_assay_a_drug(pd.concat(assays, ignore_index=True), ProcessingLog())


def test_a_drug_screened_twice_is_put_on_the_scale_of_gdsc2():
    first = assay("gdsc1", "1", "Venotoclax", {line: line for line in range(15)} | {0: 9})
    second = assay("gdsc2", "2", "Venetoclax", {line: line + 0.86 for line in range(12)})
    responses = merged(first, second)
    assert set(responses["treatment"]) == {"Venetoclax"}
    assert responses["ln_ic50"].tolist() == pytest.approx([line + 0.86 for line in range(15)])


def test_an_assay_with_too_few_shared_lines_to_place_it_is_left_out():
    first = assay("gdsc1", "1", "Drug", dict.fromkeys(range(9, 30), 5.0))
    second = assay("gdsc2", "1", "Drug", dict.fromkeys(range(12), 1.0))
    assert merged(first, second)["ln_ic50"].tolist() == [1.0] * 12


def sources(folder, counts):
    columns = ["DATASET", "SANGER_MODEL_ID", "DRUG_ID", "DRUG_NAME", "LN_IC50"]
    screens = {
        "gdsc1": [("GDSC1", "SIDM1", 1, 123829, 1.5), ("GDSC1", "SIDM3", 1, 123829, 2.5)],
        "gdsc2": [("GDSC2", "SIDM2", 2, "GSK-LSD1-2HCl ", -3)],
    }
    for name, rows in screens.items():
        pd.DataFrame(rows, columns=columns).to_excel(folder / f"{name}.xlsx", index=False)
    convert_workbook(folder / "gdsc2.xlsx", [0], folder / "gdsc2")
    with zipfile.ZipFile(folder / "rnaseq.zip", "w") as archive:
        archive.writestr("rnaseq_fpkm_20191101.csv", "not read")
        archive.writestr("rnaseq_read_count_20191101.csv", counts)
    models = "cancer_type,model_id,tissue,model_name\nLung Adenocarcinoma,SIDM1,Lung,5637\n"
    models += "Non-Small Cell Lung Carcinoma,SIDM2,Lung,22\nMelanoma,SIDM3,Skin,7860\n"
    genes = "gene_id,entrez_id,hgnc_id\nSIDG1,7157.0,\nSIDG2,55016.0,HGNC:26077\nSIDG3,4609.0,HGNC:7553\n"
    return {
        "gdsc1": str(folder / "gdsc1.xlsx"),
        "gdsc2": str(folder / "gdsc2"),
        "gdsc_rnaseq": str(folder / "rnaseq.zip"),
        "gdsc_models": str(write(folder, "models.csv", models)),
        "gdsc_genes": str(write(folder, "genes.csv", genes)),
    }


@pytest.mark.parametrize("counts", [COUNTS_2019, COUNTS_2022], ids=["2019", "2022"])
def test_a_cancer_type_gets_its_lines_counts_and_responses(tmp_path, counts):
    config = parse_dataset({"reader": "gdsc", "cancer_type": "Non-Small Cell Lung Carcinoma"})
    dataset = gdsc.read(config, sources(tmp_path, counts), GENES)
    assert frame(dataset).to_dict() == {
        "TP53": {"SIDM1": 100, "SIDM2": 200},
        "MARCHF1": {"SIDM1": 4, "SIDM2": 5},
    }
    assert dataset.responses.to_numpy().tolist() == [["SIDM1", "123829", 1.5], ["SIDM2", "GSK-LSD1-2HCl", -3]]
    assert dataset.normalisation["expression"].scale == "counts"
    assert noted(dataset, "dropped", "not measured in every line") == (1, "MYC")


def test_an_unknown_cancer_type_is_refused_with_the_nearest(tmp_path):
    config = parse_dataset({"reader": "gdsc", "cancer_type": "melanomas"})
    with pytest.raises(InputError, match='did you mean "Melanoma"'):
        gdsc.read(config, sources(tmp_path, COUNTS_2019), GENES)
