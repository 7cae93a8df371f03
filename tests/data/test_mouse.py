import pandas as pd
import pytest

from data.small_files import GENES, noted, read_texts
from priortab.data.inspection import likely_identifiers
from priortab.data.mouse import orthologues
from priortab.errors import InputError

NAMES = {
    "symbols": ["Trp53", "H2.K1", "Egfr", "Gm10001"],
    "ensembl": ["ENSMUSG00000059552.14", "ENSMUSG00000061232", "ENSMUSG00000020122.17", "Gm10001"],
    "entrez": ["22059", "14972", "13649", "Gm10001"],
}


def text(names):
    return "gene_id,S1,S2\n" + "".join(f"{name},{100 + i},200\n" for i, name in enumerate(names))


@pytest.mark.parametrize("kind", NAMES)
def test_features_keep_the_mouses_names_and_have_the_human_orthologue_as_their_gene(tmp_path, kind):
    assert likely_identifiers(pd.DataFrame({"gene_id": NAMES[kind]}), GENES, False) == "mouse"
    dataset = read_texts(tmp_path, text(NAMES[kind]), identifiers="mouse")
    assert dataset.features["gene"].to_dict() == {"Trp53": "TP53", "H2-K1": "", "Egfr": "EGFR", "Gm10001": ""}
    assert noted(dataset, "kept", "no one human orthologue") == (2, "H2-K1, Gm10001")


def test_a_rats_ids_and_human_genes_are_not_the_mouses(tmp_path):
    rat = pd.DataFrame({"id": ["ENSRNOG00000010756", "ENSRNOG00000004332"], "symbol": ["Tp53", "Egfr"]})
    assert likely_identifiers(rat, GENES, False) == "as_is"
    with pytest.raises(InputError, match="only 0% of the features are mouse genes"):
        read_texts(tmp_path, identifiers="mouse")


def test_orthologues_are_one_to_one():
    pairs = orthologues().query("human != ''")[["symbol", "human"]].drop_duplicates()
    assert pairs["symbol"].is_unique
    assert pairs["human"].is_unique
    assert len(pairs) > 16_000
    assert pairs.set_index("human").loc[["INS", "AGTPBP1"], "symbol"].tolist() == ["Ins2", "Agtpbp1"]
