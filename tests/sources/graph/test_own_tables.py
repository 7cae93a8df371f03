"""Users' edge lists and treatments tables."""

import pandas as pd
import pytest

from priortab.errors import InputError
from priortab.sources.graph import drug_table, edge_list

EDGES = {("gene:TP53", "interacts_with", "gene:MDM2"), ("gene:EGFR", "interacts_with", "gene:GRB2")}
FORMS = {
    "no header": "TP53\tMDM2\nEGFR\tGRB2\n",
    "spaces": "TP53 MDM2 0.9\nEGFR  GRB2 0.4\n",
    "from Excel": "\ufeffgene1;gene2;weight\r\nTP53 ; MDM2;0,9\r\n;;\r\nEGFR;GRB2;0,4\r\n",
    "title": "My network\n\nfrom,to\nTP53,MDM2\nEGFR,GRB2\n",
    "from R": '"","from","to"\n"1","TP53","MDM2"\n"2","EGFR","GRB2"\n',
    "short header": "from\tto\n1\tTP53\tMDM2\n2\tEGFR\tGRB2\n",
    "from STRING": "#node1\tnode2\tcombined_score\nTP53\tMDM2\t999\nEGFR\tGRB2\t900\n",
    "score first": "score,partner,other\n207,TP53,MDM2\n208,EGFR,GRB2\n",
    "fraction between": "TP53\t0.5\tMDM2\nEGFR\t0.25\tGRB2\n",
    "ends last": "method,year,gene_a,gene_b\nY2H,2001,TP53,MDM2\nY2H,2002,EGFR,GRB2\n",
    "regulons": "tf,grade,target,source\nTP53,A,MDM2,papers\nEGFR,B,GRB2,papers\n",
    "replicates": "bait,prey,rep1,rep2\nTP53,MDM2,207,208\nEGFR,GRB2,208,207\n",
    "accessions": "a,b\n7157,ENSG00000004193.2\nP00533,grb2\n",
    "missing end": "a,b\nTP53,MDM2\nAKT1,NA\nEGFR,GRB2\n",
}


@pytest.mark.parametrize("form", FORMS)
def test_edge_lists_as_they_come(few_genes, saved, triples, form):
    assert triples(edge_list.read(few_genes, saved("edges.txt", FORMS[form]))) == EDGES


def test_an_edge_list_in_a_workbook(few_genes, tmp_path, triples):
    table = pd.DataFrame({"Source": [7157, 1956], "Target": [4193, 2885]})
    table.to_excel(tmp_path / "edges.xlsx", index=False)
    assert triples(edge_list.read(few_genes, tmp_path / "edges.xlsx")) == EDGES


def test_sif_holds_the_relation_between_the_ends(few_genes, saved, triples):
    found = edge_list.read(few_genes, saved("net.sif", "TP53 pd MDM2\nEGFR pp GRB2\n"))
    assert triples(found) == {("gene:TP53", "pd", "gene:MDM2"), ("gene:EGFR", "pp", "gene:GRB2")}


def test_columns_types_and_direction_can_be_stated(few_genes, saved):
    path = saved("edges.csv", "protein,effect,compound\nMDM2,blocks,Nutlin\n")
    stated = {"columns": ["compound", "protein"], "relation_column": "effect", "head_type": "drug"}
    found = edge_list.read(few_genes, path, directed=True, **stated)
    assert found.edges.to_numpy().tolist() == [["drug:Nutlin", "blocks", "gene:MDM2", True]]


def test_unresolved_genes_are_listed(few_genes, saved, dropped):
    found = edge_list.read(few_genes, saved("edges.csv", "a,b\nTP53,MDM2\nTP53,GONE1\n"))
    assert dropped(found.account, "gene identifiers") == {"GONE1"}


def test_identifiers_as_they_are(saved, triples):
    found = edge_list.read(None, saved("edges.csv", "from,to\nMdm2,007\n"))
    assert triples(found) == {("gene:Mdm2", "interacts_with", "gene:007")}


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        ("a,b\nMdm2,Egfr\n", {}, "spelt like mouse or rat genes"),
        ("a,b\nYAL001C,YBR002W\n", {}, "only 0 of 2 identifiers are human genes"),
        ("gene,score\nTP53,207\n", {}, "fewer than two columns of names"),
        ("From,To\nTP53,MDM2\n", {"columns": ["from", "To"]}, 'did you mean "From"'),
    ],
)
def test_edge_lists_that_cannot_be_trusted_are_refused(few_genes, saved, text, options, message):
    with pytest.raises(InputError, match=message):
        edge_list.read(few_genes, saved("edges.csv", text), **options)


@pytest.fixture
def treatments(saved, families):
    return lambda genes, text: drug_table.read(genes, saved("drugs.csv", text), families, None, None)


def test_a_treatments_table_gives_targets_and_synonyms(few_genes, treatments, dropped):
    found = treatments(
        few_genes,
        "Putative targets;Drug name;Aliases\n"
        "FGFR2/4, CBP;007;Bondinib | 2,4-bond\n"
        "AKT1/2 and EGFR/HER2;Dual (5 uM);none\n"
        "DNA damage;Salt;\n",
    )
    assert found.edges.groupby("head")["tail"].agg(set).to_dict() == {
        "drug:007": {"gene:FGFR2", "gene:FGFR4", "gene:CREBBP"},
        "drug:dual": {"gene:AKT1", "gene:AKT2", "gene:EGFR", "gene:ERBB2"},
    }
    synonyms = found.facts.query("kind == 'declared_synonym'")["value"].str.strip()
    assert list(synonyms) == ["Bondinib", "2,4-bond"]
    assert dropped(found.account, "targets") == {"DNA damage"}


@pytest.mark.parametrize(("column", "edges", "facts"), [("synonyms", 0, 2), ("targets", 1, 1)])
def test_either_column_is_enough(few_genes, treatments, column, edges, facts):
    found = treatments(few_genes, f"drug,{column}\nMine,EGFR\n")
    assert (len(found.edges), len(found.facts)) == (edges, facts)


def test_mouse_targets_stay_mouse_or_are_refused(few_genes, treatments, triples):
    text = "treatment,targets\nMine,Egfr\n"
    assert triples(treatments(None, text)) == {("drug:mine", "targets", "gene:Egfr")}
    with pytest.raises(InputError, match="mouse or rat"):
        treatments(few_genes, text)


def test_a_table_without_known_headings_is_refused(few_genes, treatments):
    with pytest.raises(InputError, match='head one "treatment"'):
        treatments(few_genes, "x,targets\nMine,EGFR\n")
