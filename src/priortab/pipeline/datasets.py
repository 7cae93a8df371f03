"""Inputs, settings and resources of the rules that build datasets."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from priortab.config.settings import Settings
from priortab.errors import InputError, suggestion
from priortab.io.limits import check_file_size
from priortab.paths import files_at, locate
from priortab.pipeline.code import fingerprint
from priortab.pipeline.sources import source_path

if TYPE_CHECKING:
    from priortab.data.dataset import Dataset

WORKBOOK = "results/workbooks/{source}"


def read_inputs(settings: Settings, name: str) -> dict[str, list[str]]:
    config = settings.datasets[name]
    return {
        "sources": [
            WORKBOOK.format(source=source) if source in config.workbooks else source_path(settings, source)
            for source in config.source_names
        ],
        "nomenclature": [source_path(settings, settings.nomenclature)] if config.has_genes else [],
        "files": [file for path in config.paths.values() for file in files_at(path)],
    }


def read_settings(settings: Settings, name: str) -> dict[str, Any]:
    return {key: value for key, value in settings.datasets[name].plain().items() if key != "lower_is_better"}


def read_code(settings: Settings, name: str) -> str:
    return fingerprint("read_dataset", f"priortab.sources.cohorts.{settings.datasets[name].reader}")


def workbook_settings(settings: Settings, source: str) -> dict[str, Any]:
    sheets = {sheet for config in settings.datasets.values() for sheet in config.workbooks.get(source, [])}
    return {"sheets": sorted(sheets, key=str)}


def memory_mb(files: Iterable[str], times: int, attempt: int) -> int:
    """Memory for a job that holds `times` as much as its input files take on disk."""
    sizes = (Path(file).stat().st_size for path in files for file in files_at(path) if Path(file).is_file())
    return attempt * (1500 + times * sum(sizes) // 10**6)


def problems(settings: Settings, names: Iterable[str]) -> list[str]:
    """What would stop these datasets from being read, as far as is known without opening a file."""
    found = []
    for name in dict.fromkeys(names):
        if name not in settings.datasets:
            found.append(f'datasets: there is no dataset "{name}"; {suggestion(name, settings.datasets)}')
            continue
        config = settings.datasets[name]
        for key, path in config.paths.items():
            found += _file_problems(f"datasets.{name}.{key}", path, limited=config.reader != "cbioportal")
        for source in [*config.source_names, *([settings.nomenclature] if config.has_genes else [])]:
            try:
                source_path(settings, source)
            except InputError as error:
                found.append(f"datasets.{name}: {error}")
            if (given := settings.sources.get(source)) and given.path:
                found += _file_problems(f"sources.{source}.path", given.path, limited=False)
    return list(dict.fromkeys(found))


def dataset_in_memory(settings: Settings, name: str) -> "Dataset":
    """What the rules would write to results/datasets/NAME.h5ad. Its sources must be on disk."""
    from priortab.sources.cohorts.registry import build_dataset

    config = settings.datasets[name]
    sources = {source: source_path(settings, source) for source in config.source_names}
    return build_dataset(config, sources, source_path(settings, settings.nomenclature))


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
