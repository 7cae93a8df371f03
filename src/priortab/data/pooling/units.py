"""The same units and levels in all cohorts, for times, measured outcomes and covariates."""

from collections.abc import Iterator, Mapping
from itertools import combinations

import pandas as pd

from priortab.data.pooling.classes import describe_labels, same_spelling
from priortab.errors import InputError
from priortab.findings import Finding
from priortab.io.roles import heading_words

DAYS = {"days": 1.0, "weeks": 7.0, "months": 365.25 / 12, "years": 365.25}
MAX_RATIO = 5  # units differ by more: 7 days to a week, 12 months to a year, 100 to a percentage


def unit_in_heading(heading: str) -> str | None:
    """Return the unit of time that a heading names, if it names one.

    >>> unit_in_heading("OS_MONTHS"), unit_in_heading("days_to_death"), unit_in_heading("time")
    ('months', 'days', None)
    """
    units = {f"{word.removesuffix('s')}s" for word in heading_words(heading)} & DAYS.keys()
    return units.pop() if len(units) == 1 else None


def time_factors(
    times: Mapping[str, pd.Series], units: Mapping[str, str | None], unit: str | None
) -> dict[str, float]:
    """Return what each cohort's times are multiplied by to be in `unit`. Those of no known unit must look like it."""
    factors = {name: DAYS[old] / DAYS[unit] if old and unit else 1.0 for name, old in units.items()}
    longest = {name: float(column.max()) * factors[name] for name, column in times.items()}
    for first, second in combinations(times, 2):
        if not (units[first] and units[second]) and _is_far(longest[first], longest[second]):
            raise InputError(
                f'times seem to be in different units: they reach {times[first].max():g} in the cohort "{first}" '
                f'and {times[second].max():g} in "{second}"; give each its `time_unit` (days, weeks, months or '
                f"years) under `cohorts.{first}` and `cohorts.{second}`, even if it is the same"
            )
    return factors


def other_units(kind: str, what: str, columns: Mapping[str, pd.Series]) -> Iterator[Finding]:
    """Report numbers whose size differs between two cohorts as it would between units."""
    numbers = {name: column.dropna() for name, column in columns.items() if column.nunique() > 1}
    codes = {name: set(column) for name, column in numbers.items() if column.nunique() == 2}
    for first, second in combinations(numbers, 2):
        if first in codes and second in codes:
            is_unlike = codes[first] != codes[second]
        else:
            is_unlike = _is_far(*(float((numbers[name] ** 2).mean() ** 0.5) for name in (first, second)))
        if is_unlike:
            ranges = (
                f'{numbers[name].min():g} to {numbers[name].max():g} in "{name}"' for name in (first, second)
            )
            measured = f"{what} seems to be in different units: it runs from {', and from '.join(ranges)}"
            yield Finding(kind, measured, "convert it in one cohort's sheet", [first, second])
            return


def common_covariate(
    name: str, columns: Mapping[str, pd.Series]
) -> tuple[dict[str, pd.Series], list[Finding]]:
    """Spell a covariate's levels alike in the cohorts that have it, and report units or levels that do not match."""
    columns = {cohort: column for cohort, column in columns.items() if column.notna().any()}
    numeric = [cohort for cohort, column in columns.items() if pd.api.types.is_numeric_dtype(column)]
    if len(numeric) == len(columns):
        return columns, list(other_units("covariate_units", f'the covariate "{name}"', columns))
    if numeric:
        other = next(cohort for cohort in columns if cohort not in numeric)
        raise InputError(
            f'the covariate "{name}" has numbers in the cohort "{numeric[0]}" and words in "{other}"; say which is '
            f"which, as `levels: {{{name}: {{OWN: OTHER}}}}` under `cohorts.{other}`"
        )
    columns = same_spelling(columns)
    levels = {cohort: set(column.dropna()) for cohort, column in columns.items() if column.nunique() > 1}
    for first, second in combinations(levels, 2):
        if levels[first].isdisjoint(levels[second]):
            listed = describe_labels({cohort: levels[cohort] for cohort in (first, second)})
            remedy = f"say which is which, as `levels: {{{name}: {{OWN: OTHER}}}}` under `cohorts.{second}`"
            return columns, [
                Finding("covariate_units", f'the levels of "{name}" do not match: {listed}', remedy)
            ]
    return columns, []


def _is_far(first: float, second: float) -> bool:
    return max(first, second) > MAX_RATIO * min(first, second)
