"""How Snakemake was started, and the adjustments that it needs for that."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, Self

from priortab.runtime.hardware import host_cores, host_memory


@dataclass(frozen=True)
class Host:
    is_local: bool  # whether jobs run on this host
    is_module: bool  # whether another workflow has imported the rules
    uses_conda: bool

    @classmethod
    def of(cls, workflow: Any) -> Self:
        # The executor is not known yet. A cluster's needs --jobs, which sets `nodes`.
        is_local = workflow.resource_settings.nodes is None and not workflow.remote_exec
        methods = {method.name for method in workflow.deployment_settings.deployment_method}
        return cls(is_local, not workflow.modifier.is_main_snakefile(), "CONDA" in methods)


def stop_polling(scheduler: Any) -> None:
    """Drop Snakemake's default limit of 100 jobs a second, which no run reaches.

    Under any limit, each job that ends makes the scheduler go over all ready jobs once more in every second. After a
    few hundred jobs that takes a core.
    """
    limiter = scheduler.job_rate_limiter
    if limiter and (limiter.max_jobs, limiter.timespan) == (100, 1):
        scheduler.job_rate_limiter = None


def hold_to_host(workflow: Any, gpus: int) -> None:
    """No more cores than there are and, unless --resources says otherwise, no more memory or GPUs."""
    if (workflow.resource_settings.cores or 0) > host_cores():
        workflow.register_resource("_cores", host_cores())
    limits = {"mem_mb": host_memory() // 10**6} | ({"gpu": gpus} if gpus else {})
    for name, limit in limits.items():
        if name not in workflow.global_resources:
            workflow.register_resource(name, limit)
            if workflow.scheduler:  # one that has started counts only the resources that it began with
                workflow.scheduler.global_resources[name] = limit


def lend_hooks(workflow: Any, hooks: Mapping[str, Callable[[], None]]) -> None:
    """Snakemake calls only the main Snakefile's hooks. Have it call a module's first, wherever those are defined."""
    if vars(workflow).get("has_priortab_hooks"):  # each `use rule` reads the module again
        return
    workflow.has_priortab_hooks = True
    for name, own in hooks.items():
        _chain(workflow, name, own)


def _chain(workflow: Any, name: str, own: Callable[[], None]) -> None:
    register, theirs = getattr(workflow, name), [getattr(workflow, f"_{name}")]

    def both(log: Any) -> None:
        own()
        theirs[-1](log)

    def register_beside(hook: Callable[[Any], None]) -> None:
        register(hook)
        if workflow.modifier.is_main_snakefile():
            theirs.append(hook)
            setattr(workflow, f"_{name}", both)

    setattr(workflow, f"_{name}", both)
    setattr(workflow, name, register_beside)
