import gzip
import io

import anndata
import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from data.small_files import COUNTED, COUNTS, by_sample, frame, noted, read_files, read_texts, write
from priortab.errors import InputError

BODY = COUNTS.partition("\n")[2]
TABS = COUNTS.replace(",", "\t")
TABLE = pd.read_csv(io.StringIO(COUNTS), index_col=0)
FORMS = {
    "plain.csv": COUNTS,
    "tabs.tsv": TABS,
    "tabs_named_as_commas.csv": TABS,
    "packed.tsv.gz": gzip.compress(TABS.encode()),
    "byte_order_mark.csv": "\ufeff" + COUNTS,
    "windows.CSV": COUNTS.replace("\n", "\r\n"),
    "samples_in_rows.csv": TABLE.T.to_csv(),
    "r_header_one_short.tsv": TABS.removeprefix("gene\t"),
    "r_write_table.txt": '"S1" "S2" "007"\n"TP53" 10 200 3000\n"EGFR" 40 0 60\n"MYC" 700 80 9\n',
    "row_numbers.csv": TABLE.reset_index().to_csv(),
    "decimal_commas.csv": "gene;S1;S2;007\nTP53;10,0;200;3.000,0\nEGFR;40;0;60\nMYC;700;80;9\n",
    "thousands_commas.csv": COUNTS.replace("3000", '"3,000"'),
    "title_rows.csv": "Counts of batch 2,,,\nExported,2024-01-31,,\n,,,\n" + COUNTS,
    "empty_rows.csv": COUNTS.replace("\nEGFR", "\n\n,,,\nEGFR") + ",,,\n\n",
    "stray_spaces.csv": COUNTS.replace(",", " , "),
    "invisible_characters.csv": COUNTS.replace("TP53", "TP53\u200b").replace("MYC", "MYC\0"),
    "totals_and_footnote.csv": COUNTS + "Total,750,280,3069\nCounted with HTSeq 2,,,\n",
    "row_of_groups.csv": "gene,S1,S2,007\ngroup,tumour,normal,tumour\n" + BODY,
    "featurecounts.txt": "# Program:featureCounts v2.0.1; Command:featureCounts -a a.gtf\n"
    "Geneid\tChr\tStart\tEnd\tStrand\tLength\tbam/S1.bam\tbam/S2.sorted.bam\t007.Aligned.sortedByCoord.out.bam\n"
    "TP53\t17;17\t1;90\t50;99\t-;-\t2500\t10\t200\t3000\n"
    "EGFR\t7\t100\t900\t+\t801\t40\t0\t60\nMYC\t8\t5\t80\t+\t76\t700\t80\t9\n",
    "annotated.csv": "gene,chromosome_name,biotype,S1,S2,007\nTP53,17,coding,10,200,3000\n"
    "EGFR,7,coding,40,0,60\nMYC,X,coding,700,80,9\n",
    "geo_series_matrix.txt": '!Series_title\t"A study"\n!Sample_title\t"a"\t"b"\t"c"\n!series_matrix_table_begin\n'
    + TABS.replace("gene", '"ID_REF"')
    + "!series_matrix_table_end\n",
    "htseq_joined.tsv": TABS + "__no_feature\t9000\t9000\t9000\n__ambiguous\t5\t6\t7\n",
    "version_2.gct": "#1.2\n3\t3\nName\tDescription\tS1\tS2\t007\nENSG00000141510.9\tTP53\t10\t200\t3000\n"
    "ENSG00000146648.3\tEGFR\t40\t0\t60\nENSG00000136997.1\tMYC\t700\t80\t9\n",
    "version_3.gct": "#1.3\n3\t3\t1\t1\nid\tlength\tS1\tS2\t007\nage\tna\t50\t60\t70\n"
    "TP53\t1\t10\t200\t3000\nEGFR\t2\t40\t0\t60\nMYC\t3\t700\t80\t9\n",
}


@pytest.mark.parametrize("name", FORMS)
def test_every_text_form_gives_the_same_counts(tmp_path, name):
    dataset = read_files(write(tmp_path, name, FORMS[name]))
    assert dataset.matrix.shape == (3, 3)
    assert by_sample(dataset) == COUNTED


@pytest.mark.parametrize("table", [TABLE, TABLE.T], ids=["genes in rows", "genes in columns"])
def test_workbooks_and_parquet_give_the_same_counts(tmp_path, table):
    table.to_excel(tmp_path / "counts.xlsx", startrow=2, startcol=1)
    table.to_parquet(tmp_path / "counts.parquet")
    assert by_sample(read_files(tmp_path / "counts.xlsx")) == COUNTED
    assert by_sample(read_files(tmp_path / "counts.parquet")) == COUNTED


def test_a_workbook_with_two_tables_asks_which(tmp_path):
    with pd.ExcelWriter(tmp_path / "both.xlsx") as book:
        (TABLE * 2).to_excel(book, sheet_name="Scaled")
        TABLE.to_excel(book, sheet_name="Raw")
    with pytest.raises(InputError, match="set `sheet` to one of Scaled, Raw"):
        read_files(tmp_path / "both.xlsx")
    assert by_sample(read_files(tmp_path / "both.xlsx", matrix={"sheet": "Raw"})) == COUNTED


def test_anndata_stays_sparse_and_brings_its_annotations(tmp_path):
    counts = sparse.csc_matrix(TABLE.T.to_numpy(np.float32))
    cells = pd.DataFrame({"type": ["B", "T", "B"]}, index=TABLE.columns)
    data = anndata.AnnData(counts.log1p(), cells, pd.DataFrame(index=TABLE.index), layers={"counts": counts})
    data.write_h5ad(tmp_path / "cells.h5ad")
    dataset = read_files(tmp_path / "cells.h5ad", matrix={"layer": "counts"})
    assert sparse.issparse(dataset.matrix)
    assert by_sample(dataset) == COUNTED
    assert dataset.samples["type"].tolist() == ["B", "T", "B"]


def test_a_folder_of_htseq_files_gives_a_sample_a_file(tmp_path):
    for sample, counts in TABLE.items():
        text = counts.to_csv(sep="\t", header=False) + "__no_feature\t9000\n"
        write(tmp_path, f"counts/{sample}.htseq.counts", text)
    dataset = read_files(tmp_path / "counts")
    assert dataset.matrix.shape == (3, 3)
    assert by_sample(dataset) == COUNTED


@pytest.mark.parametrize(("strand", "times"), [("unstranded", 1), ("forward", 2), ("reverse", 3)])
def test_a_folder_of_star_files_gives_the_chosen_strand(tmp_path, strand, times):
    for sample, counts in TABLE.items():
        lines = "".join(f"{gene}\t{count}\t{2 * count}\t{3 * count}\n" for gene, count in counts.items())
        write(
            tmp_path,
            f"star/{sample}_ReadsPerGene.out.tab",
            "N_unmapped\t9\t9\t9\nN_noFeature\t1\t2\t3\n" + lines,
        )
    dataset = read_files(tmp_path / "star", matrix={"strand": strand})
    assert dataset.matrix.shape == (3, 3)
    assert by_sample(dataset) == (TABLE * times).to_dict("list")


def test_star_files_from_the_gdc_give_their_raw_counts(tmp_path):
    head = "# gene-model: GENCODE v36\ngene_id\tgene_name\tunstranded\tstranded_first\tstranded_second\ttpm\n"
    for sample, counts in TABLE.items():
        lines = "".join(f"id{gene}\t{gene}\t{count}\t1\t2\t0.5\n" for gene, count in counts.items())
        name = f"gdc/{sample}.rna_seq.augmented_star_gene_counts.tsv"
        write(tmp_path, name, head + "N_unmapped\t\t9\t9\t9\t\n" + lines)
    assert by_sample(read_files(tmp_path / "gdc")) == COUNTED


MAF = (
    "#version 2.4\nHugo_Symbol\tTumor_Sample_Barcode\tVariant_Classification\tHGVSp\n"
    "TP53\tS1\tMissense_Mutation\tp.R175H\nTP53\tS1\tNonsense_Mutation\nEGFR\tS2\tSilent\n"
)


@pytest.mark.parametrize(("absent", "value"), [("unknown", np.nan), ("wild_type", 0)])
def test_a_sample_outside_a_maf_file_is_unknown_unless_declared_wild_type(tmp_path, absent, value):
    maf = {"path": str(write(tmp_path, "calls.maf", MAF)), "scale": "mutations", "absent_samples": absent}
    dataset = read_texts(tmp_path, more={"mutation": maf})
    assert list(dataset.features.index) == ["TP53", "EGFR", "MYC", "TP53:mutation"]
    np.testing.assert_array_equal(frame(dataset)["TP53:mutation"], [1, 0, value])
    assert noted(dataset, "dropped", "Silent")[0] == 1


@pytest.mark.parametrize("spelling", ["", "NA", "n/a", "NaN", "#N/A", "null", ".", "-", "#DIV/0!"])
def test_a_missing_value_stays_missing(tmp_path, spelling):
    values = frame(read_texts(tmp_path, COUNTS.replace("200", spelling)))
    assert np.isnan(values.loc["S2", "TP53"])
    assert values.isna().sum().sum() == 1


def test_another_encoding_is_named_and_then_read(tmp_path):
    saved = COUNTS.replace("S1", "Zoë").encode("cp1252")
    with pytest.raises(
        InputError, match=r"matrix\.csv is not UTF-8 text; save it as CSV UTF-8, or give its `encoding`"
    ):
        read_texts(tmp_path, saved)
    assert read_texts(tmp_path, saved, matrix={"encoding": "cp1252"}).samples.index[0] == "Zoë"


@pytest.mark.parametrize("delimiter", [";", "\t"])
@pytest.mark.parametrize(("written", "mark"), [("3.000", ","), ("3,000", ".")])
def test_a_number_that_may_be_thousands_is_not_guessed(tmp_path, delimiter, written, mark):
    text = COUNTS.replace(",", delimiter).replace("3000", written)
    with pytest.raises(InputError, match=f'"{written}" could be a fraction or a number of thousands'):
        read_texts(tmp_path, text)
    assert by_sample(read_texts(tmp_path, text, matrix={"decimal": mark})) == COUNTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (COUNTS.replace("200", "about 200"), 'line 2, column "S2": "about 200" is not a number'),
        (COUNTS.removesuffix(",9\n"), "line 4: 3 cells under a header of 4"),
        (COUNTS.replace("200", "inf"), 'sample "S2": a value is infinite'),
        ("", "is empty"),
        ("gene,S1,S2\n", "holds no columns of numbers"),
    ],
)
def test_a_damaged_table_is_refused_at_its_place(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        read_texts(tmp_path, text)
