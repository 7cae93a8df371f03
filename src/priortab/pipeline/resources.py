"""What jobs ask the scheduler for, sized from their input and from each experiment's memory.json."""

import json
import os
import sys
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.models.registry import MODELS
from priortab.pipeline.internals import Host
from priortab.pipeline.rules import Plan, Wildcards
from priortab.runtime.cache import digest_of
from priortab.runtime.files import atomic_write
from priortab.runtime.gpus import fallback, may_use_gpu, probe
from priortab.runtime.hardware import memory_limit
from priortab.stages.memory import MemorySettings, estimate_memory, refuse_too_large

LONGEST_MINUTES = 48 * 60
ESTIMATES = "memory.json"


def megabytes(paths: Iterable[str]) -> float:
    """Sum the sizes on disk, folders included. What is not made yet counts as nothing, as in a dry run."""
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def sized(base: float, per_input_mb: float) -> Callable[..., int]:
    """Return a function for megabytes or minutes that grow with the input, and with each attempt."""
    return lambda wildcards, input, attempt: int((base + per_input_mb * megabytes(input)) * attempt)


@dataclass(frozen=True)
class Needs:
    plan: Plan
    host: Host

    @cached_property
    def cards(self) -> dict[str, int]:
        """For each library that the run could use on a GPU, how many cards it has. A cluster has enough."""
        settings, host = self.plan.settings, self.host
        variants = [variant for variants in settings.variants.values() for variant in variants.values()]
        libraries = {library for fitted in variants if (library := MODELS[fitted.model].gpu)}
        if any(fitted.graph for fitted in variants):  # for its embedding
            libraries.add("torch")
        wanted = tuple(sorted(libraries))
        # Such jobs have other libraries than this process, so there is nothing to try here.
        if not host.is_local or (host.uses_conda and settings.device == "cuda"):
            return dict.fromkeys(wanted, int(settings.device == "cuda"))
        if not wanted or not may_use_gpu(settings.device):
            return {}
        found = probe(wanted)
        for name, (_, problem) in found.items():
            if problem:
                print(fallback(name, problem), file=sys.stderr)
        return {name: count for name, (count, _) in found.items()}

    @property
    def embedding_gpus(self) -> int | None:
        """None, as Slurm's executor would pass a 0 on."""
        return 1 if self.cards.get("torch") else None

    @cached_property
    def on_gpu(self) -> str:
        """A pattern for `experiment` that matches only in the paths of variants that use a GPU."""
        patterns = []
        for experiment, variants in self.plan.settings.variants.items():
            if names := "|".join(name for name, fitted in variants.items() if self._uses_gpu(fitted)):
                patterns.append(rf"{experiment}(?=/(?:fits|models|studies/parts/\w+)/(?:{names})(?:/|$))")
        return "|".join(patterns) or "(?!)"

    def _uses_gpu(self, variant: Variant) -> bool:
        return bool(self.cards.get(MODELS[variant.model].gpu or ""))

    @property
    def limit_gb(self) -> int:
        limit = self.plan.settings.max_memory_gb
        return max(round(memory_limit(limit)), 1) if self.host.is_local else limit

    def memory_settings(self, wildcards: Wildcards, input: Any = None) -> MemorySettings:
        """Return the memory limits, as a param that takes `input`, so that changing them reruns no fit."""
        return MemorySettings.of(self.plan.job(wildcards), self.limit_gb)

    def threads(self, wildcards: Wildcards) -> int:
        return self.plan.job(wildcards).config.threads

    def _cohort(self, wildcards: Wildcards) -> str:
        return self.plan.job(wildcards).file("cohort").path

    def fit_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """Estimate a fit's memory. Jobs on one host share the mapped matrix, so only a cluster counts it for each."""
        model = 1000 * read_estimates(Path(input.memory))["gb"].get(wildcards.variant, 1)  # 1 if unknown
        cohort = megabytes([self._cohort(wildcards)])
        matrix = min(cohort, 1000) + (0 if self.host.is_local else cohort)
        libraries = 4000 if self._uses_gpu(self.plan.job(wildcards).variant_config) else 1500
        rows = 200 * _size(self._cohort(wildcards))["rows"] / 1e6
        return int((libraries + 1.5 * model + matrix + rows + 3 * (megabytes(input) - cohort)) * attempt)

    def fit_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        config, size = self.plan.job(wildcards).config, _size(self._cohort(wildcards))
        expands = MODELS[self.plan.job(wildcards).variant_config.model].expands_rows
        one_fit = 1 + size["rows" if expands else "samples"] * size["features"] / 5e6
        splits = 1 if "." in wildcards.get("part", ".") else config.splits.folds
        return min(
            int((10 + one_fit * splits * (config.search.trials + 2 * config.seeds)) * attempt),
            LONGEST_MINUTES,
        )

    def ablation_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """Estimate an ablation's memory, with room for the copies of the matrix that lack the removed features."""
        return 2 * (
            self.fit_memory(wildcards, input, attempt) + int(megabytes([self._cohort(wildcards)])) * attempt
        )

    def ablation_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        study = self.plan.job(wildcards).config.studies.chosen[wildcards.study].plain()
        separations = len(study.get("separation", []))
        fits = (
            2 + separations + len(study.get("noise", [])) + len(study.get("epochs", [])) * max(separations, 1)
        )
        fits += 4 * len(study.get("remove", [])) + study.get("draws", 0)
        # A fit job's time allows for about three fits a split.
        return min(self.fit_minutes(wildcards, input, attempt) * -(-fits // 3), LONGEST_MINUTES)


def _size(cohort: str) -> dict[str, int]:
    path = Path(cohort, "size.json")
    return json.loads(path.read_bytes()) if path.is_file() else {"rows": 0, "samples": 0, "features": 0}


def read_estimates(file: Path) -> Any:
    return json.loads(file.read_bytes()) if file.is_file() else {"gb": {}, "refused": {}, "settings": None}


def check_estimates(file: Path, settings: MemorySettings, variants: Collection[str]) -> None:
    """Bring the file up to date for the cohort beside it, and refuse those of `variants` that are too large."""
    saved = read_estimates(file)
    if saved["settings"] == digest_of(repr(settings)) and not saved["refused"]:
        return
    estimates = estimate_memory(Cohort.load(file.with_name("cohort")), settings, _built_graph)
    with atomic_write(file) as draft:
        draft.write_text(
            json.dumps({**estimates, "settings": digest_of(repr(settings))}, indent=2), encoding="utf-8"
        )
        if file.exists():  # with a new date, it would outdate the fits that are done
            os.utime(draft, ns=(file.stat().st_atime_ns, file.stat().st_mtime_ns))
    refuse_too_large(estimates, variants)


def _built_graph(name: str) -> Path | None:
    """Find a built graph. It is no input of the job, or a change to it would rerun the other variants."""
    folder = Path("results/graphs", name)
    return folder if (folder / "edges.parquet").is_file() else None
