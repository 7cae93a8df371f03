"""Results of other data or of another config must not pass for current, and must not be lost.

What was made from other data, or is about to be remade, moves to results/outdated/. What the config merely no
longer asks for stays where it is, with a note, which goes when that config is run again.
"""

import json
import sys
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TypedDict

from priortab.errors import InputError, listing
from priortab.models import specs
from priortab.models.settings import Settings
from priortab.paths import OUTDATED, locate
from priortab.pipeline import datasets
from priortab.pipeline.resources import ESTIMATES
from priortab.pipeline.triggers import contents
from priortab.runtime.cache import digest_of
from priortab.runtime.files import write_text
from priortab.stages import readings
from priortab.stages.plan import Job
from priortab.stages.registry import upstream
from priortab.stages.sources import source_path
from priortab.stages.values import File

RESULTS = Path("results")
REPORT = ("report.html", "answers.json", "figures", "supplement.xlsx")
STAMP = "made_from.json"
OTHER_DATA = (
    "it was made from other data, or from another definition of the outcome, than the config now gives"
)
OTHER_SETTINGS = "it was made with other settings than the config now gives"
REMADE = "a later run made it again, with other settings, inputs or code"
NOT_ASKED = "it is not part of the config that was last run in its folder"


def put_aside(settings: Settings, remade: Collection[str], kept: Collection[str]) -> None:
    """Archive what the run outdates. `remade` are the outputs of the jobs to run, and `kept` the current ones."""
    archive = _Archive(kept)
    for name in settings.experiments:
        if name in settings.used_experiments or (RESULTS / "experiments" / name).is_dir():
            _clear(settings, RESULTS / "experiments" / name, remade, archive)
    for name, config in settings.predictions.items():
        if f"{RESULTS}/experiments/{config.experiment}/models/{config.model}" in archive.moved:
            archive.take(RESULTS / "predictions" / name, "its model has been replaced")
    if archive.moved:
        print(
            f"Outdated results were moved to {archive.folder}: {listing(archive.moved, 3)}", file=sys.stderr
        )
    mark_outdated(settings)


def put_report_aside() -> None:
    """Archive the report if it is a whole one, which has its figures beside it."""
    if (RESULTS / "figures").exists():
        archive = _Archive()
        for part in REPORT:
            archive.take(RESULTS / part, REMADE)


def mark_outdated(settings: Settings) -> None:
    """Bring the notes up to date. It moves nothing, so it needs no lock on the folder."""
    for folder in RESULTS.glob("predictions/[!.]*"):
        _mark(folder, None if folder.name in settings.predictions else NOT_ASKED)
    for folder in RESULTS.glob("experiments/[!.]*"):
        name, stamp, reason = folder.name, _stamp(folder), None
        if name not in settings.experiments:
            reason = NOT_ASKED
        elif _data_digest(settings, name) not in (None, stamp["data"]):
            reason = OTHER_DATA
        _mark(folder, reason)
        current = _model_digests(settings, name) if name in settings.used_experiments else stamp["models"]
        for bundle in folder.glob("models/[!.]*"):
            is_same = stamp["models"].get(bundle.name) == current.get(bundle.name)
            model_reason = NOT_ASKED if bundle.name not in current else None if is_same else OTHER_SETTINGS
            _mark(bundle, reason or model_reason)


@dataclass(frozen=True)
class _Archive:
    kept: Collection[str] = ()
    moved: list[str] = field(default_factory=list)
    folder: Path = field(
        default_factory=lambda: RESULTS / "outdated" / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"
    )

    def take(self, path: Path, reason: str) -> None:
        is_needed = any(kept == str(path) or kept.startswith(f"{path}/") for kept in self.kept)
        if path.exists() and not is_needed:
            target = self.folder / path.relative_to(RESULTS)
            target.parent.mkdir(parents=True, exist_ok=True)
            _mark(path.rename(target), reason)
            self.moved.append(str(path))


class Stamp(TypedDict):
    """The digests of the data, and of each model's settings, that an experiment's folder was made from."""

    data: str | None
    models: dict[str, str]


def _stamp(folder: Path) -> Stamp:
    return (
        json.loads((folder / STAMP).read_bytes())
        if (folder / STAMP).is_file()
        else {"data": None, "models": {}}
    )


def _clear(settings: Settings, folder: Path, remade: Collection[str], archive: _Archive) -> None:
    """Move what the run would overwrite or outdate, and stamp the folder for what it will hold."""
    name, stamp = folder.name, _stamp(folder)
    if (data := _data_digest(settings, name)) is None:
        return
    if stamp["data"] != data:
        before = len(archive.moved)
        for path in (*folder.glob("models/[!.]*"), *folder.glob("*.*"), folder / "studies"):
            if path.name not in (STAMP, OUTDATED, ESTIMATES):
                archive.take(path, OTHER_DATA)
        for part in REPORT if len(archive.moved) > before else ():
            archive.take(RESULTS / part, OTHER_DATA)
        stamp["data"] = data
    digests = _model_digests(settings, name) if name in settings.used_experiments else {}
    for model, digest in digests.items():
        if str(bundle := folder / "models" / model) in remade:
            archive.take(bundle, REMADE)
            stamp["models"][model] = digest
    write_text(folder / STAMP, json.dumps(stamp, indent=2))


def _data_digest(settings: Settings, name: str) -> str | None:
    """Digest an experiment's files and labelled rows. None if it is left out of the run, and its files are away."""
    job, parts = Job(settings, name), list[object]()
    for dataset in job.config.datasets:
        if not all(Path(locate(path)).exists() for path in settings.datasets[dataset].paths.values()):
            return None
        try:
            inputs = datasets.read_inputs(settings, dataset)
            sources = [source_path(settings, source) for source in settings.datasets[dataset].source_names]
        except InputError:
            return None
        files = contents(sources, *inputs.values())
        parts += [datasets.read_settings(settings, dataset), sources, sorted(files.values())]
    parts.append(job.cohort_config.plain())
    if job.config.has_cohorts:
        parts.append([job.config.time_unit, *(keys.plain() for keys in job.cohort_settings.values())])
    return digest_of(parts)


def _model_digests(settings: Settings, name: str) -> dict[str, str]:
    """Digest all that each model of an experiment is made from: the arguments of every stage on its way."""
    job, digests = Job(settings, name), {}
    for model in (*job.variants, *job.ensemble, *specs.signatures(job.config)):
        steps = upstream(job.bundle(model), job)
        digests[model] = digest_of(
            {path: repr(taken) if taken else _origin(settings, file) for path, (file, taken) in steps.items()}
        )
    return digests


def _origin(settings: Settings, file: File) -> object:
    """Return the settings and contents behind a file that no stage of an experiment makes."""
    match file.name:
        case "dataset":  # a reference's cohort may come from another one
            name = file.wildcards["dataset"]
            return [
                datasets.read_settings(settings, name),
                _sorted_contents(datasets.read_inputs(settings, name)),
            ]
        case "embedding":
            return settings.graphs[file.wildcards["graph"]].embedding.plain()
        case "graph":
            name = file.wildcards["graph"]
            files = [
                _sorted_contents(reading.inputs(settings))
                for reading in readings.graph_readings(settings, name)
            ]
            return [readings.assembly_settings(settings, name), files]
        case "gene_sets":
            return _sorted_contents(
                readings.gene_set_reading(settings, file.wildcards["gene_sets"]).inputs(settings)
            )
    return list(contents([file.path]).values())


def _sorted_contents(inputs: Mapping[str, list[str]]) -> list[str]:
    return sorted(contents(*inputs.values()).values())


def _mark(folder: Path, reason: str | None) -> None:
    """Leave a note that says why a folder is outdated, or take it away."""
    note, text = folder / OUTDATED, f"{reason[0].upper()}{reason[1:]}.\n" if reason else None
    if not folder.is_dir() or text == (note.read_text(encoding="utf-8") if note.is_file() else None):
        return
    if text:
        note.write_text(text, encoding="utf-8")
    else:
        note.unlink()
