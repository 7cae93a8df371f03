"""How much memory each model of an experiment takes. One that is too large is refused before any is fitted."""

import logging
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path
from typing import TypedDict

import numpy as np

from priortab.config.experiments import ENSEMBLE
from priortab.config.splits import SplitsConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.rows import Rows
from priortab.errors import InputError
from priortab.evaluation.design import split_cohort
from priortab.evaluation.fitting import Fitter
from priortab.models.base import TooLarge
from priortab.models.predictor import Recipe
from priortab.models.registry import MODELS
from priortab.priors.alignment import neighbours
from priortab.priors.graph import Graph
from priortab.priors.prior import PriorArrays
from priortab.stages.plan import Job

DRAWS = 100

log = logging.getLogger(__name__)


class Estimates(TypedDict):
    gb: dict[str, float]  # of each variant's largest fit
    refused: dict[str, str]  # why each of the others is too large


@dataclass(frozen=True)
class MemorySettings:
    variants: dict[str, Variant]
    fitted_on_all_rows: list[str]
    splits: SplitsConfig
    searches: bool
    limit_gb: float

    @classmethod
    def of(cls, job: Job, limit_gb: float) -> "MemorySettings":
        """Leave out the models that start from a bundle: they are as large as one that has already been held."""
        variants = {name: variant for name, variant in job.variants.items() if not variant.start_from}
        saved = job.saved + job.members if ENSEMBLE in job.saved else job.saved
        return cls(variants, saved, job.splits_config, job.config.search.trials > 1, limit_gb)


def estimate_memory(
    cohort: Cohort, settings: MemorySettings, graph: Callable[[str], Path | None]
) -> Estimates:
    """Estimate each variant's largest fit. `graph` gives a graph's folder; one not yet built counts no edges."""
    splits = split_cohort(cohort, settings.splits, "0")
    split = max(splits, key=lambda candidate: len(candidate.train) + len(candidate.validation))
    estimates = Estimates(gb={}, refused={})

    @cache
    def prior_arrays(name: str | None) -> PriorArrays:
        folder = graph(name) if name else None
        return {"neighbours": neighbours(Graph.load(folder), cohort.genes[1])} if folder else {}

    for name, variant in settings.variants.items():
        passes_messages = MODELS[variant.model].network and "graph" in MODELS[variant.model].priors
        try:
            arrays = prior_arrays(variant.graph if passes_messages else None)
            fitter = Fitter(cohort, name, variant, "none", arrays, memory_gb=settings.limit_gb)
            rows = (
                fitter.rows
                if name in settings.fitted_on_all_rows
                else fitter.rows.take(np.r_[split.train, split.validation])
            )
            estimates["gb"][name] = _largest(fitter.recipe(split, 0), rows, settings.searches)
        except TooLarge as error:
            estimates["refused"][name] = str(error) if name == variant.model else f"{name}: {error}"
        except Exception as error:  # such as a broken library, which the variant's own fit reports
            log.info("no estimate for %s: %r", name, error)
    return estimates


def refuse_too_large(estimates: Estimates, variants: Collection[str]) -> None:
    if causes := [cause for name, cause in estimates["refused"].items() if name in variants]:
        raise InputError(". ".join(causes))


def _largest(recipe: Recipe, rows: Rows, searches: bool) -> float:
    """Return the gigabytes of the largest trial. A search skips those that are too large, unless all are."""
    kind, size, trials = MODELS[recipe.model].load(), recipe.size(rows), []
    if searches and kind.is_searchable():
        import optuna

        optuna.logging.set_verbosity(optuna.logging.WARNING)
        study = optuna.create_study(sampler=optuna.samplers.RandomSampler(0))
        for _ in range(DRAWS):
            with suppress(TooLarge):
                drawn = kind.draw(study.ask(), recipe.settings) | recipe.settings
                trials.append(replace(recipe, settings=drawn).memory(size))
    try:
        return max([recipe.memory(size), *trials])
    except TooLarge:
        if not trials:
            raise
        return max(trials)
