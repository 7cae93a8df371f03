"""The settings that a report is written from. The Snakefile imports this, so it stays light."""

from typing import Any

from priortab.models.settings import Settings
from priortab.paths import PACKAGE, ROOT

TEMPLATES = PACKAGE / "report" / "templates"
PAPER_FIGURES = ROOT / "resources" / "plato_paper.tsv"

Protocol = dict[str, Any]


def protocols(settings: Settings) -> dict[str, Protocol]:
    """For each experiment of the run, the resolved settings that its part of the report is written from."""
    return {name: _protocol(settings, name) for name in settings.run}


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
