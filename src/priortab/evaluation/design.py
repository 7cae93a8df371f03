"""A cohort's splits, refused if they could not be fitted or scored."""

import numpy as np
import pandas as pd

from priortab.config.splits import SplitsConfig
from priortab.data.cohort import Cohort
from priortab.data.splits import Split, SplitGroups, draw_final_split, draw_splits
from priortab.errors import InputError

FINAL = "final"
MIN_EVENTS = {"train": 3, "validation": 1, "test": 2}


def design_of(cohort: Cohort) -> SplitGroups:
    """Collect what the splitter needs to know about the cohort's rows."""
    strata = cohort.task.strata(cohort.target)
    held_out = "cohort" if "cohort" in cohort.table else "batch"
    batch = cohort.table[held_out].to_numpy() if held_out in cohort.table else None
    return SplitGroups(
        pd.factorize(cohort.table["group"])[0], strata, cohort.treatment, cohort.treatment_drugs, batch
    )


def split_cohort(cohort: Cohort, config: SplitsConfig, repeat: str) -> list[Split]:
    """Draw the splits of a numbered repeat, or the one "final" split behind the saved models."""
    design = design_of(cohort)
    if cohort.classes:
        _check_classes(cohort, design, config)
    if config.method == "by_batch" and cohort.table["batch"].nunique() < 2:
        raise InputError(
            "all samples are in one batch, so none can be held out; remove splits.method: by_batch"
        )
    if config.method == "by_batch" and cohort.cohorts and cohort.task.is_censored:
        _check_cohorts_events(cohort)
    splits = (
        [draw_final_split(design, config)] if repeat == FINAL else draw_splits(design, config, int(repeat))
    )
    for split in splits:
        if cohort.task.is_censored:
            _check_events(design, split, config)
        if cohort.classes and len(np.unique(design.stratum[split.train])) < 2:
            raise InputError(
                f"split {split.number} has one class alone to train on, because the classes follow the groups or "
                "batches that are held out; the outcome cannot be told from those, so add data or split otherwise"
            )
    return splits


def _check_classes(cohort: Cohort, design: SplitGroups, config: SplitsConfig) -> None:
    least = max(config.folds, 3) if config.method == "cross_validation" else 3
    sizes = np.bincount(np.unique(np.column_stack([design.group, design.stratum]), axis=0)[:, 1])
    for name, size, rows in zip(cohort.classes, sizes, np.bincount(design.stratum), strict=True):
        if rows < least:
            raise InputError(
                f'class "{name}" has {rows} samples, and these splits need {least}; '
                f"set min_class_size: {least} to leave it out, or lower splits.folds"
            )
        if size < 3 and config.unit == "samples":  # one each to train, validate and test on
            raise InputError(
                f'class "{name}" has {size} groups, which are held out whole, and needs 3; '
                f"set min_class_size: {rows + 1} to leave it out, or add data"
            )


def _check_cohorts_events(cohort: Cohort) -> None:
    for name, events in cohort.table.groupby("cohort")["event"].sum().items():
        if events < MIN_EVENTS["test"]:
            raise InputError(
                f'the cohort "{name}" has {events:.0f} event, and needs {MIN_EVENTS["test"]} to be scored; leave the '
                "cohort out, or use an endpoint with more events"
            )


def _check_events(design: SplitGroups, split: Split, config: SplitsConfig) -> None:
    total, remedy = design.stratum.sum(), "add patients, or use an endpoint with more events"
    folds = min(total // MIN_EVENTS["test"], 5)
    if config.method == "cross_validation" and total >= sum(MIN_EVENTS.values()) and folds != config.folds:
        remedy = f"{'lower' if folds < config.folds else 'raise'} splits.folds to {folds}, or {remedy}"
    for part, least in MIN_EVENTS.items():
        rows = getattr(split, part)
        if len(rows) and (events := design.stratum[rows].sum()) < least:
            raise InputError(
                f"split {split.number} has {events} events among its {part} rows, and needs {least} "
                f"(the cohort has {total}); {remedy}"
            )
