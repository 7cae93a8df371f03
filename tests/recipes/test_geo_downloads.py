import shutil
from pathlib import Path

import pytest

import priortab
import raw_files as raw
from priortab.errors import InputError
from priortab.sources.geo import fetch_series

FOLDER = "series/GSEnnn/GSE7/matrix"
RESPONSES = [[f"response: {each}"] for each in raw.RESPONSE]


def test_a_platform_without_geos_annotation_comes_from_its_own_table(geo, command):
    raw.array_series(geo / FOLDER / "GSE7_series_matrix.txt.gz")
    raw.platform(geo / "queries/GPL9", {"ID": raw.probes(), "GENE_SYMBOL": raw.genes()["symbol"]})
    assert "240 are human genes" in command("init", "--geo", "gse7", "--target", "response")
    shutil.rmtree(geo)
    assert "240 are human genes" in command("init", "--geo", "GSE7", "--target", "age", "--force")


def test_a_platform_that_names_no_genes_switches_the_priors_off_aloud(geo, command):
    raw.array_series(geo / FOLDER / "GSE7_series_matrix.txt.gz")
    raw.platform(geo / "queries/GPL9", {"ID": raw.probes(), "SEQUENCE": "ACGT"})
    said = command("init", "--geo", "GSE7", "--target", "response")
    assert "built-in graph and gene sets are off" in said
    assert "--gene-map" in command("check")


def test_sequencing_takes_ncbis_counts_and_the_samples_of_every_sequencer(geo, command):
    ids = raw.accessions(100)
    for name, part in (("GPL1", slice(0, 14)), ("GPL2", slice(14, 24))):
        raw.series_matrix(
            geo / FOLDER / f"GSE7-{name}_series_matrix.txt.gz", None, RESPONSES[part], name, ids[part]
        )
    counts = raw.counts().set_axis(ids, axis=1).set_axis(raw.genes()["entrez_id"]).iloc[:, :-1]
    raw.tsv(
        geo / "queries/GSE7_raw_counts_GRCh38.p13_NCBI.tsv.gz", counts.rename_axis("GeneID").reset_index()
    )
    said = command("init", "--geo", "GSE7", "--target", "response")
    assert "23 samples: no (11), yes (12)" in said
    assert "240 are human genes" in said
    assert "GSM123" in said


def test_a_series_that_ncbi_has_not_counted_names_the_authors_table(geo, command):
    raw.series_matrix(geo / FOLDER / "GSE7_series_matrix.txt.gz", None, RESPONSES, ids=raw.accessions(100))
    with pytest.raises(
        InputError, match=r"(?s)NCBI has not counted.*response: no \(12\).*own_counts\.csv\.gz"
    ) as stop:
        fetch_series("GSE7")
    titles = [f"biopsy {100 + i}" for i in range(24)]
    raw.tsv("own.tsv", raw.counts().set_axis(titles, axis=1).rename_axis("gene").reset_index())
    sheet = str(stop.value).rpartition(" ")[2]
    assert "no (12), yes (12)" in command(
        "init", "--matrix", "own.tsv", "--samples", sheet, "--target", "response"
    )


def test_a_platform_can_be_chosen_and_must_exist(geo):
    for name, samples in (("GPL9", 8), ("GPL99", 24)):
        raw.array_series(geo / FOLDER / f"GSE7-{name}_series_matrix.txt.gz", platform=name, samples=samples)
        raw.platform(geo / "queries" / name, {"ID": raw.probes(), "Symbol": raw.genes()["symbol"]})
    assert len(fetch_series("GSE7-GPL9").samples) == 8
    assert len(fetch_series("GSE7").samples) == 24
    with pytest.raises(InputError, match="GSE7 has no samples on GPL5; its files are GSE7-GPL9"):
        fetch_series("GSE7-GPL5")


@pytest.mark.parametrize(
    ("accession", "cause"), [("GSE8", "HTTP status 404"), ("../GSE7", "not a GEO series")]
)
def test_an_unknown_series_is_refused_and_leaves_nothing(geo, accession, cause):
    with pytest.raises(InputError, match=cause):
        fetch_series(accession)
    assert not list(Path().iterdir())


def test_a_busy_server_is_asked_again_and_never_changes_what_is_taken(geo):
    raw.array_series(geo / FOLDER / "GSE7_series_matrix.txt.gz")
    table = {"ID": raw.probes(), "Symbol": raw.genes()["symbol"]}
    raw.platform(geo / "queries/GPL9", table)
    raw.platform(geo / "platforms/GPLnnn/GPL9/annot/GPL9.annot.gz", table)
    (geo / "busy").write_text("matrix/\n" + "annot.gz\n" * 5)
    with pytest.raises(InputError, match=r"annot.gz answers with HTTP status 503. Try again"):
        fetch_series("GSE7")
    assert fetch_series("GSE7").files["matrix"]["gene_map"]["path"].endswith("GPL9.annot.gz")


@pytest.mark.parametrize(("strategy", "cause"), [("ChIP-Seq", "not of RNA"), ("RNA-Seq", "has not counted")])
def test_a_larger_platform_without_values_gives_way_to_one_with(geo, strategy, cause):
    raw.array_series(geo / FOLDER / "GSE7-GPL9_series_matrix.txt.gz", samples=8)
    text = raw.series_matrix(Path("reads.txt"), None, RESPONSES, "GPL1", raw.accessions(500)).read_text()
    line = "!Sample_library_strategy" + f'\t"{strategy}"' * 24
    raw.write(geo / FOLDER / "GSE7-GPL1_series_matrix.txt.gz", text.replace("\n\n", f"\n\n{line}\n"))
    series = fetch_series("GSE7", "response")
    assert len(series.samples) == 8
    assert any(line.startswith("GSE7-GPL1: 24 samples, left out") and cause in line for line in series.lines)


def test_a_platform_of_transcripts_gets_its_genes_from_a_table_of_transcripts(geo, command):
    accessions = [f"NM_{number:06}" for number in range(len(raw.probes()))]
    raw.array_series(geo / FOLDER / "GSE7_series_matrix.txt.gz")
    raw.platform(geo / "queries/GPL9", {"ID": raw.probes(), "GB_ACC": ["", *accessions[1:]]})
    arguments = ["init", "--geo", "GSE7", "--target", "response", "--force"]
    assert "tx2gene table for the transcripts in its column GB_ACC" in command(*arguments)
    raw.tsv("refseq.tsv", {"tx": [f"{name}.2" for name in accessions], "symbol": raw.genes()["symbol"]})
    assert "239 are human genes" in command(*arguments, "--gene-map", "refseq.tsv")


def test_a_model_of_probes_scores_a_series_whose_platform_has_genes(geo, command):
    raw.platform(geo / "queries/GPL9", {"ID": raw.probes(), "Symbol": raw.genes()["symbol"]})
    path = raw.array_series(geo / FOLDER / "GSE7_series_matrix.txt.gz")
    raw.array_series(geo / "series/GSEnnn/GSE8/matrix/GSE8_series_matrix.txt.gz", seed=1)
    said = command("init", "--geo", "GSE7", "--target", "response", "--gene-map", "none")
    assert "240 features, as plain names" in said
    priortab.study(path, target="response", models=["ridge"], graph=None).model("ridge").save("model")
    assert "Samples scored: 24" in command("predict", "model", "GSE8", "-o", "scores.tsv")


def test_several_series_become_the_cohorts_of_one_experiment(geo, command):
    for seed, series in enumerate(["GSE7", "GSE8"]):
        raw.array_series(geo / f"series/GSEnnn/{series}/matrix/{series}_series_matrix.txt.gz", seed)
    raw.platform(geo / "queries/GPL9", {"ID": raw.probes(), "GENE_SYMBOL": raw.genes()["symbol"]})

    assert command("init", "--geo", "gse7", "--geo", "GSE8").count("Columns that could be predicted") == 2
    command("init", "--geo", "gse7", "--geo", "GSE8", "--target", "response")
    assert "dataset: [GSE7, GSE8]" in Path("config.yaml").read_text()
