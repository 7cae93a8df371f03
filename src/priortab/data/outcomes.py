"""An experiment's labelled rows, from a dataset's annotations."""

import numpy as np
import pandas as pd

from priortab.config.outcomes import CohortConfig
from priortab.data.cohort import COVARIATE
from priortab.data.dataset import Dataset
from priortab.data.replicates import merge_replicates
from priortab.errors import InputError, listing, suggestion
from priortab.io.account import Account
from priortab.io.columns import as_classes, as_events, as_numbers, find_column, is_numeric

MOST_LEVELS = 100


def labelled_rows(
    dataset: Dataset, config: CohortConfig, origin: str, account: Account
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A Cohort's table, without `position`, and its class names."""
    known = dataset.samples.rename(columns={"sample": "sample (samples)"}).reset_index()
    if dataset.responses is not None:
        responses = merge_replicates(dataset.responses, config, account)
        known = responses.merge(known, on="sample", suffixes=("", " (samples)"))
    known = known.set_index("sample", drop=False)
    table = known[["sample", *(["treatment"] if dataset.responses is not None else [])]].copy()
    table[["target", "event"][: len(config.target_columns)]] = read_target(known, config, origin)
    unlabelled = table.isna().any(axis=1).to_numpy()
    what = "samples" if dataset.responses is None else "responses"
    account.note(
        what, "dropped", table["sample"][unlabelled].tolist(), f"no {' or '.join(config.target_columns)}"
    )
    table, known = table[~unlabelled].copy(), known[~unlabelled]
    if table["target"].nunique() < 2:
        raise InputError(
            f'{origin}, column "{config.target_columns[0]}" has fewer than two values; name another target'
        )
    table["group"] = table["sample"]
    if config.group:  # a sample with no group is a group of its own
        table["group"] = as_classes(find_column(known, config.group, origin)).fillna(
            "sample " + table["sample"]
        )
    if config.batch:
        table["batch"] = as_classes(find_column(known, config.batch, origin)).fillna("unknown")
    targets = [find_column(known, name, origin).name for name in config.target_columns]
    for name in config.covariates:
        column = find_column(known, name, origin)
        if column.name in targets:
            raise InputError(f'covariates: "{name}" is the target, which would predict itself; remove it')
        table[COVARIATE + name] = read_covariate(column, origin)
    table = table.reset_index(drop=True)
    return _numbered(table, config, origin, account) if config.task == "classification" else (table, ())


def read_target(table: pd.DataFrame, config: CohortConfig, origin: str) -> pd.DataFrame:
    """Class names, values, or time and event; missing stays missing."""
    first, *rest = (find_column(table, name, origin) for name in config.target_columns)
    if config.task == "classification":
        return as_classes(first).to_frame()
    values = as_numbers(first, origin)
    if config.task == "regression":
        return values.to_frame()
    if (values < 0).any():
        raise InputError(
            f'{origin}, column "{first.name}": time is negative for {listing(values.index[values < 0])}; '
            "correct it, or leave the cell empty"
        )
    return pd.concat([values, as_events(rest[0], origin)], axis=1)


def read_covariate(column: pd.Series, origin: str) -> pd.Series:
    if is_numeric(column):
        return as_numbers(column, origin)
    levels = as_classes(column)
    if levels.nunique() > min(MOST_LEVELS, max(levels.count() // 2, 2)):
        raise InputError(
            f'{origin}, column "{column.name}" has {levels.nunique():,} different texts, too many for a '
            "covariate; group them, or remove it from covariates"
        )
    return levels


def _numbered(
    table: pd.DataFrame, config: CohortConfig, origin: str, account: Account
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    sizes = table["target"].value_counts()
    for name in sorted(sizes.index[sizes < config.min_class_size]):
        rare = table["target"] == name
        account.note(
            "samples", "dropped", table["sample"][rare].tolist(), f'class "{name}" is under min_class_size'
        )
        table = table[~rare]
    classes = sorted(table["target"].unique())
    if len(classes) < 2:
        raise InputError(f"fewer than two classes have {config.min_class_size} samples; lower min_class_size")
    if len(classes) > MOST_LEVELS:
        raise InputError(
            f'{origin}, column "{config.target}" has {len(classes):,} classes, and the limit is {MOST_LEVELS}; '
            "set task: regression if they are measurements, or else raise min_class_size"
        )
    table = table.reset_index(drop=True)
    if config.positive is None:
        return table.assign(target=np.searchsorted(classes, table["target"])), tuple(classes)
    written = [config.positive] if isinstance(config.positive, str) else config.positive
    positives = [_spelled_as(label, classes) for label in written]
    others, name = [each for each in classes if each not in positives], " or ".join(positives)
    if not others or not positives:
        raise InputError("positive must name some of the classes, and not all of them")
    table = table.assign(target=table["target"].isin(positives).astype(int))
    return table, (others[0] if len(others) == 1 else f"not {name}", name)


def spellings(label: str) -> tuple[str, ...]:
    """What a label of the config can stand for, in lower case. YAML reads yes and on as true."""
    return {"true": ("true", "yes", "on"), "false": ("false", "no", "off")}.get(label, (label.casefold(),))


def _spelled_as(label: str, classes: list[str]) -> str:
    for name in classes:
        if name.casefold() in spellings(label):
            return name
    raise InputError(f'positive: no sample has the class "{label}"; {suggestion(label, classes)}')
