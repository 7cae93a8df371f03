"""Exactly which jobs an edit reruns. A job goes by the name of its log, and * stands for any text."""

from fnmatch import filter as matching

import pandas as pd
import pytest

from workflow.running import appended

# What else follows the verdicts, in the experiments that have a graph, a ranked network or references.
FOLLOWING = {
    "status": "read_units/status extract_subgraph/status ",
    "new_drugs": "extract_subgraph/new_drugs ",
    "transfer": "compare_published/transfer ",
}


def scored(*experiments):
    return "".join(
        f" score/{name} compare/{name} enrich/{name} report {FOLLOWING.get(name, '')}" for name in experiments
    )


def whole(*experiments):
    return "".join(f" */{name} */{name}/* report " for name in experiments)


def dataset(*names):
    return "".join(f" read_dataset/{name} " for name in names)


ENSEMBLE = " rank_features/status weigh_ensemble/status bundle_ensemble/status " + scored("status")
PRETRAINED = " fit/transfer/stabnet_frozen/* fit/transfer/stabnet_fine_tuned/* " + scored("transfer")
STATUS_STABNET = " fit/status/stabnet/* refit/status/stabnet embed_samples/status " + ENSEMBLE + PRETRAINED
STATUS = whole("status") + PRETRAINED + " make_reference/* fit/transfer/joint* " + " predict/others "
GRAPH = " assemble_graph/toy embed_graph/toy evaluate_embedding/toy " + STATUS + whole("new_drugs")
CELL_STABNET = " fit/cell_type/stabnet/* ablate/cell_type/* gather_umap/* " + scored("cell_type")
MASKED = STATUS_STABNET + CELL_STABNET + " fit/transfer/stabnet/* fit/transfer/joint* "
GENE_SETS = " read_gene_sets/* make_mask/* *_pathways/* predict/others " + MASKED
WALKED = " fit/no_prior/stabnet/* ablate/no_prior/top_walk/* gather_top_walk/* " + scored("no_prior")
PLATO = " fit/new_drugs/plato/* " + scored("new_drugs")
EMBEDDED = " embed_graph/toy evaluate_embedding/toy align_graph/* " + PLATO
HUMAN = (
    " record_sources read_edges/* read_gene_sets/* "
    + dataset("tumours", "others", "lines", "cells")
    + GRAPH
    + whole("level", "survival", "transfer", "cell_type")
)
ANOTHER = {"dataset": "others", "task": "regression", "target": "level", "graph": "none", "enrichment": []}

CONFIG_EDITS = {
    "run": ({"run": ["status", "level"]}, "report"),
    "device and memory": ({"device": "cuda", "max_memory_gb": 4}, ""),
    "threads": ({"experiments.status.threads": 2}, "report"),
    "a default written out": ({"experiments.status.splits.repeats": 1, "masks.walks.kind": "walks"}, ""),
    "unused entries": ({"models.spare": {"model": "lasso"}, "graphs.spare": {"sources": ["huri"]}}, ""),
    "nomenclature": ({"nomenclature": "example_hgnc", "sources": {}}, HUMAN),
    "sources": ({"sources.hgnc.path": "resources/example/hgnc.tsv.gz"}, HUMAN),
    "graph": ({"graphs.toy.node_types": ["gene", "drug"]}, GRAPH),
    "embedding": ({"graphs.toy.embedding.epochs": 11}, EMBEDDED),
    "gene_sets": ({"gene_sets.pathways.identifiers": "as_is"}, GENE_SETS),
    "gene set mask": (
        {"masks.pathways": {"kind": "gene_sets", "gene_sets": "pathways", "min_size": 6}},
        "make_mask/*" + MASKED,
    ),
    "walk mask": ({"masks.walks": {"kind": "walks", "steps": 4}}, "walk_masks/*" + WALKED),
    "dataset": ({"datasets.cells.matrices.expression.min_genes": 11}, dataset("cells") + whole("cell_type")),
    "direction of a response": ({"datasets.lines.lower_is_better": False}, scored("new_drugs")),
    "a model's setting": ({"models.plato.epochs": 16}, PLATO),
    "a model's setting in one experiment": (
        {"experiments.status.settings.stabnet.width": 8},
        STATUS_STABNET,
    ),
    "covariates": ({"experiments.survival.covariates": ["age", "site"]}, whole("survival")),
    "splits": (
        {"experiments.survival.splits.seed": 1},
        "split_cohort/survival/0 fit/survival/* rank_features/survival fit_signature/survival"
        + scored("survival"),
    ),
    "seeds": ({"experiments.new_drugs.seeds": 2}, "fit/new_drugs/*" + scored("new_drugs")),
    "search": ({"experiments.new_drugs.search.trials": 2}, PLATO),
    "seed of no search": ({"experiments.new_drugs.search.seed": 1}, "report"),
    "importance": (
        {"experiments.new_drugs.importance": ["plato"]},
        "rank_features/new_drugs read_attention/new_drugs" + PLATO,
    ),
    "signature": ({"experiments.level.signature": 7}, "fit_signature/level report"),
    "enrichment": (
        {"experiments.level.enrichment": ["pathways"]},
        "enrich/level rank_pathways/level score_pathways/level trace_pathways/level report",
    ),
    "bundles": (
        {"experiments.level.bundles": ["xgboost"]},
        "split_cohort/level/final refit/level/xgboost report",
    ),
    "study": (
        {"experiments.no_prior.studies.removal.remove": [3]},
        "ablate/no_prior/removal/* gather_removal/no_prior report",
    ),
    "predictions": ({"predictions.others.standardise": True}, "predict/others"),
    "another model": (
        {"experiments.status.models": ["lasso", "stabnet", "ridge", "ensemble"]},
        "fit/status/lasso/none/0 refit/status/lasso" + ENSEMBLE,
    ),
    "another control": (
        {"experiments.new_drugs.settings.plato.control": True},
        "fit/new_drugs/plato/shuffled/0" + scored("new_drugs"),
    ),
    "another repeat": (
        {"experiments.status.splits.repeats": 2},
        "split_cohort/status/1 fit/status/naive/none/1 fit/status/ridge/none/1 fit/status/stabnet/real/1 "
        "fit/status/stabnet/shuffled/1 fit_signature/status" + ENSEMBLE,
    ),
    "another experiment": (
        {"experiments.more": ANOTHER | {"models": ["ridge"], "bundles": []}},
        "make_cohort/more check_memory/more "
        "split_cohort/more/0 fit/more/naive/none/0 fit/more/ridge/none/0 rank_features/more "
        "rank_genes/more fit_signature/more inspect_samples/more map_samples/more" + scored("more"),
    ),
}
STATEMENT = "\nEDITED = True\n"
FILE_EDITS = {
    "others.csv": ("\n", dataset("others") + whole("transfer") + "predict/others"),
    "drugs.csv": ("drugz,A1BG\n", "read_edges/drug_table*" + GRAPH),
    "pathways.gmt": ("more\tmore\tA1BG\n", GENE_SETS),
}
CODE_EDITS = {
    # `predict` does not know beforehand which models a bundle holds, so it depends on them all.
    "src/priortab/models/baselines/boosting.py": (
        STATEMENT,
        "fit/level/xgboost/* rank_features/level predict/others" + scored("level"),
    ),
    "src/priortab/models/plato/kernels.py": (STATEMENT, "predict/others" + PLATO),
    "src/priortab/priors/complex.py": (STATEMENT, EMBEDDED),
    "src/priortab/analysis/enrichment.py": (STATEMENT, "enrich/* extract_subgraph/* report"),
    "src/priortab/report/templates/report.css": ("p { color: red }\n", "report"),
    "src/priortab/evaluation/fitting.py": ('\n# A comment.\n"""And a docstring."""\n', ""),
    "src/priortab/evaluation/verdicts.py": (
        STATEMENT,
        "compare/* compare_published/* enrich/* read_units/* extract_subgraph/* report",
    ),
    "workflow/scripts/run_stage.py": ("# A comment.\n", ""),
}


@pytest.fixture
def jobs(first_run):
    """Patterns as a set of jobs. Those with a * stand for jobs of the first run."""

    def expand(patterns):
        found = [matching(first_run[1].jobs, each) if "*" in each else [each] for each in patterns.split()]
        assert all(found), f"one of these matches no job: {patterns}"
        return set().union(*found)

    return expand


def test_a_second_run_does_nothing_on_any_number_of_cores(folder):
    before = {file: file.stat().st_mtime_ns for file in (folder / "results").rglob("*")}
    for cores in ("1", "8"):
        assert "Nothing to be done" in folder.run("--cores", cores, "--resources", "gpu=1").console
    assert {file: file.stat().st_mtime_ns for file in (folder / "results").rglob("*")} == before


@pytest.mark.parametrize("edit", CONFIG_EDITS)
def test_editing_the_config(folder, jobs, edit):
    changes, expected = CONFIG_EDITS[edit]
    folder.configure(changes)
    assert folder.plan() == jobs(expected)


@pytest.mark.parametrize("file", FILE_EDITS)
def test_editing_an_input_file(folder, jobs, file):
    text, expected = FILE_EDITS[file]
    with appended(folder / file, text):
        assert folder.plan() == jobs(expected)


@pytest.mark.parametrize("file", CODE_EDITS)
def test_editing_the_code(folder, jobs, file):
    text, expected = CODE_EDITS[file]
    with appended(folder.project / file, text):
        assert folder.plan() == jobs(expected)


def test_a_job_for_each_split_gives_the_same_results(finished, folder):
    results = "results/experiments/no_prior"
    folder.configure({"experiments.no_prior.job_per_split": True})
    assert "fit/no_prior/stabnet/real/0.1" in folder.run("--", f"{results}/metrics.tsv").jobs
    for table in ("metrics", "predictions"):
        apart, together = (pd.read_table(each / f"{results}/{table}.tsv") for each in (folder, finished))
        pd.testing.assert_frame_equal(apart, together, check_exact=True)
