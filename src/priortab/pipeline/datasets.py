"""Inputs, settings and resources of the rules that build datasets."""

from collections.abc import Iterable
from pathlib import Path

from priortab.models.settings import Settings
from priortab.paths import files_at
from priortab.pipeline.triggers import fingerprint
from priortab.stages.sources import source_path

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


def read_settings(settings: Settings, name: str) -> dict[str, object]:
    """Return every key of a dataset but the one that only scoring uses."""
    return {key: value for key, value in settings.datasets[name].plain().items() if key != "lower_is_better"}


def read_code(settings: Settings, name: str) -> str:
    return fingerprint("read_dataset", f"priortab.sources.cohorts.{settings.datasets[name].reader}")


def workbook_settings(settings: Settings, source: str) -> dict[str, list[str | int]]:
    sheets = {sheet for config in settings.datasets.values() for sheet in config.workbooks.get(source, [])}
    return {"sheets": sorted(sheets, key=str)}


def memory_mb(files: Iterable[str], times: int, attempt: int) -> int:
    """Return the memory for a job that holds `times` as much as its input files take on disk."""
    sizes = (Path(file).stat().st_size for path in files for file in files_at(path) if Path(file).is_file())
    return attempt * (1500 + times * sum(sizes) // 10**6)
