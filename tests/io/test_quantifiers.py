"""Folders of Salmon, kallisto, RSEM and the GDC."""

import numpy as np
import pandas as pd
import pytest

import raw_files as raw
from data.small_files import GENES, frame, noted, read_files, write
from priortab.config.datasets import MatrixFile, parse_dataset
from priortab.data.inference import infer
from priortab.errors import InputError
from priortab.io.formats.count_template import CountTemplate
from priortab.io.matrices import read_matrix
from priortab.paths import files_at

TP53, MYC = "ENSG00000141510.18", "ENSG00000136997.21"
TX2GENE = f"ENST01,{TP53}\nENST02,{TP53}\nENST03,{MYC}\n"
GTF = "".join(
    f'chr1\tx\t{kind}\t1\t9\t.\t+\t.\tgene_id "{line[7:]}"; transcript_id "{line[:6]}.9";\n'
    for line in TX2GENE.split()
    for kind in ("transcript", "exon")
)
# For each transcript: its ID, its gene, its TPM and, times the sample's number, its count.
ROWS = [("ENST01.2", TP53, 2e5, 100.5), ("ENST02.1", TP53, 3e5, 20.25), ("ENST03.5", MYC, 5e5, 7)]
SALMON = "Name\tLength\tEffectiveLength\tTPM\tNumReads"
TOOLS = {
    "S{n}_quant/quant.sf": (SALMON, "{0}\t900\t750.5\t{2}\t{3}"),
    "S{n}/salmon/quant.sf.gz": (SALMON, "{0}|{1}|-|-|X-201|X|900|protein_coding|\t900\t750.5\t{2}\t{3}"),
    "S{n}/abundance.tsv": ("target_id\tlength\teff_length\test_counts\ttpm", "{0}\t900\t750.5\t{3}\t{2}"),
    "S{n}.isoforms.results": (
        "transcript_id\tgene_id\tlength\teffective_length\texpected_count\tTPM\tFPKM\tIsoPct",
        "{0}\t{1}\t900\t750.5\t{3}\t{2}\t1.5\t50",
    ),
    "S{n}/rsem.genes.results": (
        "gene_id\ttranscript_id(s)\tlength\teffective_length\texpected_count\tTPM\tFPKM",
        "{1}\t{0},ENST09\t900\t750.5\t{3}\t{2}\t1.5",
    ),
}


def quantified(folder, name):
    header, line = TOOLS[name]
    for n in (1, 2):
        lines = [line.format(*row[:3], n * row[3]) for row in ROWS]
        raw.write(folder / "out" / name.format(n=n), "\n".join([header, *lines, ""]))
        write(folder / "out", f"S{n}/aux_info/ambig_info.tsv", "UniqueCount\tAmbigCount\n1\t2\n")
    return folder / "out"


@pytest.mark.parametrize("name", TOOLS)
@pytest.mark.parametrize(("map_name", "text"), [("tx2gene.csv", TX2GENE), ("genes.gtf.gz", GTF)])
def test_estimated_counts_and_tpm_are_summed_by_gene(tmp_path, name, map_name, text):
    keys = {"gene_map": str(raw.write(tmp_path / map_name, text))}
    if "genes.results" in name or (
        name.endswith(("results", ".gz")) and text == GTF
    ):  # these name their genes
        keys = {}
    counts = frame(read_files(quantified(tmp_path, name), "counts", keys))
    assert counts.to_dict("index") == {"S1": {"TP53": 120.75, "MYC": 7}, "S2": {"TP53": 241.5, "MYC": 14}}
    tpm = frame(read_files(tmp_path / "out", "linear", keys | {"layer": "TPM"}))
    assert tpm.loc["S2"].to_dict() == {"TP53": 5e5, "MYC": 5e5}


def test_counts_cannot_be_declared_as_tpm_nor_a_merged_table_of_tpm_as_counts(tmp_path):
    with pytest.raises(InputError, match="set `scale: counts`, or read its TPM with `layer: TPM`"):
        read_files(quantified(tmp_path, "S{n}/rsem.genes.results"), "linear")
    merged = write(
        tmp_path, "salmon.merged.gene_tpm.tsv", f"gene_id\tgene_name\tS1\tS2\n{TP53}\tTP53\t500\t600\n"
    )
    with pytest.raises(InputError, match="set `scale: linear`"):
        read_files(merged, "counts")


def test_bare_transcripts_switch_the_priors_off_aloud_until_a_map_lies_beside_them(tmp_path):
    entry = {"matrix": {"path": str(quantified(tmp_path, "S{n}/abundance.tsv"))}}
    entry["samples"] = {"path": str(write(tmp_path, "s.csv", "sample,y\nS1,a\nS2,b\n"))}
    assert "These are transcripts" in "".join(infer(entry, {"target": "y"}, GENES).understood)
    found = write(tmp_path, "tx2gene.csv", TX2GENE)
    inferred = infer(entry, {"target": "y"}, GENES).dataset_entry
    assert inferred["identifiers"] == "hgnc"
    assert str(found) in parse_dataset(inferred).paths.values()


def test_a_run_watches_every_file_that_is_read_even_through_a_link_but_no_alignment(tmp_path):
    folder, linked = quantified(tmp_path, "S{n}/abundance.tsv"), tmp_path / "linked"
    write(linked, "S1.bam", b"reads")
    for sample in ("S1", "S2"):
        (linked / sample).symlink_to(folder / sample)
    assert list(read_files(linked, identifiers="none").samples.index) == ["S1", "S2"]
    watched = files_at(str(linked))
    assert str(linked / "S2/abundance.tsv") in watched
    assert str(linked / "S1.bam") not in watched


def test_a_sample_with_almost_no_reads_is_named(tmp_path):
    path = write(tmp_path, "m.csv", "gene,S1,S2,S3,S4\nTP53,5000,4000,3,900\nMYC,7000,9000,8,2000\n")
    (warning,) = [entry[3] for entry in read_files(path).account.entries if entry[0] == "warning"]
    assert "almost no reads in S3 (11), where" in warning


def test_an_htseq_download_takes_counts_and_names_from_the_gdcs_sheet(tmp_path):
    rows = []
    for n, sample in enumerate(["01A", "11A", "01A"], 1):
        for k, (ending, factor) in enumerate([("htseq.counts.gz", 100), ("FPKM.txt.gz", 0.37)]):
            folder, name = (f"{n}{k}{each * 6}-0000-0000-0000-{12 * '0'}" for each in "ab")
            raw.write(
                tmp_path / "RNA" / folder / f"{name}.{ending}",
                f"{TP53}\t{n * factor}\n{MYC}\t7\n__no_feature\t9\n",
            )
            rows.append([folder, f"{name}.{ending}", "TCGA-AB-0001, TCGA-AB-0001", f"TCGA-AB-0001-{sample}"])
    write(
        tmp_path / "RNA",
        "MANIFEST.txt",
        "id\tfilename\tmd5\tsize\tstate\nx\tx/y.htseq.counts.gz\tabc\t1\tlive\n",
    )
    sheet = raw.tsv(
        tmp_path / "RNA.tsv", pd.DataFrame(rows, columns=["File.ID", "File.Name", "Case.ID", "Sample.ID"])
    )
    dataset = read_files(tmp_path / "RNA", samples={"path": str(sheet)})
    assert frame(dataset)["TP53"].to_dict() == {"TCGA-AB-0001-11A": 200, "TCGA-AB-0001-01A": 300}
    assert set(dataset.samples["Case.ID"]) == {"TCGA-AB-0001"}
    assert noted(dataset, "dropped", "with more reads")[1].startswith("10bbbbbb")
    assert noted(dataset, "dropped", "not downloaded") == (1, "y.htseq.counts.gz")
    fewer = read_files(
        tmp_path / "RNA", matrix={"exclude": ["TCGA-AB-0001-11A"]}, samples={"path": str(sheet)}
    )
    assert list(fewer.samples.index) == ["TCGA-AB-0001-01A"]


def test_a_file_that_differs_from_the_manifest_is_refused(tmp_path):
    sheet = raw.gdc(tmp_path, ["TCGA-AB-0001-01A", "TCGA-AB-0002-01A"], raw.counts().iloc[:, :2])
    damaged = tmp_path / sheet["File ID"][1] / sheet["File Name"][1]
    damaged.write_text(damaged.read_text().replace("\t3\t4\t", "\t3\t5\t"))
    with pytest.raises(InputError, match=f"{damaged.name}.*MD5"):
        read_files(tmp_path, identifiers="none")


def test_an_archive_is_refused_with_its_remedy(tmp_path):
    with pytest.raises(InputError, match="is an archive; unpack it"):
        read_files(raw.write(tmp_path / "gdc_download.tar.gz", "x"))


def test_a_count_file_unlike_the_first_is_read_by_itself(tmp_path):
    texts = {
        "a.txt": "TP53\t1\nMYC\t2\nEGFR\t3\n",
        "b.txt.gz": "TP53\t4\nMYC\t5\nEGFR\t6\n",
        "c.txt": "MYC\t8\nTP53\t7\nEGFR\t9\n",
        "d.txt": "TP53,10\nMYC,11\nEGFR,12\n",
        "e.txt": "TP53\t13\nMYC\t14.5\nEGFR\t15\n",
        "f.txt": "gene\tcount\nTP53\t16\nMYC\tNA\nEGFR\t18\n",
    }
    first, alike, *unlike = (raw.write(tmp_path / name, text) for name, text in texts.items())
    template = CountTemplate.of(first, np.array(["TP53", "MYC", "EGFR"], object), np.array([1, 2, 3]))
    assert template.read(alike).tolist() == [4, 5, 6]
    assert [template.read(path) for path in unlike] == [None] * 4
    matrix = read_matrix(MatrixFile(path=str(tmp_path)))
    table = pd.DataFrame(matrix.values, columns=matrix.labels.iloc[:, 0])[["TP53", "MYC", "EGFR"]]
    np.testing.assert_array_equal(table.to_numpy().ravel(), [*range(1, 14), 14.5, 15, 16, np.nan, 18])
