"""The report rule's inputs, and what else it reruns on."""

import sys

from priortab.models.settings import Settings
from priortab.pipeline.triggers import fingerprint
from priortab.report.protocol import PAPER_FIGURES, TEMPLATES, protocols
from priortab.runtime.cache import digest, digest_of

EXPERIMENT_FILES = (
    "cohort",
    "account.tsv",
    "metrics.tsv",
    "predictions.tsv",
    "treatments.tsv",
    "settings.tsv",
    "calls.tsv",
    "survival.tsv",
    "hazard_ratios.tsv",
    "picks.tsv",
    "selective_treatments.tsv",
    "mistakes.tsv",
    "comparison.tsv",
    "intervals.tsv",
    "signal.tsv",
    "priors.tsv",
    "learning_curve.tsv",
    "summary.json",
    "genes.tsv",
    "gene_tests.tsv",
    "top_gene_values.tsv",
    "treatment_genes.tsv",
    "importance.tsv",
    "gene_set_importance.tsv",
    "enrichment.tsv",
    "enrichment_libraries.tsv",
)
GRAPH_FILES = ("nodes.parquet", "edges.parquet", "summary.tsv", "account.tsv")


def report_code() -> str:
    """The fingerprint of the report's modules, templates, styles and published figures."""
    return digest_of([fingerprint("report"), digest(TEMPLATES), digest(PAPER_FIGURES)])


def report_inputs(settings: Settings) -> dict[str, list[str]]:
    """By experiment."""
    if not settings.run:
        sys.exit(
            "The run was stopped before any job:\nexperiments: none is defined, so there is nothing to report; "
            "add one, or ask for a stage that needs none"
        )
    inputs: dict[str, list[str]] = {}
    for name, protocol in protocols(settings).items():
        folder, variants = f"results/experiments/{name}", protocol["variants"].values()
        files = inputs[name] = []
        files += [
            f"{folder}/{file}" for file in (*EXPERIMENT_FILES, *settings.experiments[name].studies.files)
        ]
        files += [f"results/graphs/{graph}/{file}" for graph in protocol["graphs"] for file in GRAPH_FILES]
        files += [
            f"results/graphs/{each['graph']}/embedding_quality.tsv" for each in variants if each["graph"]
        ]
        files += [
            f"{folder}/masks/{mask}.account.tsv"
            for mask, config in protocol["masks"].items()
            if config["kind"] == "gene_sets"
        ]
        files += [f"{folder}/references/{each['name']}" for each in protocol["references"]]
        if protocol["signature"] != "none":
            files += [f"{folder}/signature.tsv", f"{folder}/signature_scores.tsv"]
        if protocol["transfer"]:
            files.append(f"results/experiments/{protocol['transfer']['source']}/cohort")
    return inputs
