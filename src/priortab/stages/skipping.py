"""What is left of a run when sources are skipped."""

from collections.abc import Iterable

from priortab.config.masks import GeneSetMask
from priortab.errors import InputError
from priortab.models.settings import Settings
from priortab.sources.catalogue import catalogue
from priortab.sources.registry import GENE_SET_SOURCES
from priortab.stages.readings import graph_readings, left_out, skipped


def without_skipped(settings: Settings) -> Settings:
    """Drop what needs a skipped source. An experiment can do without edges, a library or a published result."""
    if not settings.skipped_sources:
        return settings
    for name in sorted(settings.skipped_sources):
        if name in catalogue() and catalogue()[name].path:
            raise InputError(
                f"sources.{name}.skip: this file comes with priortab, and needs no download; remove the key"
            )
    lacking = {name: _lacks(settings, name) for name in settings.used_experiments}
    missing, run = {}, []
    for name in settings.run:
        if blocked := next((other for other in settings.with_earlier([name]) if lacking[other]), None):
            through = "" if blocked == name else f"it learns from {blocked}, where "
            missing[f"The experiment {name}"] = f"{through}{lacking[blocked]}"
        else:
            run.append(name)
    if missing and not run:
        raise InputError(
            "\n".join(["no experiment is left to run", *(f"{k}: {v}" for k, v in missing.items())])
        )
    for name, prediction in settings.predictions.items():
        if prediction.experiment in settings.run and prediction.experiment not in run:
            missing[f"The prediction {name}"] = f"its model is from {prediction.experiment}"
    experiments = dict(settings.experiments)
    for name in run:
        absent = {sets: why for sets in experiments[name].enrichment if (why := _sets_lack(settings, sets))}
        missing |= {f"Enrichment in {sets}": why for sets, why in absent.items()}
        kept = [sets for sets in experiments[name].enrichment if sets not in absent]
        experiments[name] = experiments[name].model_copy(update={"enrichment": kept})
    for name in settings.with_earlier(run):
        references = []
        for reference in experiments[name].references:
            if why := _first_skipped(settings, reference.source_names):
                missing[f"The reference {reference.name}"] = why
            else:
                references.append(reference)
        experiments[name] = experiments[name].model_copy(update={"references": references})
    for graph in settings.reduced({}, run=run).used_graphs:
        missing |= {
            f"{source} in the graph {graph}": why for source, why in left_out(settings, graph).items()
        }
    return settings.reduced(missing, run=run, experiments=experiments)


def _lacks(settings: Settings, name: str) -> str | None:
    """Say why an experiment cannot run, if so."""
    experiment, variants = settings.experiments[name], settings.variants[name].values()
    for dataset in experiment.datasets:
        if why := _first_skipped(settings, settings.datasets[dataset].source_names):
            return f"the dataset {dataset} cannot be read, as {why}"
    if settings.dataset_of(experiment).has_genes and (
        why := _first_skipped(settings, [settings.nomenclature])
    ):
        return f"genes cannot be named, as {why}; `nomenclature: example_hgnc` needs no download"
    for graph in filter(None, [experiment.graph, *(variant.graph for variant in variants)]):
        if not graph_readings(settings, graph) and (reasons := left_out(settings, graph)):
            return f"the graph {graph} has no edges, as {next(iter(reasons.values()))}"
    for mask in (variant.mask for variant in variants if variant.mask):
        config = settings.masks[mask]
        if isinstance(config, GeneSetMask) and (why := _sets_lack(settings, config.gene_sets)):
            return f"the mask {mask} has no gene sets, as {why}; `mask: go` needs no download"
    return None


def _sets_lack(settings: Settings, name: str) -> str | None:
    config = settings.gene_sets[name]
    reader = None if config.path else GENE_SET_SOURCES.get(str(config.source))
    return _first_skipped(settings, reader.sources) if reader else None


def _first_skipped(settings: Settings, sources: Iterable[str]) -> str | None:
    return next((skipped(name) for name in sources if name in settings.skipped_sources), None)
