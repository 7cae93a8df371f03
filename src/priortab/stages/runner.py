"""Runs stages in this process, each when its result is first asked for. The workflow runs the same ones as jobs."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import pandas as pd

from priortab.data.cohort import Cohort
from priortab.data.positive_class import check_cutoff_class
from priortab.evaluation.decisions.baseline import follow_up
from priortab.evaluation.design import FINAL
from priortab.io.account import ProcessingLog
from priortab.models.joint.sharing import sharing_ridges
from priortab.models.registry import MODELS
from priortab.progress import log
from priortab.runtime.hardware import host_cores, limited, memory_limit
from priortab.stages import inputs
from priortab.stages.lazy import LazyMapping
from priortab.stages.memory import MemorySettings, estimate_memory, refuse_too_large
from priortab.stages.plan import Job
from priortab.stages.registry import PRODUCERS, analyses_of, arguments, experiment_tables, outputs, upstream
from priortab.stages.shared import SharedInputs
from priortab.stages.stage import Stage
from priortab.stages.values import File, resolve

TOO_LARGE_TO_KEEP = ("graph", "embedding")


class Runner:
    """Keeps each result in memory, under the path that the workflow would write it to.

    `at_hand` are values that stand in for files, by path, such as an earlier study's saved network.
    """

    def __init__(self, shared: SharedInputs, at_hand: Mapping[str, object] | None = None) -> None:
        self.shared, self.settings = shared, shared.settings
        self._values = dict(at_hand or {})
        self._announced: set[str] = set()

    def get(self, value: object) -> Any:
        """Resolve a File or a Call, or a list or dict of them, and run the stages that this needs."""
        with sharing_ridges():
            return resolve(value, self._read, self._values)

    def cohort(self, job: Job, with_graph: bool = True) -> Cohort:
        """Return an experiment's cohort. A quick look at the data may do without building its graph."""
        graph = None if with_graph else inputs.graph(job)
        if graph:
            self._values[graph.path] = None
        cohort = self.get(inputs.cohort(job))
        if graph:
            del self._values[graph.path]
        return cohort

    def cohort_account(self, job: Job) -> ProcessingLog:
        """Return the lines of an experiment's account that follow its dataset's."""
        dataset_lines = len(self.get(inputs.dataset(job)).account.entries)
        return ProcessingLog.from_table(self.get(job.table("account")).iloc[dataset_lines:])

    def warnings(self, stage: Stage, job: Job) -> list[str]:
        return list(stage.warnings(self.get(outputs(stage, job)))) if stage.warnings else []

    def check_design(self, job: Job) -> None:
        """Refuse an unclear cut-off, a horizon beyond the follow-up or impossible splits, before anything is fitted."""
        cohort = self.cohort(job)
        check_cutoff_class(job.config.cutoff, cohort.classes, cohort.is_positive_assumed)
        if job.config.horizon:
            follow_up(cohort.target, job.config.horizon)
        self.get([job.file("splits", repeat=repeat) for repeat in (*job.repeats, FINAL)])

    def check_memory(self, job: Job, graph: Callable[[str], Path | None]) -> None:
        """Refuse a model that is too large. `graph` gives a graph's folder, or None to count no edges."""
        settings = MemorySettings.of(job, memory_limit(self.settings.max_memory_gb))
        refuse_too_large(estimate_memory(self.cohort(job), settings, graph), settings.variants)

    def _read(self, file: File) -> object:
        if file.path in self._values:
            return self._values[file.path]
        if stage := PRODUCERS.get(file.name):
            self._run(stage, Job(self.settings, **file.wildcards))
            return self._values[file.path]
        value = self.shared.load(file)
        if file.name not in TOO_LARGE_TO_KEEP:
            self._values[file.path] = value
        return value

    def _run(self, stage: Stage, job: Job) -> None:
        values, threads = self.get(arguments(stage, job)), 1
        if stage.progress and (text := stage.progress(job)) not in self._announced:
            self._announced.add(text)
            log.info(text)
        if "fitter" in values:
            entry = MODELS[job.variant_config.model]
            entry.load()  # so that its libraries are there to be limited
            device, memory_gb = self.shared.device(entry.gpu), memory_limit(self.settings.max_memory_gb)
            values["fitter"] = replace(values["fitter"], device=device, memory_gb=memory_gb)
            threads = min(job.config.threads, host_cores())
        with limited(threads):
            made = stage.run(values)
        self._values |= {file.path: made[name] for name, file in outputs(stage, job).items()}


class LazyTables(LazyMapping[pd.DataFrame]):
    """An experiment's tables by name. Each is made on first use, and all of them when it is pickled."""

    def __init__(self, runner: Runner, job: Job) -> None:
        described = experiment_tables(job)
        # A copy, so that editing it changes no table that is made from it later.
        super().__init__(described, lambda name: runner.get(described[name]).copy())
        # The user's files are read now, as they or the working directory may change before a table is used.
        for file, _ in upstream([outputs(stage, job) for stage in analyses_of(job)], job).values():
            if file.name in ("gene_sets", "nomenclature"):
                runner.get(file)
        for stage in analyses_of(job):
            if stage.is_eager:
                runner.get(outputs(stage, job))

    def __repr__(self) -> str:
        return f"tables: {', '.join(self)}"
