"""Results of other data or of another config must not pass for current, and must not be lost.

What was made from other data, or is about to be remade, moves to results/outdated/. What the config merely no
longer asks for stays where it is, with a note, which goes when that config is run again.
"""

import json
import sys
from collections.abc import Collection
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from priortab.config.experiments import ENSEMBLE
from priortab.errors import InputError, listing
from priortab.models import lineup
from priortab.paths import OUTDATED, locate
from priortab.pipeline import datasets
from priortab.pipeline.estimates import ESTIMATES
from priortab.pipeline.files import Files
from priortab.pipeline.triggers import contents
from priortab.runtime.cache import digest_of
from priortab.runtime.files import write_text
from priortab.stages import readings
from priortab.stages.plan import Job

RESULTS = Path("results")
REPORT = ("report.html", "figures")
STAMP = "made_from.json"
OTHER_DATA = (
    "it was made from other data, or from another definition of the outcome, than the config now gives"
)
OTHER_SETTINGS = "it was made with other settings than the config now gives"
REMADE = "a later run made it again, with other settings, inputs or code"
NOT_ASKED = "it is not part of the config that was last run in its folder"


def put_aside(plan: Files, remade: Collection[str], kept: Collection[str]) -> None:
    """`remade` are the outputs of the jobs that are about to run, and `kept` those that Snakemake found current."""
    archive = _Archive(kept)
    for name in plan.settings.experiments:
        if name in plan.settings.used_experiments or (RESULTS / "experiments" / name).is_dir():
            _clear(plan, RESULTS / "experiments" / name, remade, archive)
    for name, config in plan.settings.predictions.items():
        if f"{RESULTS}/experiments/{config.experiment}/models/{config.model}" in archive.moved:
            archive.take(RESULTS / "predictions" / name, "its model has been replaced")
    if archive.moved:
        print(
            f"Outdated results were moved to {archive.folder}: {listing(archive.moved, 3)}", file=sys.stderr
        )
    mark_outdated(plan)


def put_report_aside() -> None:
    """Only a whole report has its figures beside it."""
    if (RESULTS / "figures").exists():
        archive = _Archive()
        for part in REPORT:
            archive.take(RESULTS / part, REMADE)


def mark_outdated(plan: Files) -> None:
    """Bring the notes up to date. It moves nothing, so it needs no lock on the folder."""
    settings = plan.settings
    for folder in RESULTS.glob("predictions/[!.]*"):
        _mark(folder, None if folder.name in settings.predictions else NOT_ASKED)
    for folder in RESULTS.glob("experiments/[!.]*"):
        name, stamp, reason = folder.name, _stamp(folder), None
        if name not in settings.experiments:
            reason = NOT_ASKED
        elif _data_digest(plan, name) not in (None, stamp["data"]):
            reason = OTHER_DATA
        _mark(folder, reason)
        current = _model_digests(plan, name) if name in settings.used_experiments else stamp["models"]
        for bundle in folder.glob("models/[!.]*"):
            is_same = stamp["models"].get(bundle.name) == current.get(bundle.name)
            own = NOT_ASKED if bundle.name not in current else None if is_same else OTHER_SETTINGS
            _mark(bundle, reason or own)


@dataclass(frozen=True)
class _Archive:
    kept: Collection[str] = ()
    moved: list[str] = field(default_factory=list)
    folder: Path = field(
        default_factory=lambda: RESULTS / "outdated" / f"{datetime.now(UTC):%Y-%m-%dT%H%M%S.%f}"
    )

    def take(self, path: Path, reason: str) -> None:
        is_needed = any(each == str(path) or each.startswith(f"{path}/") for each in self.kept)
        if path.exists() and not is_needed:
            target = self.folder / path.relative_to(RESULTS)
            target.parent.mkdir(parents=True, exist_ok=True)
            _mark(path.rename(target), reason)
            self.moved.append(str(path))


def _stamp(folder: Path) -> dict[str, Any]:
    """The digests of the data, and of each model's settings, that an experiment's folder was made from."""
    return (
        json.loads((folder / STAMP).read_bytes())
        if (folder / STAMP).is_file()
        else {"data": None, "models": {}}
    )


def _clear(plan: Files, folder: Path, remade: Collection[str], archive: _Archive) -> None:
    """Move what the run would overwrite or outdate, and stamp the folder for what it will hold."""
    name, stamp = folder.name, _stamp(folder)
    if (data := _data_digest(plan, name)) is None:
        return
    if stamp["data"] != data:
        before = len(archive.moved)
        for path in (*folder.glob("models/[!.]*"), *folder.glob("*.*"), folder / "studies"):
            if path.name not in (STAMP, OUTDATED, ESTIMATES):
                archive.take(path, OTHER_DATA)
        for part in REPORT if len(archive.moved) > before else ():
            archive.take(RESULTS / part, OTHER_DATA)
        stamp["data"] = data
    for model, digest in (
        _model_digests(plan, name) if name in plan.settings.used_experiments else {}
    ).items():
        if str(bundle := folder / "models" / model) in remade:
            archive.take(bundle, REMADE)
            stamp["models"][model] = digest
    write_text(folder / STAMP, json.dumps(stamp, indent=2))


def _data_digest(plan: Files, name: str) -> str | None:
    """Of an experiment's files and labelled rows. None if it is left out of the run, and its files are away."""
    settings, dataset = plan.settings, plan.settings.experiments[name].dataset
    if not all(Path(locate(path)).exists() for path in settings.datasets[dataset].paths.values()):
        return None
    try:
        inputs = datasets.read_inputs(settings, dataset)
        sources = [readings.source_path(settings, each) for each in settings.datasets[dataset].source_names]
    except InputError:
        return None
    files = contents(sources, *inputs.values())
    rows = plan.cohort_settings(Job(experiment=name))["experiment"]
    return digest_of([datasets.read_settings(settings, dataset), sources, sorted(files.values()), rows])


def _model_digests(plan: Files, name: str) -> dict[str, str]:
    """Of all that shapes each model of the config, apart from its data."""
    settings, experiment = plan.settings, Job(experiment=name)
    digests = {}
    for model, variant in settings.variants[name].items():
        job = Job(experiment=name, variant=model)
        shaping: list[Any] = [plan.fit_settings(job), plan.fit_contents(job), plan.split_settings(job)]
        sources = []
        for graph in filter(None, (variant.graph, settings.experiments[name].graph)):
            shaping.append(
                settings.graphs[graph].plain(*([] if variant.graph else ["sources", "node_types"]))
            )
            sources += readings.graph_readings(settings, graph)
        if variant.mask:
            shaping.append(settings.masks[variant.mask].plain())
            sources += [readings.gene_set_reading(settings, each) for each in plan.library_of(variant.mask)]
        for reference in plan.references(job):
            data = _data_digest(plan, reference.experiment) if reference.experiment else None
            shaping += [reference.plain(), data, contents([locate(reference.path)] if reference.path else [])]
        files = contents(*(each.inputs(settings)["files"] for each in sources))
        digests[model] = digest_of([shaping, sorted(files.values()), plan.score_settings(job)])
    for signature in plan.signatures(experiment):
        graphs = filter(None, [settings.experiments[name].graph])
        genes = [settings.graphs[each].plain("sources", "node_types") for each in graphs]
        digests[signature] = digest_of(
            [plan.signature_settings(experiment), plan.split_settings(experiment), genes]
        )
    if plan.ensemble(experiment):
        digests[ENSEMBLE] = digest_of([digests[member] for member in lineup.members(settings.variants[name])])
    return digests


def _mark(folder: Path, reason: str | None) -> None:
    """Leave a note that says why a folder is outdated, or take it away."""
    note, text = folder / OUTDATED, f"{reason[0].upper()}{reason[1:]}.\n" if reason else None
    if not folder.is_dir() or text == (note.read_text(encoding="utf-8") if note.is_file() else None):
        return
    if text:
        note.write_text(text, encoding="utf-8")
    else:
        note.unlink()
