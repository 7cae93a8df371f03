"""All that can be refused before a file is opened."""

from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any

from priortab.data.direction import is_lower_better
from priortab.errors import InputError, suggestion
from priortab.io.limits import check_file_size
from priortab.models.settings import Settings
from priortab.paths import locate
from priortab.stages import readings
from priortab.stages.loading import load_settings
from priortab.stages.skipping import without_skipped
from priortab.stages.sources import source_path


def check(config: Mapping[str, Any], in_memory: Collection[str] = ()) -> Settings:
    """The settings, unless a key is wrong or a file is missing. The paths `in_memory` name no file."""
    settings = without_skipped(load_settings(config))
    problems = dataset_problems(settings, settings.used_datasets, in_memory) + readings.problems(settings)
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
            is_lower_better(settings.datasets[settings.experiments[name].dataset], settings.experiments[name])
        except InputError as error:
            problems.append(f"experiments.{name}: {error}")
    refuse(problems)
    return settings


def refuse(problems: list[str]) -> None:
    if problems:
        raise InputError("\n".join(dict.fromkeys(problems)))


def dataset_problems(settings: Settings, names: Iterable[str], in_memory: Collection[str] = ()) -> list[str]:
    """What would stop these datasets from being read, as far as is known without opening a file."""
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
            if (given := settings.sources.get(source)) and given.path:
                found += _file_problems(f"sources.{source}.path", given.path, limited=False)
    return list(dict.fromkeys(found))


def _nearest(path: str, settings: Settings) -> str:
    folder = Path(locate(path)).parent
    hint = suggestion(Path(path).name, [*settings.experiments, *(each.name for each in folder.glob("*"))])
    return hint if hint.endswith("?") else f"correct the path, which is relative to {Path.cwd()}"


def _file_problems(key: str, path: str, limited: bool) -> list[str]:
    file = Path(locate(path))
    if not file.exists():
        beside = [each.name for each in file.parent.iterdir()] if file.parent.is_dir() else []
        hint = suggestion(file.name, beside) if beside else ""
        remedy = hint if hint.endswith("?") else f"correct the path, which is relative to {Path.cwd()}"
        return [f"{key}: {path} does not exist; {remedy}"]
    try:
        if limited:
            check_file_size(file)
    except InputError as error:
        return [f"{key}: {error}"]
    return []
