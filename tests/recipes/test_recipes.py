"""Each command of docs/recipes.md, on files with a planted signal."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import rdata
import yaml

import priortab
import raw_files as raw
from priortab.paths import ROOT
from priortab.stages.inputs import references
from priortab.stages.loading import load_settings
from priortab.stages.plan import Job
from priortab.stages.runner import Runner
from priortab.stages.shared import SharedInputs

COMMANDS = re.findall(r"^priortab (.+)", (ROOT / "docs/recipes.md").read_text(), re.MULTILINE)
QUICK = {"models": ["ridge"], "graph": None, "enrichment": [], "verbose": False}


def tissue_series(path, seed, platform, samples=24):
    path = raw.array_series(path.with_suffix(""), seed, platform, samples)
    raw.write(f"{path}.gz", path.read_text().replace("response:", "tissue:"))
    path.unlink()


def probe_table(path):
    raw.platform(path, {"ID": raw.probes(), "Gene symbol": raw.genes()["symbol"]}, "^Annotation")


def public_series(geo):
    folder = geo / "series/GSE14nnn/GSE14520/matrix"
    tissue_series(folder / "GSE14520-GPL571_series_matrix.txt.gz", 1, "GPL571", samples=10)
    tissue_series(folder / "GSE14520-GPL3921_series_matrix.txt.gz", 2, "GPL3921")
    tissue_series(geo / "series/GSE25nnn/GSE25097/matrix/GSE25097_series_matrix.txt.gz", 3, "GPL3921")
    probe_table(geo / "platforms/GPL3nnn/GPL3921/annot/GPL3921.annot.gz")


def local_series(_):
    tissue_series(Path("GSE14520-GPL571_series_matrix.txt.gz"), 1, "GPL571")
    probe_table("GPL571.annot.gz")


def tcga(_):
    patients = [f"TCGA-AB-{1000 + i}" for i in range(24)]
    barcodes = [f"{each}-01A" for each in patients] + [f"{each}-11A" for each in patients[:4]]
    values = pd.concat([raw.counts(), raw.counts(1).iloc[:, 1:5]], axis=1)
    raw.tsv("gdc_sample_sheet.2025-01-01.tsv", raw.gdc("gdc_download", barcodes, values))
    for name, table in zip(("clinical.tsv", "follow_up.tsv"), raw.gdc_clinical(patients), strict=True):
        raw.tsv(name, table)


def two_sheets(_):
    later = raw.counts(1).add_suffix("b")
    raw.tsv("counts.tsv", raw.counts().join(later).rename_axis("gene").reset_index())
    biopsies = {"sample": [*raw.SAMPLES, *later], "patient": [*range(24)] * 2}
    raw.tsv("biopsies.tsv", biopsies | {"timepoint": np.repeat(["baseline", "week 4"], 24)})
    raw.tsv("patients.tsv", pd.DataFrame({"Patient ID": range(24), "response": list(raw.RESPONSE)})[::-1])


def salmon(_):
    raw.salmon("quants")
    raw.tsv("tx2gene.tsv", raw.transcripts(), header=False)


def nf_core(_):
    raw.salmon("results/star_salmon")
    names = raw.genes()[["ensembl_gene_id", "symbol"]].set_axis(["gene_id", "gene_name"], axis=1)
    for kind, factor in (("counts", 1.001), ("tpm", 0.3), ("counts_scaled", 2)):
        table = names.join(raw.counts().reset_index(drop=True) * factor)
        raw.tsv(f"results/star_salmon/salmon.merged.gene_{kind}.tsv", table)


def r_files(_):
    rdata.write_rds("counts.rds", raw.counts().astype(float))
    rdata.write_rds("samples.rds", raw.RESPONSE.to_frame())


def olink(_):
    npx = np.log2(raw.counts() + 1).T - 5
    rows = [["NPX data"], ["Panel", *["Olink A"] * npx.shape[1]], ["Assay", *npx]]
    rows += [[sample, *values] for sample, values in npx.iterrows()]
    pd.DataFrame(rows).to_excel("npx.xlsx", header=False, index=False)


def nanostring(_):
    for sample, counts in raw.counts().items():
        lines = ["<Sample_Attributes>", f"ID,{sample}", "</Sample_Attributes>", "<Code_Summary>"]
        lines += ["CodeClass,Name,Accession,Count", "Positive,POS_A(128),ERCC_1,9000"]
        lines += [f"Endogenous,{gene},NM_1,{count}" for gene, count in counts.items()]
        raw.write(f"rcc_folder/{sample}.RCC", "\n".join([*lines, "</Code_Summary>", ""]))


def depmap(_):
    models = pd.Index([f"ACH-{1000 + i:06}" for i in range(24)], name="ModelID")
    genes = raw.genes()["symbol"] + " (" + raw.genes()["entrez_id"] + ")"
    table = np.log2(1e6 * raw.counts() / raw.counts().sum() + 1).T.set_axis(models).set_axis(genes, axis=1)
    table.to_csv("OmicsExpressionTPMLogp1HumanProteinCodingGenes.csv")
    pd.DataFrame({"OncotreeLineage": ["Skin", "Lung"] * 12}, models).to_csv("Model.csv")


# By a word of the command: what writes its files, and the scale and the identifiers that they have.
RECIPES = {
    "--geo GSE14520 --target": (public_series, "log", "hgnc"),
    "GPL571.annot.gz": (local_series, "log", "hgnc"),
    "gdc_download": (tcga, "counts", "hgnc"),
    "biopsies.tsv": (two_sheets, "counts", "hgnc"),
    "quants": (salmon, "counts", "hgnc"),
    "star_salmon": (nf_core, "counts", "hgnc"),
    "proteinGroups.txt": (
        lambda _: raw.maxquant("proteinGroups.txt", raw.intensities()),
        "intensity",
        "hgnc",
    ),
    "mouse_counts.tsv": (lambda _: raw.mouse_counts("mouse_counts.tsv"), "counts", "mouse"),
    "npx.xlsx": (olink, "log", "hgnc"),
    "rcc_folder": (nanostring, "counts", "hgnc"),
    "Model.csv": (depmap, "log", "hgnc"),
    "counts.rds": (r_files, "counts", "hgnc"),
}
OTHERS = ["--geo GSE14520$", "^predict", "--reference"]


def documented(pattern):
    (line,) = [each for each in COMMANDS if re.search(pattern, each)]
    return shlex.split(line)


def written():
    """The config's runner, and its experiment and cohort."""
    runner = Runner(SharedInputs(load_settings(yaml.safe_load(Path("config.yaml").read_text()))))
    job = Job(runner.settings, *runner.settings.run)
    return runner, job, runner.cohort(job, with_graph=False)


def test_no_command_of_the_page_goes_untested():
    assert sorted(map(documented, [*RECIPES, *OTHERS])) == sorted(map(shlex.split, COMMANDS))


@pytest.mark.parametrize("word", RECIPES)
def test_a_recipe_leads_to_a_cohort_with_the_planted_genes(word, command, geo):
    make, scale, identifiers = RECIPES[word]
    raw.sheet()
    make(geo)
    command(*documented(word))
    runner, _, cohort = written()
    dataset = runner.settings.datasets["cohort"]
    assert (dataset.matrices["expression"].scale, dataset.identifiers) == (scale, identifiers)
    assert len(cohort.table) == 24
    responds = cohort.table["event" if cohort.task.is_censored else "target"].to_numpy() == 1
    values = cohort.matrix[cohort.table["position"]]
    differences = pd.Series(
        values[responds].mean(axis=0) - values[~responds].mean(axis=0), cohort.features["gene"]
    )
    assert differences.nlargest(20).index.isin([*raw.genes()["symbol"][:30], ""]).all()


def test_the_gdc_recipe_follows_the_living_to_their_last_visit_and_leaves_out_normal_tissue(command):
    tcga(None)
    command(*documented("gdc_download"))
    runner, _, cohort = written()
    assert cohort.table.set_index("sample")["target"].to_dict() == {
        f"TCGA-AB-{1000 + i}-01A": 2000 + i if i % 2 else 100 + 13 * i for i in range(24)
    }
    assert "gdc_sample_sheet.2025-01-01.tsv" in runner.settings.datasets["cohort"].paths.values()


def test_without_a_target_geo_lists_columns_and_platforms_and_writes_no_config(command, geo):
    public_series(geo)
    said = command(*documented("--geo GSE14520$"))
    assert "tissue: no (12), yes (12)" in said
    assert "age: 24 numbers, from 30 to 53" in said
    assert "GSE14520-GPL571: 10 samples, left out" in said
    assert "title" not in said
    assert not Path("config.yaml").exists()


def own_cohort():
    raw.tsv("counts.tsv", raw.counts().rename_axis("gene").reset_index())
    raw.tsv("samples.tsv", {"sample": raw.SAMPLES, "tissue": list(raw.RESPONSE)})


def test_a_public_series_is_an_external_test(command, geo):
    public_series(geo)
    own_cohort()
    result = priortab.study("counts.tsv", "samples.tsv", target="tissue", **QUICK)
    result.model("ridge").save("results/experiments/tissue/models/ridge")
    command(*documented("^predict"))
    calls = pd.read_csv("scores.tsv", sep="\t")["probability_yes"] > 0.5
    assert calls.tolist() == (raw.RESPONSE == "yes").tolist()


def test_a_public_series_is_a_reference(command, geo):
    public_series(geo)
    Path("../GSE14520").mkdir()
    with chdir("../GSE14520"):
        command(*documented("--geo GSE14520 --target"))
    own_cohort()
    command(*documented("--reference"))
    runner, job, cohort = written()
    (found,) = runner.get(references(job))
    effects = pd.Series(found.reference.effects[:, 0], cohort.features["gene"])
    assert effects.nlargest(20).index.isin(raw.genes()["symbol"][:30]).all()
