import zipfile

import pandas as pd
import pytest

from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.sources.gene_names import Targets
from priortab.sources.graph import drugbank, drugs


def partner(kind, *accessions, taxon=9606):
    proteins = "".join(
        f'<polypeptide id="{one}"><organism ncbi-taxonomy-id="{taxon}"/></polypeptide>' for one in accessions
    )
    return f"<{kind}><id>BE1</id><name>partner</name>{proteins}</{kind}>"


XML = f"""<?xml version="1.0" encoding="UTF-8"?>
<drugbank xmlns="http://www.drugbank.ca" version="5.1">
<drug><drugbank-id>APRD1</drugbank-id><drugbank-id primary="true">DB01</drugbank-id><name>Firstinib</name>
<synonyms><synonym>FI-1</synonym></synonyms>
<pathways><pathway><drugs><drug><drugbank-id>DB09</drugbank-id><name>Bystander</name></drug></drugs></pathway></pathways>
<targets>{partner("target", "P00533", "P04626")}{partner("target")}{partner("target", "P04637", taxon=562)}</targets>
<enzymes>{partner("enzyme", "P08684")}</enzymes><carriers>{partner("carrier", "P02768")}</carriers>
<transporters>{partner("transporter", "P08183")}</transporters></drug>
<drug><drugbank-id primary="true">DB02</drugbank-id><name>Secondinib</name>
<targets>{partner("target", "Q00987")}</targets></drug>
</drugbank>"""


def test_drugbank_gives_four_relations_and_skips_nested_drugs(few_genes, tmp_path, triples):
    with zipfile.ZipFile(tmp_path / "drugbank.zip", "w") as archive:
        archive.writestr("full database.xml", XML)
    found = drugbank.read(few_genes, tmp_path / "drugbank.zip")
    assert triples(found) == {
        ("drug:DB01", "targets", "gene:EGFR"),
        ("drug:DB01", "targets", "gene:ERBB2"),
        ("drug:DB01", "has_enzyme", "gene:CYP3A4"),
        ("drug:DB01", "has_carrier", "gene:ALB"),
        ("drug:DB01", "has_transporter", "gene:ABCB1"),
        ("drug:DB02", "targets", "gene:MDM2"),
    }
    assert set(found.facts["value"]) == {"DB01", "Firstinib", "FI-1", "DB02", "Secondinib"}


@pytest.mark.parametrize(("text", "cause"), [(XML[:-60], "is not complete XML"), ("<a/>", "holds no drug")])
def test_a_cut_off_or_foreign_xml_is_refused(few_genes, saved, text, cause):
    with pytest.raises(InputError, match=cause):
        drugbank.read(few_genes, saved("drugbank.xml", text))


@pytest.mark.parametrize(
    ("target", "source", "expected"),
    [
        ("CBP", "", ["CREBBP"]),
        ("PKC", "", ["PRKCA"]),
        ("FGFR2/4", "", ["FGFR2", "FGFR4"]),
        ("PDK1", "gdsc", ["PDPK1"]),
        ("PDK1", "", ["PDK1"]),
        ("EGFR (T790M)", "", ["EGFR"]),
        ("SEPT2", "", ["SEPTIN2"]),
        ("KAT3A", "", []),
        ("GONE1", "", []),
        ("chemotherapy", "", []),
    ],
)
def test_free_text_targets_never_resolve_by_alias(few_genes, families, target, source, expected):
    assert Targets(few_genes, families, source).resolve([target]) == {target: expected}


def test_every_gene_in_the_table_of_families_is_approved(example, families):
    approved = set(GeneTable.read(example / "hgnc.tsv.gz").table["symbol"])
    listed = pd.read_csv(families, sep="\t", comment="#")["genes"].dropna().str.split().explode()
    assert set(listed) <= approved


def test_pdxe_assigns_a_combination_its_unexplained_targets(few_genes, families, tmp_path, triples):
    rows = [
        ("LLM871-50mpk", "FGFR2/4"),
        ('cetuximab"', "EGFR"),
        ("cetuximab + NEW1", "EGFR,MDM2"),
        ("NEW2 + NEW3", "AKT1,AKT2"),
        ("untreated", "UNKNOWN,Untreated"),
    ]
    sheet = pd.DataFrame(rows, columns=["Treatment", "Treatment target"]).assign(BestAvgResponse=-12.5)
    sheet.to_excel(tmp_path / "gao.xlsx", sheet_name="PCT curve metrics", index=False)
    found = drugs.read_pdxe(few_genes, tmp_path / "gao.xlsx", families)
    assert triples(found) == {
        ("drug:llm871", "targets", "gene:FGFR2"),
        ("drug:llm871", "targets", "gene:FGFR4"),
        ("drug:cetuximab", "targets", "gene:EGFR"),
        ("drug:new1", "targets", "gene:MDM2"),
    }
    assert not found.facts["value"].str.contains("12.5|untreated").any()


def test_gdsc_reads_numeric_names_and_lists_mechanisms(few_genes, families, saved, triples, dropped):
    compounds = saved(
        "compounds.csv",
        'DRUG_ID,DRUG_NAME,SYNONYMS,TARGET\n1,123829,"X-1, 4,5-dihydro-x","CBP, PKC"\n2,Other ,NA,DNA damage\n',
    )
    found = drugs.read_gdsc(few_genes, compounds, families)
    assert triples(found) == {("drug:123829", "targets", gene) for gene in ("gene:CREBBP", "gene:PRKCA")}
    assert dropped(found.account, "targets") == {"DNA damage"}
    assert list(found.facts.query("kind == 'synonym'")["value"]) == ["X-1", "4,5-dihydro-x"]


def test_the_hub_starts_with_notes_and_is_latin_1(few_genes, saved, triples):
    notes = '!Source\tThe Hub\n"!Note\tfor research, only"\n!\n'
    listed = notes + 'pert_iname\tmoa\ttarget\ncaféine\t"a, b"\tEGFR|CBP\nwater\t\t\n'
    samples = notes + "pert_iname\tInChIKey\tpubchem_cid\ncaféine\tKEY-N\t2519\n"
    found = drugs.read_repurposing_hub(
        few_genes, saved("d.txt", listed, "latin-1"), saved("s.txt", samples, "latin-1")
    )
    assert triples(found) == {("drug:caféine", "targets", "gene:EGFR")}
    assert ["drug:caféine", "pubchem", "2519"] in found.facts.to_numpy().tolist()


def test_sider_keeps_preferred_terms_and_decodes_stitch_ids(few_genes, saved, triples):
    rows = "".join(f"CID100000085\tCID000010917\tC1\t{term}\tPain\n" for term in ("LLT\tC1", "PT\tC2", "\t"))
    found = drugs.read_sider(few_genes, saved("meddra_all_se.tsv.gz", rows))
    assert triples(found) == {("drug:pubchem:10917", "has_side_effect", "phenotype:UMLS:C2")}
    assert ["drug:pubchem:10917", "pubchem_parent", "85"] in found.facts.to_numpy().tolist()
