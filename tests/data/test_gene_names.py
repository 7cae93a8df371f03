import pytest

from data.small_files import GENES, frame, noted, read_texts
from priortab.errors import InputError

MOUSE = "gene,S1,S2\nTrp53,100,1\nEgfr,2,300\nMyc,5,6\nErbb2,7,8\n"


@pytest.mark.parametrize(
    ("written", "gene"),
    [
        ("tp53", "TP53"),
        (" TP53 ", "TP53"),
        ("MLL2", "KMT2D"),
        ("mll2", "KMT2D"),
        ("HER2", "ERBB2"),
        ("ENSG00000141510", "TP53"),
        ("ENSG00000141510.17", "TP53"),
        ("7157", "TP53"),
        (7157.0, "TP53"),
        ("HGNC:11998", "TP53"),
        ("P04637", "TP53"),
        ("P04637-2", "TP53"),
        ("sp|P04637|P53_HUMAN", "TP53"),
        ("P04637;P04637-2;A0A0U1RQC9", "TP53"),
        ("P04637;P00533", None),
        ("this;that", None),
        ("TP53 (7157)", "TP53"),
        ("TP53|7157", "TP53"),
        ("HLA.A", "HLA-A"),
        ("2-Sep", "SEPTIN2"),
        ("Sep-02", "SEPTIN2"),
        ("2021-09-02", "SEPTIN2"),
        ("1-Mar", None),
        ("MLL4", None),
        ("GONE1", None),
        (None, None),
    ],
)
def test_a_spelling_names_its_one_gene_or_none(written, gene):
    assert GENES.resolve([written]).tolist() == [gene]


def test_dates_are_repaired_where_one_gene_fits_and_listed_otherwise(tmp_path):
    dataset = read_texts(
        tmp_path, "gene,S1,S2\nTP53,100,1\nEGFR,1,1\nMYC,1,1\n44441,2,3\n1-Mar,4,5\n1-Mar,6,7\n"
    )
    assert frame(dataset).loc["S1"].to_dict() == {"TP53": 100, "EGFR": 1, "MYC": 1, "SEPTIN2": 2}
    assert noted(dataset, "dropped", "dates") == (2, "1-Mar, 1-Mar")


@pytest.mark.parametrize(
    ("scale", "values", "merged"),
    [("counts", (100, 50), 150), ("log", (1.5, 2.5), 2), ("mutations", (1, 1), 1)],
)
def test_repeated_genes_merge_by_the_rule_of_their_scale(tmp_path, scale, values, merged):
    dataset = read_texts(tmp_path, "gene,S1,S2\nKMT2D,{},1\nMLL2,{},NA\nMYC,0,1\n".format(*values), scale)
    assert frame(dataset)["KMT2D"].tolist() == [merged, 1]
    assert noted(dataset, "merged", "repeated") == (1, "KMT2D")


def test_a_second_column_of_identifiers_fills_the_gaps_of_the_first(tmp_path):
    text = "Hugo_Symbol,Entrez_Gene_Id,S1,S2\n,7157,100,1\nEGFR,,2,3\nMYC,4609,4,5\nNOVEL9,,6,7\n"
    assert read_texts(tmp_path, text).features["gene"].to_dict() == {
        "TP53": "TP53",
        "EGFR": "EGFR",
        "MYC": "MYC",
        "NOVEL9": "",
    }


def test_mouse_symbols_become_human_only_when_asked(tmp_path):
    with pytest.raises(
        InputError, match="look like genes of the mouse or another species; set `identifiers: mouse`"
    ):
        read_texts(tmp_path, MOUSE)
    as_is = read_texts(tmp_path, MOUSE, identifiers="as_is")
    assert as_is.features["gene"].tolist() == ["Trp53", "Egfr", "Myc", "Erbb2"]
    asked = read_texts(tmp_path, MOUSE, assume_human=True)
    assert asked.features["gene"].tolist() == ["", "EGFR", "MYC", "ERBB2"]


def test_the_mouse_genes_of_a_xenograft_are_not_added_to_the_human_ones(tmp_path):
    dataset = read_texts(tmp_path, "gene,S1,S2\nTP53,100,1\nEGFR,2,3\nMYC,4,5\nMyc,60,70\n")
    assert frame(dataset)["MYC"].tolist() == [4, 5]
    assert dataset.features.loc["Myc", "gene"] == ""


def test_features_that_are_not_genes_are_refused_as_genes(tmp_path):
    with pytest.raises(InputError, match=r"only 0 of 2 features are human genes .* `identifiers: none`"):
        read_texts(tmp_path, "probe,S1,S2\n1007_s_at,100,1\n1053_at,2,3\n")
