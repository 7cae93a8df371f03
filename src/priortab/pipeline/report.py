"""The report rule's inputs, and what else it reruns on."""

import sys

from priortab.models.settings import Settings
from priortab.pipeline.rules import paths_in
from priortab.pipeline.triggers import fingerprint
from priortab.report.protocol import PAPER_FIGURES, TEMPLATES
from priortab.runtime.cache import digest, digest_of
from priortab.stages.plan import Job
from priortab.stages.registry import experiment_tables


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
