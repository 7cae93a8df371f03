"""What jobs ask the scheduler for, sized from their input."""

import json
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from priortab.models.registry import MODELS
from priortab.stages.hardware import wants_gpu
from priortab.stages.plan import Plan, Wildcards

LONGEST_MINUTES = 48 * 60


def megabytes(paths: Iterable[str]) -> float:
    """On disk, folders included. What is not made yet counts as nothing, as in a dry run."""
    files = (file for path in map(Path, paths) for file in (path, *path.rglob("*")))
    return sum(file.stat().st_size for file in files if file.is_file()) / 1e6


def sized(base: float, per_input_mb: float) -> Callable[..., int]:
    """Megabytes or minutes that grow with the input, and with each attempt."""
    return lambda wildcards, input, attempt: int((base + per_input_mb * megabytes(input)) * attempt)


@dataclass(frozen=True)
class Needs:
    plan: Plan
    is_local: bool

    @cached_property
    def gpus(self) -> int:
        """1 if jobs that can use a GPU should ask for one."""
        return int(wants_gpu(self.plan.settings.device, self.is_local))

    def fit_gpus(self, wildcards: Wildcards) -> int:
        return self.gpus if MODELS[self.plan.variant(wildcards).model].gpu else 0

    def fit_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        size, limit = _size(input.cohort), self.plan.settings.max_memory_gb * 1000
        working = 1000 + 4 * min(megabytes(input), 1000) + 200 * size["rows"] / 1e6
        if MODELS[self.plan.variant(wildcards).model].expands_rows:
            working += 16 * size["rows"] * size["features"] / 1e6
        if self.plan.config(wildcards).search.trials > 1:  # trials draw larger networks than the defaults
            working *= 2
        return int((1000 + 2 * megabytes(input) + min(working, limit)) * attempt)

    def fit_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        config, size = self.plan.config(wildcards), _size(input.cohort)
        expands = MODELS[self.plan.variant(wildcards).model].expands_rows
        one_fit = 1 + size["rows" if expands else "samples"] * size["features"] / 5e6
        splits = 1 if "." in wildcards.get("part", ".") else config.splits.folds
        return min(
            int((10 + one_fit * splits * (config.search.trials + 2 * config.seeds)) * attempt),
            LONGEST_MINUTES,
        )

    def ablation_memory(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        """Twice a fit's, for the copy of the matrix that lacks the removed features."""
        return 2 * self.fit_memory(wildcards, input, attempt)

    def ablation_minutes(self, wildcards: Wildcards, input: Any, attempt: int) -> int:
        study = self.plan.config(wildcards).studies.chosen[wildcards.study].plain()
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
