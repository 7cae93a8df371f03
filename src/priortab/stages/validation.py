"""All that can be refused before a file is opened."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

from priortab.config.published import published_results
from priortab.data.direction import is_lower_better
from priortab.errors import InputError, suggestion
from priortab.extras import require_installed
from priortab.io.limits import check_file_size
from priortab.models.settings import Settings
from priortab.paths import locate
from priortab.sources.catalogue import catalogue
from priortab.sources.registry import GENE_SET_SOURCES, GRAPH_SOURCES
from priortab.stages.loading import load_settings
from priortab.stages.readings import graph_readings, wanted_by
from priortab.stages.skipping import without_skipped
from priortab.stages.sources import all_sources, file_problem, source_path, source_problem


def check(config: Mapping[str, Any], in_memory: Collection[str] = ()) -> Settings:
    """Return the settings, unless a key is wrong or a file is missing. The paths `in_memory` name no file."""
    settings = without_skipped(load_settings(config))
    problems = dataset_problems(settings, settings.used_datasets, in_memory) + source_problems(settings)
    problems += [
        f"models.{name}.start_from: {variant.start_from} is not a saved model; name a bundle's folder"
        for variants in settings.variants.values()
        for name, variant in variants.items()
        if variant.start_from and not variant.start_from.startswith("results/")
        if not Path(variant.start_from, "bundle.json").is_file()
    ]
    for name in settings.used_experiments:
        problems += [
            f'experiments.{name}.references: "{path}" is neither an experiment nor a file; {_nearest(path, settings)}'
            for reference in settings.experiments[name].references
            if (path := reference.path)
            and path not in in_memory
            and not path.startswith("results/experiments/")
            if not Path(locate(path)).exists()
        ]
        try:
            is_lower_better(settings.dataset_of(settings.experiments[name]), settings.experiments[name])
        except InputError as error:
            problems.append(f"experiments.{name}: {error}")
    refuse(problems)
    return settings


def refuse(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def dataset_problems(settings: Settings, names: Iterable[str], in_memory: Collection[str] = ()) -> list[str]:
    """Return what would stop these datasets from being read, as far as is known without opening a file."""
    found = []
    for name in dict.fromkeys(names):
        if name not in settings.datasets:
            found.append(f'datasets: there is no dataset "{name}"; {suggestion(name, settings.datasets)}')
            continue
        config = settings.datasets[name]
        for key, path in config.paths.items():
            if path not in in_memory:
                found += _file_problems(f"datasets.{name}.{key}", path, limited=config.reader != "cbioportal")
        for source in [*config.source_names, *([settings.nomenclature] if config.has_genes else [])]:
            try:
                source_path(settings, source)
            except InputError as error:
                found.append(f"datasets.{name}: {error}")
            if (stated := settings.sources.get(source)) and stated.path:
                found += _file_problems(f"sources.{source}.path", stated.path, limited=False)
    return list(dict.fromkeys(found))


def _nearest(path: str, settings: Settings) -> str:
    folder = Path(locate(path)).parent
    known = [*published_results(), *settings.experiments, *(file.name for file in folder.glob("*"))]
    hint = suggestion(Path(path).name, known)
    return hint if hint.endswith("?") else f"correct the path, which is relative to {Path.cwd()}"


def _file_problems(key: str, path: str, limited: bool) -> list[str]:
    file = Path(locate(path))
    if not file.exists():
        beside = [other.name for other in file.parent.iterdir()] if file.parent.is_dir() else []
        hint = suggestion(file.name, beside) if beside else ""
        remedy = hint if hint.endswith("?") else f"correct the path, which is relative to {Path.cwd()}"
        return [f"{key}: {path} does not exist; {remedy}"]
    try:
        if limited:
            check_file_size(file)
    except InputError as error:
        return [f"{key}: {error}"]
    return []


def source_problems(settings: Settings) -> list[str]:
    """Return what is wrong with the sources, graphs and gene sets that the run uses."""
    found = [
        *(problem for name in settings.used_graphs for problem in _graph_problems(settings, name)),
        *(_gene_set_problem(settings, name) for name in settings.used_gene_sets),
    ]
    if any(found):
        return list(filter(None, found))
    known = all_sources(settings)
    for name, key in wanted_by(settings).items():
        if name in known:
            found.append(source_problem(settings, name))
        else:
            found.append(
                f'{key}: there is no source "{name}". Add it under `sources` with a `url` or a `path`, '
                f"or {suggestion(name, known)}"
            )
    # A misspelt override would otherwise be ignored, and the catalogue's file fetched in its place.
    named = {name for dataset in settings.datasets.values() for name in dataset.source_names}
    for name in sorted(settings.sources.keys() - catalogue().keys() - named - {settings.nomenclature}):
        found.append(
            f"sources.{name}: nothing reads this source. Remove it, or {suggestion(name, catalogue())}"
        )
    return list(filter(None, found))


def _graph_problems(settings: Settings, name: str) -> Iterator[str | None]:
    config, key = settings.graphs[name], f"graphs.{name}"
    unknown = [source for source in config.sources if source not in GRAPH_SOURCES]
    for source in unknown:
        yield f'{key}.sources: "{source}" is no source of edges; {suggestion(source, GRAPH_SOURCES)}'
    if config.sources and config.identifiers == "as_is":
        yield f"{key}.sources: built-in sources hold human genes; remove them, or `identifiers: as_is`"
    if not unknown and not graph_readings(settings, name):
        yield f"{key} has no edges; give it `edge_lists`, or `sources` that are at hand"
    if config.embedding.model:
        try:
            require_installed(f'"{config.embedding.model}"', "pykeen")
            from priortab.priors.pykeen_models import find_model

            find_model(config.embedding.model)
        except InputError as error:
            yield f"{key}.embedding.model: {error}"
    for section, tables in (("edge_lists", config.edge_lists), ("drug_tables", config.drug_tables)):
        for table in tables:
            yield file_problem(locate(table.path), f"{key}.{section}")


def _gene_set_problem(settings: Settings, name: str) -> str | None:
    config, key = settings.gene_sets[name], f"gene_sets.{name}"
    if config.path:
        return file_problem(locate(config.path), f"{key}.path")
    if config.source is None:
        return f"{key} has no sets; give the `path` of a GMT file"
    if config.source not in GENE_SET_SOURCES:
        return f'{key}.source: "{config.source}" is unknown; {suggestion(config.source, GENE_SET_SOURCES)}'
    if config.identifiers == "as_is":
        return f"{key}: built-in sets hold human genes; give a `path`, or remove `identifiers: as_is`"
    return None
