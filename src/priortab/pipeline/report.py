"""The report rule's inputs and code, and the report of what finished after a job has failed."""

import sys
from collections.abc import Mapping
from dataclasses import replace

from priortab.models.settings import Settings
from priortab.pipeline.answers import PAGE, save_answers
from priortab.pipeline.internals import PlannedJob
from priortab.pipeline.outdated import RESULTS, put_report_aside
from priortab.pipeline.rules import paths_in
from priortab.pipeline.terminal import say_last
from priortab.pipeline.triggers import fingerprint
from priortab.report.protocol import PAPER_FIGURES, TEMPLATES, protocols
from priortab.runtime.cache import digest, digest_of
from priortab.stages.plan import Job
from priortab.stages.readings import needed_sources
from priortab.stages.registry import experiment_tables
from priortab.stages.sources import describe_sources, source_of, source_path


def report_code() -> str:
    """Return a digest of the report's modules, templates, styles and published figures."""
    return digest_of([fingerprint("report"), digest(TEMPLATES), digest(PAPER_FIGURES)])


def report_inputs(settings: Settings) -> dict[str, list[str]]:
    """Return the files that each experiment's part of the report is written from."""
    if not settings.run:
        sys.exit(
            "The run was stopped before any job:\nexperiments: none is defined, so there is nothing to report; "
            "add one, or ask for a stage that needs none"
        )
    inputs = {}
    for name in settings.run:
        job = Job(settings, name)
        inputs[name] = paths_in([experiment_tables(job), job.file("summary")]) + [
            f"results/graphs/{graph}/{file}" for graph, files in job.graph_files.items() for file in files
        ]
    return inputs


def report_the_finished(settings: Settings, jobs: list[PlannedJob], failures: Mapping[str, str]) -> None:
    """Write the page but not its figures' folder, so the next run makes it again. `failures` has causes by log."""
    waiting = {path: job for job in jobs if job.is_pending for path in job.outputs}
    if str(PAGE) not in waiting:
        return
    missing, finished = {}, []
    for name, files in report_inputs(settings).items():
        if blocked := waiting.keys() & files:
            logs = _upstream_logs(blocked, waiting)
            causes = [cause for log, cause in failures.items() if log in logs]
            missing[f"The experiment {name}"] = " Also: ".join(causes) or "it did not finish"
        else:
            finished.append(name)
    if missing and finished:
        _write(settings.reduced(missing | settings.missing, run=finished))
        share = f"{len(finished)} of the {len(settings.run)} experiments"
        say_last(f"{PAGE} holds {share}, and lists the rest.")


def _upstream_logs(files: set[str], waiting: Mapping[str, PlannedJob]) -> set[str]:
    """Return the logs of the unfinished jobs that these files need, directly or not."""
    needed: set[str] = set()
    while files := (files & waiting.keys()) - needed:
        needed |= files
        files = {path for file in files for path in waiting[file].inputs}
    return {log for file in needed for log in waiting[file].logs}


def _write(settings: Settings) -> None:
    from priortab.pipeline.results import load_results, save_protocols
    from priortab.report.page import write_report

    sources = [source_of(settings, name) for name in needed_sources(settings)]
    save_protocols(RESULTS, protocols(settings))
    described = describe_sources(sources, [source.file for source in sources])
    results = load_results(RESULTS, settings.run, described)
    nomenclature = source_path(settings, settings.nomenclature)
    put_report_aside()
    chapters = write_report(replace(results, missing=settings.missing, nomenclature=nomenclature), PAGE)
    save_answers(chapters)
