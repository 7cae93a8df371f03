"""The report rule's inputs and settings. The Snakefile imports this, so it stays light."""

import sys
from typing import Any

from priortab.config.settings import Settings
from priortab.paths import PACKAGE, ROOT

TEMPLATES = PACKAGE / "report" / "templates"
PAPER_FIGURES = ROOT / "resources" / "plato_paper.tsv"
EXPERIMENT_FILES = (
    "cohort",
    "account.tsv",
    "metrics.tsv",
    "predictions.tsv",
    "treatments.tsv",
    "settings.tsv",
    "comparison.tsv",
    "summary.json",
    "importance.tsv",
    "gene_set_importance.tsv",
    "enrichment.tsv",
)
GRAPH_FILES = ("nodes.parquet", "edges.parquet", "summary.tsv", "account.tsv")

Protocol = dict[str, Any]


def protocols(settings: Settings) -> dict[str, Protocol]:
    """For each experiment of the run, the resolved settings that its part of the report is written from."""
    return {name: _protocol(settings, name) for name in settings.run}


def report_inputs(settings: Settings) -> list[str]:
    if not settings.run:
        sys.exit(
            "The run was stopped before any job:\nexperiments: none is defined, so there is nothing to report; "
            "add one, or ask for a stage that needs none"
        )
    files = []
    for name, protocol in protocols(settings).items():
        folder, variants = f"results/experiments/{name}", protocol["variants"].values()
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
        if protocol["transfer"]:
            files.append(f"results/experiments/{protocol['transfer']['source']}/cohort")
    return list(dict.fromkeys(files))


def _protocol(settings: Settings, name: str) -> Protocol:
    experiment, variants = settings.experiments[name], settings.variants[name]
    graphs = [experiment.graph, *(variant.graph for variant in variants.values())]
    masks = [variant.mask for variant in variants.values()]
    return experiment.plain() | {
        "position": list(settings.experiments).index(name),
        "data": settings.datasets[experiment.dataset].plain(),
        "variants": {each: variant.plain() for each, variant in variants.items()},
        "graphs": {graph: settings.graphs[graph].plain("sources", "embedding") for graph in graphs if graph},
        "masks": {mask: settings.masks[mask].plain() for mask in masks if mask},
    }
