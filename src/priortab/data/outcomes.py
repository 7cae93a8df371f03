"""An experiment's labelled rows, from a dataset's annotations."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.outcomes import CohortConfig, as_list
from priortab.data.classes import number_classes, read_classes
from priortab.data.cohort import COVARIATE
from priortab.data.covariates import read_covariate
from priortab.data.dataset import Dataset
from priortab.data.regression import check_range, transformed
from priortab.data.replicates import merge_replicates
from priortab.data.survival import check_censoring, read_survival
from priortab.errors import InputError, listing, suggestion
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_classes, as_numbers, find_column, label_key, plain_label
from priortab.io.events import CODES, WORDS
from priortab.io.responses import call_codes, call_names
from priortab.io.roles import has_role, lower_is_better


def labelled_rows(
    dataset: Dataset, config: CohortConfig, origin: str, account: ProcessingLog
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """Build a Cohort's table, without `position`, and return it with the class names."""
    known = annotated_rows(dataset, config, origin, account)
    targets = [find_column(known, name, origin) for name in config.target_columns]
    names = call_names(dataset.account, str(targets[0].name)) if config.task_type.has_classes else {}
    config = _with_coded_classes(config) if names else config
    table = known[["sample", *(["treatment"] if dataset.responses is not None else [])]].copy()
    table[["target", "event"][: len(targets)]] = _read_target(known, config, origin)
    labelled = table.notna().all(axis=1).to_numpy()
    _note_unlabelled(table[~labelled], targets[0][~labelled], len(table), config, account)
    table, known = table[labelled].copy(), known[labelled]
    if table["target"].nunique() < 2:
        raise InputError(
            f'{origin}, column "{targets[0].name}" has fewer than two values; name another target'
        )
    if config.task_type.is_censored:
        check_censoring(table["event"], targets[1], config, origin)
    elif config.task_type.is_continuous and config.transform is None:
        check_range(table["target"].rename(targets[0].name), origin)
    elif config.task_type.has_classes and "treatment" in table:
        _check_good_class(table["target"], names, config, origin)

    table["group"] = table["sample"]
    if config.group:  # a sample with no group is a group of its own
        table["group"] = as_classes(find_column(known, config.group, origin)).fillna(
            "sample " + table["sample"]
        )
    if config.batch:
        table["batch"] = as_classes(find_column(known, config.batch, origin)).fillna("unknown")
    outcome = [target.name for target in targets]
    if config.follow_up:
        outcome.append(find_column(known, config.follow_up, origin).name)
    for name in config.covariates:
        column = find_column(known, name, origin)
        if column.name in outcome:
            raise InputError(f'covariates: "{name}" is the target, which would predict itself; remove it')
        table[COVARIATE + name] = values = read_covariate(column, origin, config.ordered.get(name, ()))
        if values.isna().mean() > 0.5:
            few = f'the covariate "{name}" has a value in only {values.count():,} of {len(values):,} rows'
            account.note("warning", "kept", 1, few)
    table = table.reset_index(drop=True)
    if not config.task_type.has_classes:
        return table, ()
    table, classes = number_classes(table, config, origin, account)
    return table, tuple(names.get(code, code) for code in classes)


def annotated_rows(
    dataset: Dataset, config: CohortConfig, origin: str, account: ProcessingLog
) -> pd.DataFrame:
    """Join all that is known of each sample, or of each sample under each treatment. The index holds the samples."""
    known = dataset.samples.rename(columns={"sample": "sample (samples)"}).reset_index()
    if dataset.responses is not None:
        responses = merge_replicates(dataset.responses, config, origin, account)
        known = responses.merge(known, on="sample", suffixes=("", " (samples)"))
    return kept_rows(known.set_index("sample", drop=False), config.keep, origin, account)


def kept_rows(
    table: pd.DataFrame, keep: Mapping[str, str | list[str]], origin: str, account: ProcessingLog
) -> pd.DataFrame:
    """Select the rows that have one of the wanted values in each of these columns. The index holds their samples."""
    kept = np.ones(len(table), bool)
    for name, wanted in keep.items():
        column = find_column(table, name, origin)
        present = {label_key(value): plain_label(value) for value in column.dropna().unique()}
        for value in as_list(wanted):
            if label_key(value) not in present:
                hint = suggestion(value, present.values())
                raise InputError(f'keep: {origin}, column "{column.name}" has no value "{value}"; {hint}')
        fits = column.map(label_key, na_action="ignore").isin([*map(label_key, as_list(wanted))]).to_numpy()
        reason = f'"{column.name}" is not {" or ".join(as_list(wanted))} (`keep`)'
        account.note("rows", "dropped", table.index[kept & ~fits], reason)
        kept &= fits
    if not kept.any():
        raise InputError(f"keep: no row of {origin} has all these values; list more values or fewer columns")
    return table[kept]


def seen_labels(dataset: Dataset, about: Mapping[str, Any]) -> list[str]:
    """List the class labels or statuses that training met, by which a saved model knows those of a new cohort."""
    config = CohortConfig.model_validate(
        {key: about[key] for key in CohortConfig.model_fields if key in about}
    )
    if config.task_type.is_continuous:
        return []
    column = find_column(annotated_rows(dataset, config, "", ProcessingLog()), config.target_columns[-1], "")
    return sorted(set(map(plain_label, column.dropna())))


def _read_target(table: pd.DataFrame, config: CohortConfig, origin: str) -> pd.DataFrame:
    """Read class names, values, or time and event. What is missing stays missing."""
    if config.task_type.is_censored:
        return read_survival(table, config, origin)
    column = find_column(table, config.target_columns[0], origin)
    if config.task_type.has_classes:
        return read_classes(column, config, origin).to_frame()
    return transformed(as_numbers(column, origin), config.transform, origin).to_frame()


def _note_unlabelled(
    rows: pd.DataFrame, written: pd.Series, total: int, config: CohortConfig, account: ProcessingLog
) -> None:
    what, columns = "responses" if "treatment" in rows else "samples", " or ".join(config.target_columns)
    reason = f"no {columns}"
    if len(words := written[rows["target"].isna().to_numpy()].dropna().unique()):
        reason += f""", which is empty or {listing(f'"{word}"' for word in words)}"""
    account.note(what, "dropped", rows["sample"].tolist(), reason)
    if 2 * len(rows) > total:
        account.note("warning", "kept", 1, f"{len(rows):,} of {total:,} {what} have no {columns}")


def _with_coded_classes(config: CohortConfig) -> CohortConfig:
    """Translate the classes that a screen's config names into 1 and 0, as its responses were."""
    coded = {}
    for key in ("positive", "classes"):
        if labels := as_list(getattr(config, key)):
            codes = call_codes(pd.Series(labels)).map("{:g}".format, na_action="ignore")
            coded[key] = codes.astype(object).fillna(pd.Series(labels)).tolist()
    return config.model_copy(update=coded)


def _check_good_class(labels: pd.Series, names: dict[str, str], config: CohortConfig, origin: str) -> None:
    """Ask for `positive` if 1 seems to be a screen's bad outcome, as treatments are ranked by its chance."""
    heading, bad, good = config.target_columns[0], names.get("1", "1"), names.get("0", "0")
    if label_key(bad) in CODES:  # "yes" or 1 means what the heading says
        is_bad = lower_is_better(heading) or (has_role(heading, "event") and heading.lower() != "status")
    else:
        is_bad = label_key(bad) in WORDS
    if is_bad and config.positive is None and set(labels) == {"0", "1"}:
        raise InputError(
            f'{origin}, column "{heading}": treatments are ranked by their chance of the positive class, and "{bad}" '
            f"seems to be the bad outcome here; set `positive: {good}` if so, or else `positive: {bad}`"
        )
