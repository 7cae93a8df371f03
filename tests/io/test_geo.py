import numpy as np
import pandas as pd
import pytest

import raw_files as raw
from data.small_files import GENES, frame, noted, read_files
from priortab.data.genes import GeneTable
from priortab.data.inference import infer
from priortab.errors import InputError
from priortab.io.formats.characteristics import by_key

IDS = ["GSM1", "GSM2", "GSM3"]
VALUES = pd.DataFrame(np.arange(18).reshape(6, 3) + 1.5, [f"p{i}" for i in range(6)], IDS)
SHIFTED = [
    ["stage: IV", "grade: low", "surgery: complete"],
    ["stage: III", "substage: C", "Grade: high", "surgery: none"],
    ["grade: NA"],
]


def test_characteristics_are_read_by_key_from_a_series_and_from_its_exported_sheet(tmp_path):
    series = raw.series_matrix(tmp_path / "series.txt.gz", VALUES, SHIFTED)
    headings = ["characteristics_ch1", *(f"characteristics_ch1.{i}" for i in (1, 2, 3))]
    sheet = raw.tsv(tmp_path / "pheno.tsv", pd.DataFrame(SHIFTED, columns=headings).assign(geo_accession=IDS))
    plain = raw.tsv(tmp_path / "values.tsv", VALUES.rename_axis("probe").reset_index())
    for path, keys in ((series, {}), (plain, {"samples": {"path": str(sheet)}})):
        samples = read_files(path, "log", identifiers="none", **keys).samples.fillna("-")
        assert samples["grade"].tolist() == ["low", "high", "-"]
        assert samples["surgery"].tolist() == ["complete", "none", "-"]
        assert "characteristics_ch1.1" not in samples


@pytest.mark.parametrize(
    ("cell", "columns"),
    [
        ("age: 61; sex: F", {"age": "61", "sex": "F"}),
        ("Age=61, ER=pos", {"Age": "61", "ER": "pos"}),
        ("site: liver, left lobe", {"site": "liver, left lobe"}),
        ("status (1=dead): 1", {"status (1=dead)": "1"}),
        ("event (0: censored; 1: dead): 1", {"event (0: censored; 1: dead)": "1"}),
        ("ki67:12", {"ki67": "12"}),
        ("time: 10:30", {"time": "10:30"}),
        ("primary tumour", {"characteristics_ch1": "primary tumour"}),
    ],
)
def test_a_cell_may_hold_several_characteristics_or_no_key(cell, columns):
    assert (
        by_key(pd.DataFrame({"characteristics_ch1": [cell]}), keep_aligned=False).iloc[0].to_dict() == columns
    )


@pytest.mark.parametrize(
    "listed",
    [
        {"Gene Symbol": ["TP53", "TP53", "EGFR /// MIR1", "MYC /// ERBB2", "---", "ERBB2"]},
        {"Gene ID": ["7157", "7157", "1956///9", "4609///2064", "", "2064"], "Gene title": 'a 5" end'},
        {
            "gene_assignment": [
                "NM_1 // TP53 // p53 // 17p // 7157 /// NM_2 // TP53 // p53 // 17p // 7157",
                "NM_2 // TP53 // p53 // 17p // 7157",
                "NR_1 // MIR1 // a/b // 7p // 9 /// NM_3 // EGFR // receptor // 7p // 1956",
                "NM_4 // MYC // myc // 8q // 4609 /// NM_5 // ERBB2 // kinase // 17q // 2064",
                "---",
                "NM_5 // ERBB2 // kinase // 17q // 2064",
            ]
        },
    ],
)
def test_a_genes_probes_are_averaged_and_a_probe_of_two_coding_genes_is_dropped(tmp_path, listed):
    platform = raw.platform(tmp_path / "GPL9.txt", pd.DataFrame({"ID": VALUES.index, **listed})[::-1])
    dataset = read_files(
        raw.series_matrix(tmp_path / "s.txt", VALUES, SHIFTED), "log", {"gene_map": str(platform)}
    )
    assert frame(dataset).loc["GSM1"].to_dict() == {"TP53": 3, "EGFR": 7.5, "ERBB2": 16.5}
    assert noted(dataset, "dropped", "several genes") == (1, "p3")
    assert noted(dataset, "dropped", "no gene") == (1, "p4")


def test_a_dataset_gives_its_subsets_and_its_own_symbols(tmp_path):
    subsets = [("RCC", "GSM1,GSM3", "disease state"), ("normal", "GSM2", "disease state")]
    text = "^DATABASE = Geo\n" + "".join(
        f"^SUBSET = x\n!subset_description = {value}\n!subset_sample_id = {ids}\n!subset_type = {kind}\n"
        for value, ids, kind in subsets
    )
    text += "!dataset_table_begin\nID_REF\tIDENTIFIER\tGSM1\tGSM2\tGSM3\tGI\n"
    text += "1_at\tTP53\t1.5\tnull\t3\t99\n2_at\tMYC\t4\t5\t6\t99\n!dataset_table_end\n"
    dataset = read_files(raw.write(tmp_path / "GDS1.soft.gz", text), "log")
    np.testing.assert_array_equal(frame(dataset)[["TP53", "MYC"]], [[1.5, 4], [np.nan, 5], [3, 6]])
    assert dataset.samples["disease state"].tolist() == ["RCC", "normal", "RCC"]


def test_numbered_probes_are_not_taken_for_entrez_ids_and_a_platform_beside_them_is_found(tmp_path):
    values = pd.DataFrame(
        np.arange(40).reshape(10, 4) / 7, GENES.table["entrez_id"].to_numpy(), [*IDS, "GSM4"]
    )
    series = raw.series_matrix(tmp_path / "s.txt", values, [["y: a"], ["y: b"]] * 2)
    found = infer({"matrix": {"path": str(series)}}, {"target": "y"}, GENES)
    assert found.dataset_entry["identifiers"] == "none"
    raw.platform(
        tmp_path / "GPL9.annot.gz", {"ID": values.index, "Symbol": GENES.table["symbol"][::-1].to_numpy()}
    )
    found = infer({"matrix": {"path": str(series)}}, {"target": "y"}, GENES)
    assert frame(found.dataset).loc["GSM1", "MTARC1"] == 0


@pytest.mark.parametrize(
    ("change", "platform", "message"),
    [
        (lambda text: text[: text.index('"p4"')], None, "is cut off"),
        (lambda text: text.replace('\t"biopsy 3"', ""), None, "!Sample_title has 2 cells for 3 samples"),
        (lambda text: text.replace("8.5", "high"), None, r'line 16, column "GSM2": "high" is not a number'),
        (
            lambda text: text[: text.index('"p0"')] + "!series_matrix_table_end\n",
            None,
            "no values.*own_counts",
        ),
        (str, {"ID": ["q1", "p1"], "Symbol": "MYC"}, "lists only 17% of the features"),
        (str, {"ID": VALUES.index, "GB_ACC": "U48705"}, "no column of gene symbols or IDs, only ID, GB_ACC"),
    ],
)
def test_a_bad_series_or_platform_is_refused_with_its_cause(tmp_path, change, platform, message):
    path = raw.series_matrix(tmp_path / "s.txt", VALUES, SHIFTED)
    path.write_text(change(path.read_text()))
    keys = {"gene_map": str(raw.platform(tmp_path / "GPL9.txt", platform))} if platform else {}
    with pytest.raises(InputError, match=message):
        read_files(path, "log", keys)


def test_a_real_series_of_liver_has_apolipoproteins_among_its_highest_genes(real_data, example):
    folder = real_data / "raw/geo"
    matrix = {
        "path": str(folder / "GSE14520-GPL571_series_matrix.txt.gz"),
        "gene_map": str(folder / "GPL96.txt.gz"),
    }
    dataset = infer({"matrix": matrix}, {"target": "tissue"}, GeneTable.read(example / "hgnc.tsv.gz")).dataset
    liver = frame(dataset)[dataset.samples["Tissue"] == "Liver Non-Tumor Tissue"]
    assert {"APOA1", "APOA2", "APOH"} <= set(liver.mean().nlargest(20).index)


@pytest.mark.parametrize(
    "change",
    [
        lambda text: text.replace(b'"biopsy 2"', b'"biopsy\r2"').replace(b'A 5"', b"A\r5"),
        lambda text: text.replace(b"\n", b"\r\n").replace(b'"biopsy 2"', b'"biopsy\r2"'),
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b'A 5"', b"At 95\xb0C"),
    ],
)
def test_stray_returns_and_bytes_change_nothing(tmp_path, change):
    path = raw.series_matrix(tmp_path / "s.txt", VALUES, SHIFTED)
    clean = read_files(path, "log", identifiers="none")
    path.write_bytes(change(path.read_bytes()))
    dataset = read_files(path, "log", identifiers="none")
    pd.testing.assert_frame_equal(frame(dataset), frame(clean))
    pd.testing.assert_frame_equal(dataset.samples, clean.samples)


def test_labels_that_are_not_utf8_stay_apart_and_read_rightly_with_their_encoding(tmp_path):
    path = raw.series_matrix(tmp_path / "s.txt", VALUES, [["dose: 5\u00b5"], ["dose: 5\u00b0"], ["dose: 5"]])
    path.write_bytes(path.read_text("utf-8").encode("cp1252"))
    dataset = read_files(path, "log", identifiers="none")
    assert dataset.samples["dose"].nunique() == 3
    assert noted(dataset, "kept", "`encoding`") == (1, "dose")
    dataset = read_files(path, "log", {"encoding": "cp1252"}, identifiers="none")
    assert dataset.samples["dose"].tolist() == ["5\u00b5", "5\u00b0", "5"]


def first_sample(tmp_path, probes, platform):
    """By gene, the first sample's values: 1.5 for the first probe, 4.5 for the second, and so on."""
    series = raw.series_matrix(tmp_path / "s.txt", VALUES[: len(probes)].set_axis(probes), SHIFTED)
    gene_map = raw.platform(tmp_path / "GPL9.txt", platform)
    return frame(read_files(series, "log", {"gene_map": str(gene_map)})).loc["GSM1"].to_dict()


CLARIOM = (
    "NM_1 // RefSeq // a/b (fly), like ({}), transcript variant 2, mRNA. // chr1 /// x // UCSC // (Y), z"
)


@pytest.mark.parametrize(
    ("probes", "platform"),
    [
        (["A_AT", "b_at"], {"ID": ["a_at", "B_at"], "Symbol": ["TP53", "MYC"]}),
        (["a", "A"], {"ID": ["A", "a"], "Symbol": ["MYC", "TP53"]}),
        (["7157_at", "4609_at"], {"ID": ["7157_at", "4609_at"], "SPOT_ID": [7157, 4609]}),
        (["cg1", "cg2"], {"ID": ["cg1", "cg2"], "CHR": [1, 9], "UCSC_RefGene_Name": ["TP53;TP53", "MYC"]}),
        (["a", "b"], {"ID": ["a", "b"], "GENE_NAME": "a protein", "Target": ["TP53", "MYC"]}),
        (["a", "b"], {"ID": ["a", "b"], "Symbol": ["TP53", "MYC"], "GENE_ID": [1956, 2064]}),
        (
            ["a", "b"],
            pd.DataFrame(
                [["a", "Coding", CLARIOM.format("TP53")], ["b", "Coding", CLARIOM.format("MYC")]],
                columns=["ID", "SPOT_ID", "SPOT_ID"],
            ),
        ),
    ],
)
def test_a_platforms_genes_are_found_however_it_writes_them(tmp_path, probes, platform):
    assert first_sample(tmp_path, probes, platform) == {"TP53": 1.5, "MYC": 4.5}


def test_an_entrez_id_overrules_a_symbol_that_now_means_another_gene(tmp_path):
    platform = {
        "ID": list("abcd"),
        "Gene Symbol": ["TP53", "MYC", "EGFR", "OLD1 /// EGFR"],
        "ENTREZ_GENE_ID": ["7157", "4609", "2064", "7157 /// 4609"],
    }
    assert first_sample(tmp_path, list("abcd"), platform) == {"TP53": 1.5, "MYC": 4.5, "ERBB2": 7.5}


def test_of_two_colours_the_sample_is_the_channel_that_varies():
    reference, tissues = ["tissue: pool"] * 3, ["tissue: tumour", "tissue: normal", "tissue: tumour"]
    swapped = [reference[0], *tissues[1:]], [tissues[0], *reference[1:]]
    for first, second in ((tissues, reference), (reference, tissues), swapped):
        table = by_key(pd.DataFrame({"characteristics_ch1": first, "characteristics_ch2": second}))
        assert table["tissue"].tolist() == ["tumour", "normal", "tumour"]


@pytest.mark.parametrize("sign", [1, -1])
def test_dye_swaps_are_negated_unless_the_submitter_has(tmp_path, sign):
    ratios = VALUES - 9
    cells = [["tissue: tumour"], ["tissue: normal"], ["tissue: pool"]]
    path = raw.series_matrix(tmp_path / "s.txt", ratios * [1, 1, sign], cells)
    second = '!Sample_characteristics_ch2\t"tissue: pool"\t"tissue: pool"\t"tissue: tumour"'
    path.write_text(path.read_text().replace("\n\n", f"\n\n{second}\n"))
    np.testing.assert_array_equal(frame(read_files(path, "log", identifiers="none")), ratios.T)
