import numpy as np
import pandas as pd
import pytest

import raw_files as raw
from data.small_files import frame, noted, read_files, write
from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.matrices import read_matrix

TABLES = {
    "maxquant": "Protein IDs\tMajority protein IDs\tPeptides S1\tIntensity\tIntensity S1\tIntensity S2\t"
    "LFQ intensity S1\tLFQ intensity S2\tReverse\tPotential contaminant\tOxidation (M) site IDs\n"
    "tr|A0A024R5Z9|A_HUMAN;sp|P04637|P53_HUMAN\t\t3\t9\t1\t2\t5000\t6000\t\t\t1\n"
    "12;13;14\n"
    "sp|P01106|MYC_HUMAN;sp|P00533|EGFR_HUMAN\t\t3\t9\t1\t2\t700\t800\t\t\t2;3\n"
    "P04626;CON__P04626\t\t3\t9\t1\t2\t900\t900\t\t+\t\n"
    "Q15019\t\t3\t9\t1\t2\t900\t0\t+\t\t\n",
    "maxquant_tmt": "Protein IDs\tReporter intensity corrected 1\tReporter intensity corrected 1 S1\t"
    "Reporter intensity corrected 1 S2\tReporter intensity count 1 S1\n"
    "P04637\t9\t5000\t6000\t3\nP01106\t9\t700\t800\t4\n",
    "diann": "Protein.Group\tProtein.Names\tGenes\tFirst.Protein.Description\tN.Sequences\t"
    "D:\\runs\\S1.raw\t/data/S2.d\nP04637\tP53_HUMAN\tTP53\t\t4\t5000\t6000\n"
    "P01106;P00533\tMYC_HUMAN\tMYC;EGFR\tMyc\t2\t700\t800\ncRAP-P04626\tX\tERBB2\t\t2\t900\t\n",
    "diann_genes": "Genes\tN.Sequences\tS1.mzML\tS2.mzML\nTP53\t4\t5000\t6000\nMYC;EGFR\t4\t700\t800\n",
    "fragpipe": "Protein\tProtein ID\tEntry Name\tGene\tProtein Length\tS1 Spectral Count\tS1 Intensity\t"
    "S2 Intensity\tS1 MaxLFQ Intensity\tS2 MaxLFQ Intensity\tS1 MaxLFQ Unique Intensity\tIndistinguishable Proteins\n"
    "sp|P04637|P53_HUMAN\tP04637\tP53_HUMAN\tTP53\t393\t3\t1\t2\t5000\t6000\t5\t\n"
    "sp|P01106|MYC_HUMAN\tP01106\tMYC_HUMAN\t\t439\t3\t1\t2\t700\t800\t5\t\n"
    "contam_sp|P04626|ERBB2_HUMAN\tP04626\tERBB2_HUMAN\tERBB2\t9\t3\t1\t2\t900\t900\t5\t\n",
    "tmt_integrator": "Index\tNumberPSM\tProteinID\tMaxPepProb\tReferenceIntensity\tS1\tS2\n"
    "TP53\t3\tP04637\t1\t20\t5000\t6000\nMYC\t3\tP01106\t1\t20\t700\t800\n",
    "edited": "Gene names,S1,S2\nTP53;P53X,5000,6000\nMYC,700,800\nREV__EGFR,900,900\n",
}


@pytest.mark.parametrize("name", TABLES)
def test_each_tools_table_gives_the_intensities_of_real_proteins_by_gene(tmp_path, name):
    values = frame(read_files(write(tmp_path, "proteins.txt", TABLES[name]), "intensity"))
    assert values.to_dict("list") == {"TP53": [5000, 6000], "MYC": [700, 800]}
    assert list(values.index) == (["1 S1", "1 S2"] if name == "maxquant_tmt" else ["S1", "S2"])


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("maxquant", ["S1", "S2"]),
        ("maxquant", ["LFQ intensity S1", "LFQ intensity S2"]),
        ("diann", ["S1", "S2"]),
        ("diann", ["D:\\runs\\S1.raw", "/data/S2.d"]),
        ("diann_genes", ["S1.raw", "S2.raw"]),
    ],
)
def test_a_sheet_may_name_the_sample_or_its_column(tmp_path, name, ids):
    sheet = raw.tsv(tmp_path / "s.tsv", {"sample": ids[::-1], "y": ["b", "a"]})
    dataset = read_files(write(tmp_path, "p.txt", TABLES[name]), "intensity", samples={"path": str(sheet)})
    assert dict(zip(dataset.samples["y"], frame(dataset)["MYC"], strict=True)) == {"a": 700, "b": 800}


def test_what_is_left_out_is_listed_and_another_measure_can_be_read(tmp_path):
    path = raw.maxquant(tmp_path / "proteinGroups.txt.gz", raw.intensities())
    dataset = read_files(path, "intensity", identifiers="none")
    assert noted(dataset, "dropped", "decoys") == (1, "REV__P04637")
    assert noted(dataset, "dropped", "contaminants") == (1, "KRT1")
    assert noted(dataset, "dropped", "modified site") == (1, "EGFR")
    assert "Deamidation (NQ) site IDs" in noted(dataset, "dropped", "not the samples' intensities")[1]
    ibaq = read_files(path, "intensity", {"layer": "iBAQ"}, identifiers="none")
    np.testing.assert_allclose(ibaq.matrix, 3 * dataset.matrix, rtol=1e-6)
    with pytest.raises(InputError, match='no `layer` "LFQ"'):
        read_files(path, "intensity", {"layer": "LFQ"})


def test_a_tools_table_in_memory_reads_as_its_file(tmp_path):
    path = write(tmp_path, "p.txt", TABLES["fragpipe"])
    found = read_matrix(MatrixFile(path="table"), in_memory={"table": pd.read_csv(path, sep="\t")})
    assert (found.samples, found.values.tolist()) == (["S1", "S2"], [[5000, 700], [6000, 800]])


def test_precursors_are_refused_with_the_file_to_give(tmp_path):
    table = pd.DataFrame({"Protein.Group": ["P04637"], "Precursor.Id": ["AAK2"], "S1.raw": [5.5]})
    with pytest.raises(InputError, match=r"give DIA-NN's report\.pg_matrix\.tsv"):
        read_files(raw.tsv(tmp_path / "report.pr_matrix.tsv", table), "intensity")
