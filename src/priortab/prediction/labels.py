"""A new cohort's rows, and their labels as training would have read them."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from priortab.config.outcomes import CohortConfig, SurvivalTarget, as_list
from priortab.config.training import TrainingConfig
from priortab.data.covariates import unknown_labels
from priortab.data.regression import transformed
from priortab.data.replicates import merge_replicates
from priortab.data.survival import read_survival
from priortab.errors import InputError, listing
from priortab.evaluation.decisions.baseline import MIN_AT_RISK
from priortab.findings import Finding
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
from priortab.io.responses import call_codes
from priortab.models.bundle import Bundle
from priortab.prediction.cohort import NewCohort
from priortab.prediction.covariates import MIN_SAMPLES, other_units
from priortab.tasks import Task

MAX_TIME_RATIO = 6  # of two cohorts' longest times, in one unit


def label_config(config: TrainingConfig, named: str | SurvivalTarget | None) -> TrainingConfig:
    """Point training's settings at the columns of labels that the user `named`, if any."""
    if not named:
        return config
    if isinstance(named, str) == config.task_type.is_censored:
        wanted = "--target and --event" if config.task_type.is_censored else "--target alone"
        raise InputError(f"the model's task is {config.task}; name its labels with {wanted}")
    if isinstance(named, SurvivalTarget) and label_key(named.event) != label_key(config.target_columns[-1]):
        config = config.model_copy(update={"event_value": None})  # it describes training's column
    return config.model_copy(update={"target": named})


def row_table(cohort: NewCohort, treatments: Sequence[str], config: CohortConfig) -> pd.DataFrame:
    """Join all that is known of each sample, or of each sample under each treatment. The index is the sample."""
    sheet = cohort.sheet.rename_axis("sample")
    if not treatments:
        if cohort.responses is not None:
            raise InputError(
                "the model knows no treatments; give the labels in the sample sheet, not as responses"
            )
        return sheet
    table = pd.MultiIndex.from_product([sheet.index, treatments], names=["sample", "treatment"]).to_frame(
        index=False
    )
    if cohort.responses is not None:
        responses = merge_replicates(cohort.responses, config, cohort.origin, cohort.account)
        written = responses["treatment"]
        spelt = spelt_as(written, treatments)
        if len(unknown := written[spelt.isna()].unique()):
            found = f"responses to {listing(unknown)} are not scored: the model knows no such treatment"
            cohort.account.report(Finding("unused_labels", found, names=unknown))
        table = table.merge(responses.assign(treatment=spelt), how="left", on=["sample", "treatment"])
    return table.set_index("sample").join(sheet, rsuffix=" (samples)")


def read_labels(
    table: pd.DataFrame,
    task: Task,
    config: CohortConfig,
    named: bool,
    cohort: NewCohort,
    seen: Sequence[str] | None,
) -> pd.DataFrame | None:
    """Return `observed`, and for survival `event`. None if the target was not `named` and its columns are absent.

    `seen` holds the labels or statuses that training met. Bundles of format 1 do not record them.
    """
    if not named and any(optional_column(table, name) is None for name in config.target_columns):
        if not table.columns.difference(["treatment"]).empty:
            found = (
                f"no column {' and '.join(config.target_columns)} was given, so there are no external scores"
            )
            remedy = "if the labels are under another heading, name it with --target (`target`)"
            cohort.account.report(Finding("unused_labels", found, remedy))
        return None
    column = find_column(table, config.target_columns[-1], cohort.origin)
    if task.classes:
        return _read_classes(column, task.classes, config, seen, cohort).to_frame("observed")
    if task.is_continuous:
        values = as_numbers(column, cohort.origin)
        if config.transform is None:  # as in training
            refuse_missing_codes(values, cohort.origin)
        return transformed(values, config.transform, cohort.origin).to_frame("observed")
    update: dict[str, None] = {}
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
    if cohort.responses is not None and column.name in cohort.responses:  # its calls were read as 1 and 0
        codes = call_codes(pd.Series(classes, classes)).dropna()
        column = column.astype(object).replace(dict(zip(codes, codes.index, strict=True)))
    labels = spelt_as(column, classes).mask(spelt_as(column, positives).notna(), classes[-1])
    unknown = unknown_labels(column, [*classes, *positives, *(seen or ())])
    if classes[0] == f"not {classes[-1]}":
        negatives = config.classes or as_classes(pd.Series(seen or (), dtype=object)).dropna().tolist()
        if seen is None and _may_be_negatives(unknown.unique(), labels, positives):
            found = f'{place}: {listing(unknown.unique(), 20)} count as "{classes[0]}"'
            cohort.account.report(Finding("older_model", found))
            negatives, unknown = unknown.astype(str).unique().tolist(), unknown.iloc[:0]
        labels = labels.mask(labels.isna() & spelt_as(column, negatives).notna(), classes[0])
    if len(unknown):
        raise InputError(
            f"{place}: the model knows the labels {listing(seen or classes, 20)}, and not "
            f"{listing(unknown.unique(), 20)} ({len(unknown):,} rows); spell them as in training, or leave those "
            "cells empty"
        )
    if len(others := column[column.notna() & labels.isna()]):
        found = f"{place}: {len(others):,} rows labelled {listing(others.unique())} have none of the model's classes"
        cohort.account.report(Finding("unused_labels", f"{found}, and are left out of the external scores"))
    return labels


def _may_be_negatives(unknown: Sequence[object], labels: pd.Series, positives: list[str]) -> bool:
    """Test, with no record of training's labels, whether the positive class is spelt as then and in no other way."""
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


def check_label_units(
    observed: pd.Series, predicted: np.ndarray, bundle: Bundle, cohort: NewCohort, tolerance: float
) -> None:
    """Report a regression's labels that are far from training's, unless the model predicts that they are."""
    mean, std = bundle.preprocessor.target_scale
    place = f"{cohort.origin}: the label"
    # A potent drug or an extreme case mix is far from the training mean, and near its predictions.
    is_foreseen = abs(predicted.mean() - mean) > std and abs(predicted.mean() - observed.mean()) < std
    if not is_foreseen and (finding := other_units("label_units", observed, mean, std, place, tolerance)):
        cohort.account.report(finding)


def has_same_time_unit(times: pd.Series, longest: float, cohort: NewCohort) -> bool:
    """Test whether follow-up times are on the scale of training's, which reached `longest`, and report if not."""
    late = times.nlargest(min(MIN_AT_RISK, 1 + len(times) // 5)).min()  # as training's curve ends
    if len(times) < MIN_SAMPLES or 1 / MAX_TIME_RATIO < late / longest < MAX_TIME_RATIO:
        return True
    found = (
        f"the times run to about {late:g}, and training's to {longest:g}, as if in another unit, so survival to "
        "the horizon is not checked"
    )
    remedy = "give them in training's unit. The other scores do not depend on the unit"
    cohort.account.report(Finding("unused_labels", found, remedy))
    return False
