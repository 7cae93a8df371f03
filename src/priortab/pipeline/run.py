"""A run of the workflow: what happens before its first job, and after its last."""

import sys
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Self

from priortab.errors import InputError
from priortab.models.registry import MODELS
from priortab.models.settings import Settings
from priortab.paths import locate
from priortab.pipeline import internals, predictions
from priortab.pipeline.internals import PlannedJob
from priortab.pipeline.job import cause_in, clear_stale_lock
from priortab.pipeline.outdated import mark_outdated, put_aside
from priortab.pipeline.record import RunRecord
from priortab.pipeline.report import report_the_finished
from priortab.pipeline.resources import ESTIMATES, Needs, check_estimates
from priortab.pipeline.rules import Plan
from priortab.pipeline.terminal import say_last
from priortab.pipeline.warm import start_jobs_warm
from priortab.runtime.gpus import may_use_gpu
from priortab.runtime.hardware import host_cores, host_memory
from priortab.stages import validation
from priortab.stages.files import EXPERIMENT
from priortab.stages.loading import load_settings

STOPPED = "The run was stopped before any job:\n"
FEW_JOBS, ANALYSIS_LIBRARIES = 10, ["gseapy"]  # it brings scipy.stats and matplotlib
NO_GPU_SEARCH = "With --jobs beside --cores, no GPU is looked for; give --cores alone."


def check(config: Mapping[str, Any], is_module: bool = False) -> Settings:
    """Return the settings, or refuse a wrong key or a missing file. Another rule may make a module's cohorts."""
    pending = []
    if is_module:
        unchecked = load_settings(config)
        paths = [path for dataset in unchecked.datasets.values() for path in dataset.paths.values()]
        paths += [path for cohort in unchecked.predictions.values() for path in cohort.paths.values()]
        pending = [path for path in paths if not Path(locate(path)).exists()]
    settings = validation.check(config, pending)
    validation.refuse(predictions.problems(settings, pending))
    return settings


@dataclass(frozen=True)
class Run:
    """What the Snakefile calls: `start` above the rules, `finish_rules` below them, and two hooks."""

    workflow: Any
    plan: Plan
    needs: Needs
    record: RunRecord
    foreign_rules: tuple[Any, ...]  # those that an importing workflow had already defined
    remade: set[str] = field(default_factory=set)

    @classmethod
    def start(cls, config: Mapping[str, Any], workflow: Any) -> Self:
        """Check the config, clear a killed run's lock, and hold a local run to what the host has."""
        host = internals.describe_start(workflow)
        try:
            if host.is_module and internals.has_prefix(workflow):
                raise InputError("priortab's module writes to results/ and logs/; remove its `prefix`")
            plan = Plan(check(config, host.is_module))
        except InputError as error:
            sys.exit(f"{STOPPED}{error}")
        needs = Needs(plan, host)
        if host.is_main_process:
            for what, why in plan.settings.missing.items():
                print(f"{what} is left out: {why}.", file=sys.stderr)
            clear_stale_lock(host.is_local)
            if not host.is_dry_run:  # a run with nothing to do never begins its jobs
                mark_outdated(plan.settings)
        if host.is_local:
            _limit_to_host(workflow, max(needs.cards.values(), default=0))
        return cls(workflow, plan, needs, RunRecord(plan.settings), internals.defined_rules(workflow))

    def finish_rules(self) -> None:
        """Adjust the rules for Slurm, and have a module's hooks called."""
        internals.clear_gpu_model(self.workflow, except_rules=self.foreign_rules)
        if self.needs.host.is_module:
            hooks = {"onsuccess": partial(self.end, True), "onerror": partial(self.end, False)}
            internals.register_module_hooks(self.workflow, {"onstart": self.begin, **hooks})

    def begin(self) -> None:
        """Put outdated results aside and start local jobs warm, once the folder is locked and there is work."""
        host, jobs = self.needs.host, internals.planned_jobs(self.workflow)
        pending = [job for job in jobs if job.is_pending]
        self.remade.update(_outputs(pending))
        self._check_memory(pending)
        if not host.is_local and internals.executes_locally(self.workflow):  # --jobs beside --cores
            _limit_to_host(self.workflow, gpus=0)
            if self.plan.settings.device == "auto" and may_use_gpu("auto"):
                print(NO_GPU_SEARCH, file=sys.stderr)
        self.record.open()
        internals.drop_rate_limit(self.workflow)
        if jobs:
            put_aside(self.plan.settings, self.remade, _outputs(jobs) - self.remade)
        if host.is_local and not host.is_module:  # another workflow's scripts start plainly
            start_jobs_warm(self._shared_libraries(pending))

    def end(self, succeeded: bool) -> None:
        """Close the record. After a failure, report what finished, and repeat each cause on the console."""
        jobs = internals.planned_jobs(self.workflow)
        if jobs and self.needs.host.is_module:  # only now are the files there that the results were made from
            put_aside(self.plan.settings, self.remade, _outputs(jobs))
        logs = sorted(log for job in jobs if job.has_failed for log in job.logs)
        failures = {log: cause_in(Path(log)) for log in logs}
        self.record.close(succeeded, failures)
        if failures:
            report_the_finished(self.plan.settings, jobs, failures)
        for log, cause in failures.items():
            say_last(f"Failed: {log}: {cause}")
        if not succeeded:
            say_last("Finished work is kept. The same command resumes the run.")

    def _shared_libraries(self, pending: list[PlannedJob]) -> list[str]:
        """List the slow imports that several of these jobs would each make."""
        fits = [self.plan.job(job.wildcards) for job in pending if job.wildcards.get("variant")]
        models = dict.fromkeys(MODELS[fit.variant_config.model].module for fit in fits)
        return [*models, *(ANALYSIS_LIBRARIES if len(pending) > FEW_JOBS else [])]

    def _check_memory(self, pending: list[PlannedJob]) -> None:
        """Refuse variants that are too large for a cohort whose estimates this run does not make again."""
        for name in self.plan.settings.used_experiments:
            file = f"{EXPERIMENT.format(experiment=name)}/{ESTIMATES}"
            fitted = {job.wildcards["variant"] for job in pending if file in job.inputs}
            if fitted and file not in self.remade:
                try:
                    check_estimates(Path(file), self.needs.memory_settings({"experiment": name}), fitted)
                except InputError as error:
                    sys.exit(f"{STOPPED}experiments.{name}: {error}")


def _limit_to_host(workflow: Any, gpus: int) -> None:
    limits = {"mem_mb": host_memory() // 10**6} | ({"gpu": gpus} if gpus else {})
    internals.limit_resources(workflow, host_cores(), limits)


def _outputs(jobs: list[PlannedJob]) -> set[str]:
    return {path for job in jobs for path in job.outputs}
