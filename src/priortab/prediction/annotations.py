"""A new cohort's rows, with their covariates and labels spelt as in training."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.experiments import ExperimentConfig
from priortab.config.outcomes import SurvivalTarget
from priortab.data.outcomes import read_target, spellings
from priortab.data.replicates import merge_replicates
from priortab.errors import InputError, listing
from priortab.io.columns import as_classes, as_numbers, find_column, optional_column
from priortab.models.bundle import Bundle
from priortab.models.tasks import Task
from priortab.prediction.cohort import NewCohort


def label_config(task: Task, about: dict[str, Any], named: str | SurvivalTarget | None) -> ExperimentConfig:
    """Where the labels are: in the columns that the user `named`, or else in those of training."""
    if named and isinstance(named, str) == (task.name == "survival"):
        wanted = "--target and --event" if task.name == "survival" else "--target alone"
        raise InputError(f"the model's task is {task.name}; name its labels with {wanted}")
    fields = {"dataset": "new", "task": task.name, "target": named or about["target"]}
    return ExperimentConfig.model_validate(fields | {"positive": about["positive"]})


def row_table(
    cohort: NewCohort, samples: pd.Index, treatments: Sequence[str], config: ExperimentConfig
) -> pd.DataFrame:
    """All that is known of each sample, or of each sample under each treatment. Indexed by sample."""
    sheet = cohort.sheet.loc[samples].rename_axis("sample")
    if not treatments:
        if cohort.responses is not None:
            raise InputError("the model knows no treatments; give labels in --samples, not in --responses")
        return sheet
    table = pd.MultiIndex.from_product([samples, treatments], names=["sample", "treatment"]).to_frame(
        index=False
    )
    if cohort.responses is not None:
        responses = merge_replicates(cohort.responses, config, cohort.notes)
        written = responses["treatment"]
        spelt = spelt_as(written, treatments)
        if len(unknown := written[spelt.isna()].unique()):
            cohort.notes.warn(
                f"responses to {listing(unknown)} are not scored: the model knows no such treatment"
            )
        table = table.merge(responses.assign(treatment=spelt), how="left", on=["sample", "treatment"])
    return table.set_index("sample").join(sheet, rsuffix=" (samples)")


def read_covariates(
    table: pd.DataFrame, bundle: Bundle, batch: str | None, cohort: NewCohort
) -> pd.DataFrame:
    encodings = {
        name: how
        for member in bundle.members.values()
        for name, how in member.predictor.preprocessor.covariates.items()
    }
    if encodings and table.columns.difference(["treatment"]).empty:
        raise InputError(
            f"the model also takes the covariates {listing(encodings, 20)}; give them in a sample sheet, "
            "with --samples (`samples`)"
        )
    covariates = pd.DataFrame(index=table.index)
    for name, how in encodings.items():
        column = find_column(table, batch if name == "batch" and batch else name, cohort.origin)
        values = (
            spelt_as(column, list(how["levels"])) if "levels" in how else as_numbers(column, cohort.origin)
        )
        place = f'{cohort.origin}, column "{column.name}"'
        if len(unseen := column[column.notna() & values.isna()].unique()):
            cohort.notes.warn(
                f"{place}: training had {listing(how['levels'])}, so {listing(unseen)} counts as their average"
            )
        if len(missing := column.index[column.isna()].unique()):
            cohort.notes.warn(f"{place}: no value for {listing(missing)}, so the training average is used")
        covariates[name] = values.to_numpy()
    return covariates


def read_labels(
    table: pd.DataFrame, task: Task, config: ExperimentConfig, named: bool, cohort: NewCohort
) -> pd.DataFrame | None:
    """`observed`, and for survival `event`. None if the target was not `named` and its columns are not there."""
    if not named and any(optional_column(table, name) is None for name in config.target_columns):
        if not table.columns.difference(["treatment"]).empty:
            cohort.notes.warn(
                f"no column {' and '.join(config.target_columns)} was given, so there are no external scores; "
                "if the labels are under another heading, name it with --target (`target`)"
            )
        return None
    labels = read_target(table, config, cohort.origin)
    labels.columns = ["observed", "event"][: labels.shape[1]]
    if task.classes:
        place = f'{cohort.origin}, column "{config.target}"'
        written = labels["observed"]
        if isinstance(config.positive, list):  # training joined these into one class
            joined = [spelling for label in config.positive for spelling in spellings(label)]
            written = written.mask(spelt_as(written, joined).notna().to_numpy(), task.classes[-1])
        labels["observed"] = _as_model_classes(written, task.classes, place, cohort).to_numpy()
    return labels


def spelt_as(column: pd.Series, names: Sequence[str]) -> pd.Series:
    """Each value as the one of `names` that it spells, or NA."""
    forms = as_classes(pd.Series([*names, *column], dtype=object))
    spelt = forms[len(names) :].map(dict(zip(forms[: len(names)], names, strict=True)))
    return pd.Series(spelt.to_numpy(object), index=column.index, name=column.name)


def _as_model_classes(
    written: pd.Series, classes: tuple[str, ...], place: str, cohort: NewCohort
) -> pd.Series:
    spelt = spelt_as(written, classes)
    unknown = (written.notna() & spelt.isna()).to_numpy()
    if classes[0] == f"not {classes[-1]}":
        return spelt.mask(unknown, classes[0])
    if unknown.any():
        cohort.notes.warn(
            f"{place}: the model's classes are {listing(classes, 20)}, so {np.sum(unknown):,} rows labelled "
            f"{listing(written[unknown].unique())} are left out of the external scores; respell them to count them"
        )
    return spelt
