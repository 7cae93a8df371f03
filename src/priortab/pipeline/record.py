"""The record of a run, in results/runs/. Snakemake's hooks write it, so no job depends on it."""

import json
import platform
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import UTC, datetime
from importlib.metadata import distributions
from pathlib import Path
from typing import Any

import yaml

from priortab.models.settings import Settings
from priortab.paths import locate
from priortab.pipeline import datasets, predictions
from priortab.pipeline.terminal import say_last
from priortab.runtime.cache import digest
from priortab.runtime.files import write_text
from priortab.runtime.hardware import describe_host
from priortab.stages import readings
from priortab.stages.sources import source_path

RUNS = Path("results/runs")


@dataclass
class RunRecord:
    """A run's settings, inputs and host. It is written at the start, so a killed run leaves one, and at the end."""

    settings: Settings
    folder: Path = RUNS
    facts: dict[str, Any] = field(default_factory=dict)

    def open(self) -> None:
        now = datetime.now(UTC)
        self.folder = RUNS / f"{now:%Y-%m-%dT%H%M%S.%f}"
        self.facts = {
            "command": sys.argv[1:],
            "started": now.isoformat(timespec="seconds"),
            "ended": None,
            "status": "unfinished",
            "failures": {},
            "hardware": describe_host(),
            "seeds": dict(_seeds(self.settings.plain())),
            "sha256": {},
            "python": platform.python_version(),
            "packages": dict(
                sorted((package.name, package.version) for package in distributions() if package.name)
            ),
        }
        self._write("config.yaml", yaml.safe_dump(self.settings.plain()))
        self._save()

    def close(self, succeeded: bool, failures: dict[str, str]) -> None:
        """Record the end of the run. `failures` gives each cause by its job's log."""
        ended = datetime.now(UTC).isoformat(timespec="seconds")
        self.facts |= {"ended": ended, "status": "finished" if succeeded else "failed", "failures": failures}
        self._save()

    def _save(self) -> None:
        checksums = self.facts["sha256"]
        for path in _input_files(self.settings):
            if path not in checksums and Path(path).is_file():  # a download is there only at the end
                checksums[path] = digest(path)
        self._write("run.json", json.dumps(self.facts, indent=2) + "\n")

    def _write(self, name: str, text: str) -> None:
        try:
            write_text(self.folder / name, text)
        except OSError as error:
            say_last(f"{self.folder / name} cannot be written: {error.strerror}")


def _input_files(settings: Settings) -> list[str]:
    """List the sources, which results/sources.tsv describes, and the user's files."""
    files = [source_path(settings, name) for name in readings.needed_sources(settings)]
    for name in settings.used_datasets:
        files += datasets.read_inputs(settings, name)["files"]
    for name in settings.used_graphs:
        files += [file for reading in readings.graph_readings(settings, name) for file in reading.own_files]
    files += [locate(path) for name in settings.used_gene_sets if (path := settings.gene_sets[name].path)]
    for name in predictions.wanted(settings):
        files += predictions.inputs(settings.predictions[name])["files"]
    return sorted(set(files))


def _seeds(section: dict[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """Yield every seed with its key. An experiment's `seeds` is a count, and stands for 0, 1 and so on."""
    for key, value in section.items():
        if isinstance(value, dict):
            yield from _seeds(value, f"{prefix}{key}.")
        elif key in ("seed", "seeds"):
            yield f"{prefix}{key}", list(range(value)) if key == "seeds" else value
