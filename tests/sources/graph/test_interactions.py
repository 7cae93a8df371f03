"""Readers of protein and disease tables, on files laid out as their publishers lay them out."""

import tarfile
import zipfile

import pytest

from priortab.errors import InputError
from priortab.sources.graph import diseases, interactions

INFO = '\tpreferred_name\tprotein_size\tannotation\n9606.A\tTP53\t1\t5" end\n9606.B\tMDM2\t1\t\n9606.C\tCBP\t1\t\n'


def test_string_links_need_high_confidence_and_no_alias(few_genes, saved, triples, dropped):
    links = "protein1 protein2 combined_score\n9606.A 9606.B 700\n9606.B 9606.A 699\n9606.A 9606.C 999\n"
    info = saved("info.txt.gz", "#string_protein_id" + INFO)
    found = interactions.read_string_links(few_genes, saved("links.txt.gz", links), info)
    assert triples(found) == {("gene:TP53", "functional_association", "gene:MDM2")}
    assert dropped(found.account, "gene identifiers") == {"9606.C"}


def test_string_actions_point_from_the_acting_protein(few_genes, saved):
    actions = (
        "item_id_a\titem_id_b\tmode\taction\tis_directional\ta_is_acting\tscore\n"
        "9606.A\t9606.B\tinhibition\tinhibition\tt\tf\t900\n"
        "9606.B\t9606.A\tinhibition\tinhibition\tt\tt\t900\n"
        "9606.A\t9606.B\tbinding\t\tf\tt\t900\n"
    )
    info = saved("info.txt.gz", "protein_external_id" + INFO)
    assert interactions.read_string_actions(
        few_genes, saved("actions.txt.gz", actions), info
    ).edges.to_numpy().tolist() == [
        ["gene:MDM2", "inhibition", "gene:TP53", True],
        ["gene:TP53", "binding", "gene:MDM2", False],
    ]


def test_the_wrong_table_is_named(few_genes, saved):
    info = saved("info.txt", "#string_protein_id" + INFO)
    with pytest.raises(InputError, match=r'info\.txt has no column "protein1"'):
        interactions.read_string_links(few_genes, info, info)


def test_biogrid_gives_pairs_that_are_human_on_both_sides(few_genes, tmp_path, triples):
    table = (
        "#BioGRID Interaction ID\tEntrez Gene Interactor A\tEntrez Gene Interactor B\tExperimental System\t"
        "Author\tOrganism ID Interactor A\tOrganism ID Interactor B\n"
        '1\t7157\t4193\tAffinity Capture-MS\t"Ito\t9606\t9606\n'
        "2\t7157\t1956\tTwo-hybrid\t-\t9606\t10090\n"
        "3\t7157\t-\tTwo-hybrid\t-\t9606\t9606\n"
        "4\t1956\t2885\tSynthetic Lethality\t-\t9606\t9606\n"
    )
    with zipfile.ZipFile(tmp_path / "biogrid.zip", "w") as archive:
        archive.writestr("BIOGRID-ORGANISM-Mus_musculus-5.0.1.tab3.txt", "")
        archive.writestr("BIOGRID-ORGANISM-Homo_sapiens-5.0.1.tab3.txt", table)
    assert triples(interactions.read_biogrid(few_genes, tmp_path / "biogrid.zip")) == {
        ("gene:TP53", "affinity_capture_ms", "gene:MDM2"),
        ("gene:EGFR", "synthetic_lethality", "gene:GRB2"),
    }


def test_huri_has_no_header(few_genes, saved, triples):
    pairs = saved("HuRI.tsv", "ENSG00000007157\tENSG00000004193\nENSG00000007157\tENSG00000900002\n")
    assert triples(interactions.read_huri(few_genes, pairs)) == {("gene:TP53", "two_hybrid", "gene:MDM2")}


@pytest.mark.parametrize(
    ("table", "relations"),
    [
        ("geneId\tdiseaseId\tdiseaseName\n     7157\tC01\tSarcoma\n", {"associated_with"}),
        (
            "geneId\tdiseaseId\tdiseaseName\tassociationType\n"
            "7157\tumls:C01\tSarcoma\tBiomarker, GeneticVariation\n",
            {"biomarker", "genetic_variation"},
        ),
    ],
)
def test_disgenet_with_and_without_association_types(few_genes, saved, triples, table, relations):
    found = diseases.read_disgenet(few_genes, saved("curated.tsv.gz", table))
    assert triples(found) == {("disease:UMLS:C01", relation, "gene:TP53") for relation in relations}


def test_multiscale_reads_four_tables_and_drugs_without_an_accession(few_genes, saved, tmp_path, triples):
    header = "node_1\tnode_2\tnode_1_type\tnode_2_type\tnode_1_name\tnode_2_name\n"
    tables = {
        "1_drug_to_protein.tsv": header + "carazolol\t1956\tdrug\tprotein\t\tEGFR\n",
        "2_indication_to_protein.tsv": header + "C01\t7157\tindication\tprotein\tSarcoma\tTP53\n",
        "3_protein_to_protein.tsv": header + "7157\t4193\tprotein\tprotein\tTP53\tMDM2\n",
        "6_drug_indication_df.tsv": "drug\tdrug_name\tindication\tindication_name\nDB01\tx\tC01\tSarcoma\n",
    }
    with tarfile.open(tmp_path / "data.tar.gz", "w:gz") as archive:
        for name, text in tables.items():
            archive.add(saved(name, text), f"data/{name}")
    found = diseases.read_multiscale(few_genes, tmp_path / "data.tar.gz")
    assert triples(found) == {
        ("drug:carazolol", "targets", "gene:EGFR"),
        ("disease:UMLS:C01", "associated_with", "gene:TP53"),
        ("gene:TP53", "physical_interaction", "gene:MDM2"),
        ("drug:DB01", "treats", "disease:UMLS:C01"),
    }
    assert ["drug:carazolol", "name", "carazolol"] in found.facts.to_numpy().tolist()
