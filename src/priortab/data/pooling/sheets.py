"""Putting one cohort's sample sheet in the terms of its experiment."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import pandas as pd

from priortab.config.cohorts import Translation
from priortab.config.outcomes import as_list
from priortab.data.dataset import Dataset
from priortab.errors import InputError, listing, suggestion
from priortab.io.columns import as_classes, find_column, optional_column, spelt_as


@contextmanager
def naming_cohort(name: str) -> Iterator[None]:
    """Add the cohort's name to any error about its input."""
    try:
        yield
    except InputError as error:
        raise InputError(
            f'cohort "{name}": {error}\nA cohort may have its own `target`, `labels`, `covariates` and other keys, '
            f"under `cohorts.{name}`."
        ) from None


def translate(
    dataset: Dataset, shared: Mapping[str, Any], overrides: Mapping[str, Any], how: Translation, origin: str
) -> tuple[Dataset, dict[str, Any]]:
    """Rename a cohort's labels, covariates and levels. Also return the experiment's keys as they hold for it."""
    sheet, keys = dataset.samples.copy(), {**shared, **overrides}
    covariates = list(dict.fromkeys([*keys.get("covariates", []), *keys.get("ordered", {})]))
    for key in ("covariates", "levels"):
        for name in getattr(how, key).keys() - set(covariates):
            raise InputError(f'{key}: "{name}" is none of the experiment\'s covariates; add it to those')
    for name, heading in how.covariates.items():
        if heading is not None:
            sheet[name] = find_column(dataset.samples, heading, origin)
    for name, levels in how.levels.items():
        column = find_column(sheet, name, origin)
        sheet[column.name] = _renamed(column, levels, f"levels.{name}")
    if lacking := [name for name, heading in how.covariates.items() if heading is None]:
        keys["covariates"] = [name for name in covariates if name not in lacking]
        keys["ordered"] = {
            name: order for name, order in keys.get("ordered", {}).items() if name not in lacking
        }

    target = keys.get("target")
    if isinstance(target, str) and (column := optional_column(sheet, target)) is not None:
        sheet[column.name] = column = _renamed(column, how.labels, "labels")
        for key in ("classes", "positive"):
            if keys.get(key) and key not in overrides:
                keys[key] = _present(_as_labels(keys[key]), column, key, origin)
    return replace(dataset, samples=sheet), keys


def _renamed(column: pd.Series, names: Mapping[str, str], key: str) -> pd.Series:
    """Replace the values that spell one of `names`, and leave the others."""
    if not names:
        return column
    spelt = spelt_as(column, list(names))
    for name in names.keys() - set(spelt.dropna()):
        hint = suggestion(name, map(str, column.dropna().unique()))
        raise InputError(f'{key}: the column "{column.name}" has no value "{name}"; {hint}')
    return column.astype(object).mask(spelt.notna(), spelt.map(names))


def _as_labels(written: Any) -> list[str]:
    return [str(label) for label in (written if isinstance(written, list) else [written])]


def _present(labels: list[str], column: pd.Series, key: str, origin: str) -> list[str]:
    """Keep those of the experiment's labels that this cohort has, as it may lack a rare one."""
    present = [label for label in labels if spelt_as(column, as_list(label)).notna().any()]
    if not present:
        written = listing(sorted(as_classes(column).dropna().unique()), 10)
        raise InputError(
            f'{origin}, column "{column.name}" has {written}, and none of `{key}` ({listing(labels, 10)}); say which '
            f"is which as `labels: {{OWN: {labels[0]}}}`, or give the cohort its own `positive`"
        )
    return present
