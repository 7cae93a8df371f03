"""A covariate's column, as numbers or as levels."""

from collections.abc import Sequence

import pandas as pd

from priortab.data.classes import MAX_LEVELS
from priortab.errors import InputError, listing
from priortab.io.columns import (
    as_classes,
    as_numbers,
    is_numeric,
    refusal,
    refuse_missing_codes,
    spelt_as,
    without_missing,
    without_null,
)


def read_covariate(column: pd.Series, origin: str, ordered: Sequence[str] = ()) -> pd.Series:
    """Return numbers, or names of levels. Levels that are `ordered` become their positions."""
    if ordered:
        return read_ordered(column, ordered, origin, "add it under `ordered`")
    if is_numeric(column):
        numbers = as_numbers(column, origin, ", or list the column's levels in order under `ordered`")
        refuse_missing_codes(numbers, origin)
        return numbers
    levels = as_classes(column)
    if levels.nunique() > min(MAX_LEVELS, max(levels.count() // 2, 2)):
        raise InputError(
            f'{origin}, column "{column.name}" has {levels.nunique():,} different texts, too many for a '
            "covariate; group them, or remove it from covariates"
        )
    return levels


def read_ordered(column: pd.Series, levels: Sequence[str], origin: str, remedy: str) -> pd.Series:
    positions = {level: position for position, level in enumerate(levels)}
    return read_levels(column, levels, origin, remedy).map(positions).astype(float)


def read_levels(column: pd.Series, levels: Sequence[str], origin: str, remedy: str) -> pd.Series:
    """Return each value as one of `levels`. Any other must mean that the value is missing."""
    spelt = spelt_as(column, levels)
    if len(unknown := unknown_labels(column, levels)):
        cause = f"is none of the levels {listing(levels, 20)}; {remedy}, or leave the cell empty"
        raise refusal(unknown, origin, cause)
    return spelt


def unknown_labels(column: pd.Series, known: Sequence[str]) -> pd.Series:
    """Return the values that are not `known`, and would not have meant "missing" beside those that are."""
    others = column[without_null(column).notna() & spelt_as(column, known).isna()]
    missing = [
        value for value in others.unique() if pd.isna(without_missing(pd.Series([value, *known])).iloc[0])
    ]
    return others[~others.isin(missing)]
