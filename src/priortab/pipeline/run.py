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
from priortab.pipeline import predictions
from priortab.pipeline.estimates import ESTIMATES, check_estimates
from priortab.pipeline.host import Host, hold_to_host, lend_hooks, stop_polling
from priortab.pipeline.job import cause_in
from priortab.pipeline.locks import clear_stale_lock
from priortab.pipeline.outdated import mark_outdated, put_aside
from priortab.pipeline.record import RunRecord
from priortab.pipeline.resources import Needs
from priortab.pipeline.rules import Plan
from priortab.pipeline.unfinished import report_the_finished
from priortab.pipeline.warm import start_jobs_warm
from priortab.runtime.gpus import may_use_gpu
from priortab.stages import validation
from priortab.stages.files import EXPERIMENT
from priortab.stages.loading import load_settings

STOPPED = "The run was stopped before any job:\n"


def check(config: Mapping[str, Any], is_module: bool = False) -> Settings:
    """The settings, unless a key is wrong or a file is missing. A module's cohorts may be another rule's output."""
    pending = []
    if is_module:
        given = load_settings(config)
        paths = [path for each in given.datasets.values() for path in each.paths.values()]
        paths += [path for each in given.predictions.values() for path in each.paths.values()]
        pending = [path for path in paths if not Path(locate(path)).exists()]
    settings = validation.check(config, pending)
    validation.refuse(predictions.problems(settings, pending))
    return settings


@dataclass(frozen=True)
class Run:
    workflow: Any
    plan: Plan
    needs: Needs
    record: RunRecord
    foreign_rules: tuple[Any, ...]  # those that an importing workflow had already defined
    remade: set[str] = field(default_factory=set)

    @classmethod
    def start(cls, config: Mapping[str, Any], workflow: Any) -> Self:
        """Check the config, clear a killed run's lock, and hold a local run to what the host has."""
        host = Host.of(workflow)
        try:
            if host.is_module and workflow.modifier.modify_path(EXPERIMENT) != EXPERIMENT:
                raise InputError("priortab's module writes to results/ and logs/; remove its `prefix`")
            plan = Plan(check(config, host.is_module))
        except InputError as error:
            sys.exit(f"{STOPPED}{error}")
        needs = Needs(plan, host)
        if workflow.is_main_process:
            for what, why in plan.settings.missing.items():
                print(f"{what} is left out: {why}.", file=sys.stderr)
            clear_stale_lock(host.is_local)
            if not workflow.output_settings.dryrun:  # a run with nothing to do never begins its jobs
                mark_outdated(plan.settings)
        if host.is_local:
            hold_to_host(workflow, max(needs.cards.values(), default=0))
        return cls(workflow, plan, needs, RunRecord(plan.settings), tuple(workflow.rules))

    def finish_rules(self) -> None:
        for rule in self.workflow.rules:
            is_own = not any(rule is each for each in self.foreign_rules)
            if is_own and rule.resources.get("gpu") in (None, 0):
                rule.resources["gpu_model"] = None  # with a default one, Slurm's executor asks for a GPU
        if self.needs.host.is_module:
            ends = {
                "onsuccess": partial(self.end, succeeded=True),
                "onerror": partial(self.end, succeeded=False),
            }
            lend_hooks(self.workflow, {"onstart": self.begin, **ends})

    def begin(self) -> None:
        """Once the folder is locked and there is work: put outdated results aside, and start local jobs warm."""
        jobs = list(self.workflow.dag.needrun_jobs())
        self.remade.update(str(path) for job in jobs for path in job.output)
        self._check_memory(jobs)
        host = self.needs.host
        if self.workflow.local_exec and not host.is_local:  # it was given --jobs beside --cores
            hold_to_host(self.workflow, 0)
            if self.plan.settings.device == "auto" and may_use_gpu("auto"):
                print(
                    "With --jobs beside --cores, no GPU is looked for; give --cores alone.", file=sys.stderr
                )
        self.record.open()
        stop_polling(self.workflow.scheduler)
        put_aside(self.plan.settings, self.remade, self._outputs - self.remade)
        if host.is_local and not host.is_module:  # another workflow's scripts start as ever
            fitted = [
                self.plan.job(job.wildcards).variant_config.model
                for job in jobs
                if job.wildcards.get("variant")
            ]
            start_jobs_warm(["torch"] if any(MODELS[model].network for model in fitted) else [])

    def end(self, succeeded: bool) -> None:
        """After a failure, report what finished, and repeat each cause, which other jobs may have scrolled away."""
        if self.needs.host.is_module:  # only now are the files there that the results were made from
            put_aside(self.plan.settings, self.remade, self._outputs)
        logs = sorted(str(log) for job in self.workflow.scheduler.failed for log in job.log)
        failures = {log: cause_in(Path(log)) for log in logs}
        self.record.close(succeeded, failures)
        if failures:
            report_the_finished(self.plan.settings, self.workflow.dag, failures)
        for log, cause in failures.items():
            print(f"Failed: {log}: {cause}", file=sys.stderr)
        if not succeeded:
            print("Finished work is kept. The same command resumes the run.", file=sys.stderr)

    def _check_memory(self, jobs: list[Any]) -> None:
        """Of the variants that are to be fitted to a cohort that stays as it is."""
        for name in self.plan.settings.used_experiments:
            file, own = f"{EXPERIMENT.format(experiment=name)}/{ESTIMATES}", {"experiment": name}
            fitted = {job.wildcards.variant for job in jobs if file in map(str, job.input)}
            if fitted and file not in self.remade:
                try:
                    check_estimates(Path(file), self.needs.memory_settings(own), fitted)
                except InputError as error:
                    sys.exit(f"{STOPPED}experiments.{name}: {error}")

    @property
    def _outputs(self) -> set[str]:
        return {str(path) for job in self.workflow.dag.jobs for path in job.output}
