"""Fitting one variant of an experiment, from the plain settings that a Plan gives."""

from typing import Any

from priortab.config.experiments import SearchConfig
from priortab.config.variants import Variant
from priortab.data.cohort import Cohort
from priortab.data.splits import Split
from priortab.evaluation.fits import Fit
from priortab.evaluation.fitting import Fitter
from priortab.prediction.seen import check_overlap


def make_fitter(
    cohort: Cohort, knowledge: dict[str, Any], settings: dict[str, Any], **running: Any
) -> Fitter:
    """`running` holds the Fitter's fields that change no result, such as the device."""
    variant, search = Variant(**settings["variant"]), SearchConfig(**settings["search"])
    if variant.start_from:
        check_overlap(cohort, variant.start_from)
    name, prior, new_treatments = settings["name"], settings["prior"], settings["new_treatments"]
    return Fitter(cohort, name, variant, prior, knowledge, search, new_treatments, **running)


def own_splits(splits: list[Split], settings: dict[str, Any]) -> list[Split]:
    """A job's share of a repeat's splits, up to an ablation's limit."""
    limit = settings.get("splits")
    splits = [splits[fold] for fold in settings["folds"]] or splits
    return [split for split in splits if limit is None or split.number < limit]


def fit_splits(fitter: Fitter, splits: list[Split], settings: dict[str, Any]) -> list[Fit]:
    seeds, ranked = settings["seeds"], settings["ranked"]
    return [fit for split in own_splits(splits, settings) for fit in fitter.fit_split(split, seeds, ranked)]
