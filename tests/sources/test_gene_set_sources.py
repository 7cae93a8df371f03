import zipfile

import pytest

from priortab.errors import InputError
from priortab.sources.gene_sets import read_go, read_library, read_reactome


def by_name(read):
    return {one.name: one.genes for one in read[0]}


def test_go_sets_inherit_by_is_a_and_part_of_alone_and_leave_out_not(few_genes, obo, gaf):
    rows = [
        ("P04637", "TP53", "involved_in", 3),
        ("Q00987", "MDM2", "involved_in", 4),
        ("P00533", "EGFR", "NOT|involved_in", 2),
        ("P62993", "GRB2", "involved_in", 20),
    ]
    assert by_name(read_go(few_genes, obo, gaf(rows))) == {
        "process": ["GRB2", "TP53"],
        "death": ["GRB2", "TP53"],
        "step of death": ["TP53"],
        "control of death": ["MDM2"],
    }


def test_reactome_does_not_take_viral_genes_for_human_ones(few_genes, tmp_path):
    with zipfile.ZipFile(tmp_path / "pathways.zip", "w") as archive:
        archive.writestr("ReactomePathways.gmt", "Infection\tR-HSA-1\tgag\tTP53\tSEPT2\tCBP\n")
    assert by_name(read_reactome(few_genes, tmp_path / "pathways.zip")) == {"Infection": ["SEPTIN2", "TP53"]}


def test_enrichr_lines_have_an_empty_field_weights_and_a_trailing_tab(few_genes, saved, dropped):
    read = read_library(few_genes, saved("library.gmt", "Sarcoma\t\tTP53,1.0\tMDM2,0.5\tGONE1,1.0\t\n"))
    assert by_name(read) == {"Sarcoma": ["MDM2", "TP53"]}
    assert dropped(read[1], "gene identifiers") == {"GONE1"}


def test_own_sets_may_mix_identifiers(few_genes, saved):
    gmt = saved("own.gmt.gz", "mine\tna\t7157\tENSG00000004193.4\tP00533\tgrb2\t2-Sep\tTP53\n")
    assert by_name(read_library(few_genes, gmt)) == {"mine": ["EGFR", "GRB2", "MDM2", "SEPTIN2", "TP53"]}


def test_mouse_sets_stay_mouse_or_are_refused(few_genes, saved):
    gmt = saved("mouse.gmt", "mine\t\tMdm2\tEgfr\tTrp53\n")
    assert by_name(read_library(None, gmt)) == {"mine": ["Egfr", "Mdm2", "Trp53"]}
    with pytest.raises(InputError, match="mouse or rat genes; set `identifiers: as_is`"):
        read_library(few_genes, gmt)


def test_sets_without_the_description_column_are_refused(few_genes, saved):
    with pytest.raises(InputError, match='"first" has the gene TP53 where its description belongs'):
        read_library(few_genes, saved("own.gmt", "first\tTP53\tMDM2\nsecond\tEGFR\tGRB2\n"))


def test_a_regulator_may_describe_its_own_set(few_genes, saved):
    assert by_name(read_library(few_genes, saved("own.gmt", "TP53\tTP53\tMDM2\n"))) == {"TP53": ["MDM2"]}
