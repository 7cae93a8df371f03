import pytest

from priortab.errors import InputError
from priortab.sources.graph import ontologies

PROCESS, DEATH, STEP, CONTROL = (f"biological_process:GO:000000{n}" for n in range(1, 5))
NUCLEUS, KINASE = "cellular_component:GO:0000005", "molecular_function:GO:0000006"
HIERARCHY = {
    (DEATH, "is_a", PROCESS),
    (DEATH, "occurs_in", NUCLEUS),
    (STEP, "part_of", DEATH),
    (CONTROL, "regulates", DEATH),
}


@pytest.mark.parametrize(
    ("version", "qualifiers"),
    [
        ("2.1", ["", "NOT", "contributes_to", "NOT|colocalizes_with"]),
        ("2.2", ["acts_upstream_of", "NOT|enables", "contributes_to", "NOT|colocalizes_with"]),
    ],
)
def test_both_gaf_versions_give_the_same_relations(few_genes, obo, gaf, triples, version, qualifiers):
    rows = [("P04637", "TP53", *pair) for pair in zip(qualifiers, [2, 6, 6, 5], strict=True)]
    assert triples(ontologies.read_go(few_genes, obo, gaf(rows * 2, version))) == HIERARCHY | {
        ("gene:TP53", "associated_with", DEATH),
        ("gene:TP53", "not_associated_with", KINASE),
        ("gene:TP53", "contributes_to", KINASE),
        ("gene:TP53", "not_colocalizes_with", NUCLEUS),
    }


def test_merged_terms_are_followed_and_withdrawn_genes_listed(few_genes, obo, gaf, triples, dropped):
    rows = [
        ("P04637", "TP53", "involved_in", 20),
        ("A0A000", "SEPT2", "involved_in", 30),
        ("P00533", "EGFR", "involved_in", 40),
        ("Q99999", "GONE1", "involved_in", 2),
    ]
    found = ontologies.read_go(few_genes, obo, gaf(rows))
    assert triples(found) - HIERARCHY == {
        ("gene:TP53", "associated_with", DEATH),
        ("gene:SEPTIN2", "associated_with", STEP),
    }
    assert dropped(found.account, "terms") == {"GO:0000040"}
    assert dropped(found.account, "gene identifiers") == {"Q99999"}


@pytest.mark.parametrize(
    ("details", "edges"),
    [
        ({"taxon": "taxon:9606|taxon:11676"}, 1),
        ({"taxon": "taxon:10090"}, 0),
        ({"database": "RNAcentral"}, 0),
    ],
)
def test_only_human_proteins_are_annotated(few_genes, obo, gaf, triples, details, edges):
    found = ontologies.read_go(few_genes, obo, gaf([("P04637", "TP53", "involved_in", 2)], **details))
    assert len(triples(found) - HIERARCHY) == edges


def test_a_file_that_is_no_ontology_is_named(few_genes, saved, gaf):
    with pytest.raises(InputError, match=r"genes\.tsv"):
        ontologies.read_go(few_genes, saved("genes.tsv", "gene\tvalue\n"), gaf([]))


def test_hpo_leaves_out_phenotypes_stated_to_be_absent(few_genes, saved, triples):
    ontology = saved(
        "hp.obo",
        "format-version: 1.2\nontology: hp\n\n[Term]\nid: HP:1\nname: All\n\n"
        "[Term]\nid: HP:2\nname: Fever\nalt_id: HP:9\nxref: UMLS:C0015967\nis_a: HP:1 ! All\n",
    )
    rows = [
        ("OMIM:1", "", "HP:9", "3/10", "P"),
        ("OMIM:2", "NOT", "HP:2", "", "P"),
        ("OMIM:3", "", "HP:2", "0/7", "P"),
        ("ORPHA:4", "", "HP:2", "HP:0040285", "P"),
        ("OMIM:5", "", "HP:2", "", "I"),
    ]
    header = '#description: "HPO"\ndatabase_id\tqualifier\thpo_id\tfrequency\taspect\tdisease_name\n'
    annotations = saved("phenotype.hpoa", header + "".join("\t".join(row) + "\tname\n" for row in rows))
    found = ontologies.read_hpo(few_genes, ontology, annotations)
    assert triples(found) == {
        ("phenotype:HP:2", "is_a", "phenotype:HP:1"),
        ("disease:OMIM:1", "has_phenotype", "phenotype:HP:2"),
    }
    assert ["phenotype:UMLS:C0015967", "same_as", "phenotype:HP:2"] in found.facts.to_numpy().tolist()


def test_mondo_spells_orphanet_as_hpo_does(few_genes, saved):
    mapping = saved(
        "m.tsv", "# curie_map:\nsubject_id\tsubject_label\tobject_id\nMONDO:7\tgout\tOrphanet:4\n"
    )
    facts = ontologies.read_mondo(few_genes, mapping).facts.to_numpy().tolist()
    assert ["disease:ORPHA:4", "same_as", "disease:MONDO:7"] in facts
