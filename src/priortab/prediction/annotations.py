"""A new cohort's rows, with their covariates and labels spelt as in training."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import pandas as pd

from priortab.config.outcomes import CohortConfig, SurvivalTarget, as_list
from priortab.data.covariates import read_levels, read_ordered, unknown_labels
from priortab.data.regression import transformed
from priortab.data.replicates import merge_replicates
from priortab.data.survival import read_survival
from priortab.errors import InputError, listing
from priortab.io.columns import (
    as_classes,
    as_numbers,
    find_column,
    label_key,
    optional_column,
    refuse_missing_codes,
    spelt_as,
)
from priortab.io.events import is_among
from priortab.models.bundle import Bundle
from priortab.models.tasks import Task
from priortab.prediction.cohort import NewCohort
from priortab.prediction.units import MIN_SAMPLES, check_units


def label_config(task: Task, about: CohortConfig, named: str | SurvivalTarget | None) -> CohortConfig:
    """Where the labels are: in the columns that the user `named`, or else in those of training."""
    if named and isinstance(named, str) == (task.name == "survival"):
        wanted = "--target and --event" if task.name == "survival" else "--target alone"
        raise InputError(f"the model's task is {task.name}; name its labels with {wanted}")
    fields = about.plain(*CohortConfig.model_fields)
    if isinstance(named, SurvivalTarget) and label_key(named.event) != label_key(about.target_columns[-1]):
        fields["event_value"] = None  # it describes training's column
    return CohortConfig.model_validate(fields | {"task": task.name, "target": named or about.target})


def row_table(
    cohort: NewCohort, samples: pd.Index, treatments: Sequence[str], config: CohortConfig
) -> pd.DataFrame:
    """All that is known of each sample, or of each sample under each treatment. Indexed by sample."""
    sheet = cohort.sheet.loc[samples].rename_axis("sample")
    if not treatments:
        if cohort.responses is not None:
            raise InputError(
                "the model knows no treatments; give the labels in the sample sheet, not as responses"
            )
        return sheet
    table = pd.MultiIndex.from_product([samples, treatments], names=["sample", "treatment"]).to_frame(
        index=False
    )
    if cohort.responses is not None:
        responses = merge_replicates(cohort.responses, config, cohort.origin, cohort.notes)
        written = responses["treatment"]
        spelt = spelt_as(written, treatments)
        if len(unknown := written[spelt.isna()].unique()):
            cohort.notes.warn(
                f"responses to {listing(unknown)} are not scored: the model knows no such treatment"
            )
        table = table.merge(responses.assign(treatment=spelt), how="left", on=["sample", "treatment"])
    return table.set_index("sample").join(sheet, rsuffix=" (samples)")


def read_covariates(
    table: pd.DataFrame,
    bundle: Bundle,
    batch: str | None,
    cohort: NewCohort,
    ordered: Mapping[str, Sequence[str]],
    min_coverage: float,
    tolerance: float,
) -> pd.DataFrame:
    """Each covariate, read by the levels or the range that it had in training."""
    encodings = {
        name: how
        for member in bundle.members.values()
        for name, how in member.predictor.preprocessor.covariates.items()
    }
    if encodings and table.columns.difference(["treatment"]).empty:
        raise InputError(
            f"the model also takes the covariates {listing(encodings, 20)}; give them in a sample sheet, "
            "as `samples` (--samples in a command)"
        )
    covariates = pd.DataFrame(index=table.index)
    for name, how in encodings.items():
        column = find_column(table, batch if name == "batch" and batch else name, cohort.origin)
        place = f'{cohort.origin}, column "{column.name}"'
        if name == "batch" and batch:  # a new cohort is often a new batch
            values = spelt_as(column, list(how["levels"]))
        elif "levels" in how:
            values = read_levels(column, list(how["levels"]), cohort.origin, "spell it as in training")
        elif name in ordered:
            values = read_ordered(column, ordered[name], cohort.origin, "spell it as in training")
        else:
            values = as_numbers(column, cohort.origin)
            refuse_missing_codes(values[~values.index.duplicated()], cohort.origin)
            check_units(
                values[~values.index.duplicated()], how["mean"], how["spread"], place, tolerance, cohort.notes
            )
        if len(missing := values.index[values.isna()].unique()):
            total = values.index.nunique()
            is_mostly_missing = total >= MIN_SAMPLES and 1 - len(missing) / total < min(0.5, min_coverage)
            if is_mostly_missing and not (name == "batch" and batch):
                raise InputError(
                    f"{place}: the model relies on it, and {len(missing):,} of {total:,} samples have no value "
                    f"({listing(missing, 3)}); fill it in, or lower --min-coverage (`min_coverage`)"
                )
            cohort.notes.warn(f"{place}: no value for {listing(missing)}, so the training average is used")
        covariates[name] = values.to_numpy()
    return covariates


def read_labels(
    table: pd.DataFrame,
    task: Task,
    config: CohortConfig,
    named: bool,
    cohort: NewCohort,
    seen: Sequence[str] | None,
) -> pd.DataFrame | None:
    """`observed`, and for survival `event`. None if the target was not `named` and its columns are not there.

    `seen` holds the labels or statuses that training met. Bundles of format 1 do not record them.
    """
    if not named and any(optional_column(table, name) is None for name in config.target_columns):
        if not table.columns.difference(["treatment"]).empty:
            cohort.notes.warn(
                f"no column {' and '.join(config.target_columns)} was given, so there are no external scores; "
                "if the labels are under another heading, name it with --target (`target`)"
            )
        return None
    column = find_column(table, config.target_columns[-1], cohort.origin)
    if task.classes:
        return _read_classes(column, task.classes, config, seen, cohort).to_frame("observed")
    if task.name == "regression":
        values = as_numbers(column, cohort.origin)
        if config.transform is None:  # as in training
            refuse_missing_codes(values, cohort.origin)
        return transformed(values, config.transform, cohort.origin).to_frame("observed")
    update: dict[str, Any] = {}
    if optional_column(table, config.follow_up) is None:
        update["follow_up"] = None
    if seen and not all(is_among(status, seen) for status in as_classes(column).dropna().unique()):
        update["event_value"] = None  # coded otherwise than in training, so it must speak for itself
    labels = read_survival(table, config.model_copy(update=update), cohort.origin)
    return labels.set_axis(["observed", "event"], axis=1)


def _read_classes(
    column: pd.Series,
    classes: tuple[str, ...],
    config: CohortConfig,
    seen: Sequence[str] | None,
    cohort: NewCohort,
) -> pd.Series:
    place, positives = f'{cohort.origin}, column "{column.name}"', as_list(config.positive)
    labels = spelt_as(column, classes).mask(spelt_as(column, positives).notna(), classes[-1])
    unknown = unknown_labels(column, [*classes, *positives, *(seen or ())])
    if classes[0] == f"not {classes[-1]}":
        negatives = config.classes or as_classes(pd.Series(seen or (), dtype=object)).dropna().tolist()
        if seen is None and _may_be_negatives(unknown.unique(), labels, positives):
            cohort.notes.warn(f'{place}: {listing(unknown.unique(), 20)} count as "{classes[0]}"')
            negatives, unknown = unknown.astype(str).unique().tolist(), unknown.iloc[:0]
        labels = labels.mask(labels.isna() & spelt_as(column, negatives).notna(), classes[0])
    if len(unknown):
        raise InputError(
            f"{place}: the model knows the labels {listing(seen or classes, 20)}, and not "
            f"{listing(unknown.unique(), 20)} ({len(unknown):,} rows); spell them as in training, or leave those "
            "cells empty"
        )
    if len(others := column[column.notna() & labels.isna()]):
        cohort.notes.warn(
            f"{place}: {len(others):,} rows labelled {listing(others.unique())} have none of the model's classes, "
            "and are left out of the external scores"
        )
    return labels


def _may_be_negatives(unknown: Sequence[object], labels: pd.Series, positives: list[str]) -> bool:
    """With no record of training's labels: whether the positive class is spelt as then, and in no other way."""
    is_respelt = any(
        _abbreviates(str(label), positive) or _abbreviates(positive, str(label))
        for label in unknown
        for positive in positives
    )
    is_absent = labels.isna().all() and len(labels) >= MIN_SAMPLES
    return len(unknown) > 0 and not is_respelt and not is_absent


def _abbreviates(short: str, long: str) -> bool:
    initials = [word[0] for word in re.findall(r"[^\W_]+", long.casefold())]
    return len(initials) > 1 and label_key(short) == "".join(initials)
