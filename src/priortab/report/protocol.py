"""The settings that a report is written from. The Snakefile imports this, so it stays light."""

from typing import Any

from priortab.config.published import find_published
from priortab.config.references import ReferenceConfig
from priortab.models.settings import Settings
from priortab.paths import PACKAGE, ROOT

TEMPLATES = PACKAGE / "report" / "templates"
PAPER_FIGURES = ROOT / "resources" / "plato_paper.tsv"

Protocol = dict[str, Any]


def protocols(settings: Settings) -> dict[str, Protocol]:
    """Return, for each experiment of the run, the resolved settings that its part of the report is written from."""
    return {name: _protocol(settings, name) for name in settings.run}


def _protocol(settings: Settings, name: str) -> Protocol:
    experiment, variants = settings.experiments[name], settings.variants[name]
    graphs = [experiment.graph, *(variant.graph for variant in variants.values())]
    masks = {spec.mask: settings.masks[spec.mask].plain() for spec in variants.values() if spec.mask}
    libraries = [
        *experiment.enrichment,
        *(mask["gene_sets"] for mask in masks.values() if "gene_sets" in mask),
    ]
    return experiment.plain() | {
        "position": list(settings.experiments).index(name),
        "data": settings.dataset_of(experiment).plain(),
        "variants": {model: variant.plain() for model, variant in variants.items()},
        "graphs": {graph: settings.graphs[graph].plain() for graph in graphs if graph},
        "masks": masks,
        "gene_sets": {library: settings.gene_sets[library].plain() for library in libraries},
        "nomenclature": settings.nomenclature,
        "references": [_reference(settings, reference) for reference in experiment.references],
        **_origins(settings, name),
    }


def _reference(settings: Settings, reference: ReferenceConfig) -> dict[str, Any]:
    """Return a reference's keys and origins, with the catalogue's description if it is a published result."""
    if entry := find_published(reference.published or ""):
        described = {key: getattr(entry, key) for key in ("meaning", "direction", "cohorts", "licence")} | {
            "citation": entry.shown_citation
        }
        return reference.plain() | {"files": [], "data_sources": [entry.source], "entry": described}
    return reference.plain() | _origins(settings, reference.experiment, reference.path)


def _origins(settings: Settings, experiment: str | None, path: str | None = None) -> dict[str, list[str]]:
    """List the user's files and the catalogue's sources behind an experiment, or else the one file."""
    if experiment is None:
        return {"files": [str(path)], "data_sources": []}
    files, sources = [], []
    for dataset in (settings.datasets[name] for name in settings.experiments[experiment].datasets):
        matrices_first = sorted(dataset.paths, key=lambda key: not key.startswith("matrices"))
        files += [dataset.paths[key] for key in matrices_first]
        sources += dataset.source_names
    return {"files": files, "data_sources": list(dict.fromkeys(sources))}
