"""The experiment that a dataset's columns suggest."""

import re
from collections.abc import Mapping
from typing import Any

import pandas as pd

from priortab.config.experiments import ExperimentConfig
from priortab.config.outcomes import SurvivalTarget, as_list
from priortab.config.section import validated
from priortab.data.checks.patients import repeated_patients
from priortab.data.dataset import Dataset
from priortab.data.outcomes import annotated_rows, labelled_rows
from priortab.data.summaries import losses, outcome
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import (
    MAX_CODED_LEVELS,
    as_classes,
    as_numbers,
    find_column,
    is_numeric,
    optional_column,
)
from priortab.io.events import as_events
from priortab.io.formats.gdc import is_sample_sheet, tissue_column
from priortab.io.matching import barcode_patients
from priortab.io.responses import KEYS, WIDE_OUTCOME
from priortab.io.roles import has_role

DATASET = "cohort"
UNIT = r"day|month|year"


def infer_experiment(
    dataset: Dataset, said: Mapping[str, Any], origin: str
) -> tuple[dict[str, Any], ExperimentConfig, list[str]]:
    """Complete an experiment's entry from the data. Return it, its settings, and lines for the user."""
    said = {key: value for key, value in said.items() if value is not None}
    target, event = said.pop("target", None), said.pop("event", None)
    if isinstance(target, Mapping):
        survival = validated(SurvivalTarget, target)
        target, event = survival.time, survival.event
    column = _target_column(dataset, target, origin)
    entry: dict[str, Any] = {
        "dataset": DATASET,
        "task": said.get("task") or ("survival" if event else _task(column, said, origin)),
        "target": {"time": column.name, "event": event} if event else column.name,
    }
    if group := repeated_patients(dataset.samples, [column.name]):
        entry["group"] = group
    entry |= said
    if event and "follow_up" not in entry:
        entry |= _follow_up(dataset.samples, column)
    if "keep" not in entry and dataset.responses is None:
        entry |= _tumours(dataset.samples, column, bool(event))
    config, account = validated(ExperimentConfig, entry), ProcessingLog()
    table, classes = labelled_rows(dataset, config, origin, account)

    lines = [*(f"  {line}" for line in losses(account)), outcome(config, table, classes)]
    written = find_column(
        annotated_rows(dataset, config, origin, ProcessingLog()), config.target_columns[-1], origin
    )
    labels = as_classes(written)
    if config.task_type.is_censored:
        if "event_value" not in entry:
            happened = sorted(labels[(as_events(written, origin) == 1).to_numpy()].unique())
            entry["event_value"] = happened[0] if len(happened) == 1 else happened
        values = listing(as_list(validated(ExperimentConfig, entry).event_value))
        lines.append(f'"{written.name}" is {values} where the event happened (`event_value`)')
        events = as_events(written, origin, as_list(config.event_value))
        if len(censored := sorted(labels[(events == 0).to_numpy()].unique())) > 1:
            lines.append(f"All of {listing(censored, 20)} count as censored")
    elif config.task_type.has_classes and labels.count() < written.count():
        entry.setdefault("classes", sorted(labels.dropna().unique()))
    elif config.task_type.is_continuous and "treatment" not in table and has_role(column.name, "time"):
        lines.append("If this is a time to an event, name the column of its status with --event (`event`)")
    if config.follow_up:
        lines.append(f'The censored that have no "{column.name}" take "{config.follow_up}" (`follow_up`)')
    if config.group:
        groups = f"{table['group'].nunique():,} groups"
        lines.append(f'Samples with the same "{config.group}" stay on one side of each split ({groups})')
    return entry, validated(ExperimentConfig, entry), lines


def _target_column(dataset: Dataset, target: str | None, origin: str) -> pd.Series:
    if dataset.responses is None:
        if dataset.samples.columns.empty:
            raise InputError(
                f"{origin} holds no annotations; give a sample sheet as `samples` (--samples in a command)"
            )
        if target is None:
            raise InputError(
                f"nothing says what to predict; set `target` to one of {listing(dataset.samples, 20)}"
            )
        return find_column(dataset.samples, target, origin)
    outcomes = dataset.responses.drop(columns=KEYS)
    for table in (outcomes, dataset.samples):
        if (column := optional_column(table, target)) is not None:
            return column
    if target is None and len(outcomes.columns) > 1:
        raise InputError(
            f"the screen has several outcomes; add --target (`target`) with one of {listing(outcomes, 20)}"
        )
    # A wide table does not name its outcome, so any name will do.
    if target is None or list(outcomes) == [WIDE_OUTCOME]:
        return outcomes.iloc[:, 0]
    return find_column(outcomes, target, origin)


def _follow_up(samples: pd.DataFrame, time: pd.Series) -> dict[str, str]:
    """Find the one column of last follow-ups, in the unit of a time to death that the living lack."""
    unit = re.search(UNIT, str(time.name).lower())
    if not unit or "death" not in str(time.name).lower() or time.name not in samples:
        return {}
    filling = [
        name
        for name, column in samples.items()
        if has_role(name, "last_seen") and unit[0] in name.lower() and column[time.isna()].notna().any()
    ]
    filling = [name for name in filling if "last" in name.lower()] or filling
    return {"follow_up": filling[0]} if len(filling) == 1 else {}


def _tumours(samples: pd.DataFrame, target: pd.Series, is_censored: bool) -> dict[str, Any]:
    """Keep only a consortium's tumours. Its normal tissue carries the patient's outcome, and would be learned from."""
    name = tissue_column(samples)
    if name is None or not (
        is_sample_sheet(samples.columns) or barcode_patients(samples.index.to_series()).any()
    ):
        return {}
    is_normal = samples[name].str.contains("normal", case=False, na=False)
    tumours = sorted(samples.loc[~is_normal, name].dropna().unique())
    # An outcome that tells normal tissue from tumours needs both.
    is_shared = is_censored or target[is_normal].dropna().isin(target[~is_normal]).any()
    return {"keep": {name: tumours}} if is_normal.any() and tumours and is_shared else {}


def _task(column: pd.Series, said: Mapping[str, Any], origin: str) -> str:
    """Guess the task. Words, two values and a few whole numbers are classes, unless another key says otherwise."""
    if "transform" in said:
        return "regression"
    if "positive" in said or "classes" in said or not is_numeric(column):
        return "classification"
    labels = as_classes(column).dropna()
    if (
        labels.nunique() <= MAX_CODED_LEVELS
        and (pd.to_numeric(labels, errors="coerce").fillna(0) % 1 == 0).all()
    ):
        return "classification"
    numbers = as_numbers(column, origin, ", or set `task: classification`")
    return "classification" if numbers.nunique() == 2 else "regression"
