"""A drug screen, long or wide, as one row for each response."""

import re
from collections.abc import Sequence

import pandas as pd

from priortab.config.datasets import ResponsesConfig
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.columns import (
    MAX_CODED_LEVELS,
    as_classes,
    as_numbers,
    find_column,
    is_numeric,
    spelt_as,
    without_missing,
    without_null,
)
from priortab.io.events import CODES, WORDS
from priortab.io.matching import check_overlap, id_column, match_ids, matched
from priortab.io.notation import is_number
from priortab.io.roles import Role, has_role, is_summary
from priortab.io.tables import without_repeated_columns

BOOKKEEPING: tuple[Role, ...] = ("row_number", "identifier", "replicate", "technical")
CALLS = CODES | WORDS | dict.fromkeys(["sensitive", "responder"], 1.0)
CALLS |= dict.fromkeys(["resistant", "non-responder", "nonresponder"], 0.0)
CALL_KEY = 'the calls under "{}", as numbers'
WIDE_OUTCOME = "response"
KEYS = ["sample", "treatment"]


def drugs_of(treatment: str) -> list[str]:
    """Split "a + b" or "a+b" into its drugs. The plus of "(+)-JQ1" or "NAD+" joins nothing."""
    return [agent.strip() for agent in re.split(r"\s+\+\s+|(?<=[\w)])\s*\+\s*(?=\w)", treatment)]


def call_codes(calls: pd.Series) -> pd.Series:
    """Return 1 for calls such as "sensitive" or "yes", 0 for their opposites, and NaN for anything else."""
    return spelt_as(calls, list(CALLS)).map(CALLS).astype(float)


def call_names(account: ProcessingLog, outcome: str) -> dict[str, str]:
    """Return the commonest word that the file had for "0" and for "1", or nothing if it had numbers."""
    keys = [names for *_, reason, names in account.entries if reason == CALL_KEY.format(outcome)]
    pairs = [pair.split(" = ") for key in keys for pair in key.split(", ")]
    return {code: name for name, code in reversed(pairs)}


def read_responses(
    table: pd.DataFrame,
    file: ResponsesConfig,
    samples: Sequence[str],
    origin: str,
    matrix: str,
    account: ProcessingLog,
) -> pd.DataFrame:
    """Return `sample` (as the matrix spells it), `treatment` and the outcomes; a wide table's is `response`."""
    in_header = len(match_ids(table.columns, samples))
    in_cells = max(len(match_ids(column.dropna(), samples)) for _, column in table.items())
    if in_header > in_cells and file.layout != "long" and not file.id_column:
        names = without_repeated_columns(
            table.loc[:, ~table.columns.isin(match_ids(table.columns, samples))], origin
        )
        treatment = _treatment_column(names, file, origin) or next(iter(names), None)
        if treatment is None:
            raise InputError(f"{origin} has a column for each sample, but none of treatments; add one")
        long = _melted(table, treatment, origin, account).rename(
            columns={"key": "treatment", "column": "sample"}
        )
    else:
        single = table.loc[:, ~table.columns.duplicated()]
        sample = id_column(single, samples, file.id_column, origin, matrix)
        treatment = (
            None if file.layout == "wide" else _treatment_column(single.drop(columns=sample), file, origin)
        )
        if treatment is not None:
            long = _long(without_repeated_columns(table, origin), sample, treatment, origin, account)
        elif file.layout == "long" or (file.layout is None and _may_be_long(single, sample)):
            raise InputError(
                f"{origin}: cannot tell which column names the treatment; set `treatment_column` to one of "
                f"{listing(single.columns.drop(sample), 20)}, or `layout: wide` if each column is a treatment"
            )
        else:
            long = _melted(table, sample, origin, account).rename(
                columns={"key": "sample", "column": "treatment"}
            )
            if file.layout is None:
                _refuse_annotations(long, origin)
    check_overlap(long["sample"], samples, origin, matrix, account, file.allow_unmatched)
    summaries = [name for name in long["treatment"].dropna().unique() if is_summary(name)]
    account.note("treatments", "dropped", summaries, f"a summary in {origin}")
    long = long[~long["treatment"].isin(summaries)]
    ids = matched(long["sample"], samples, origin, account)
    account.note(
        "samples",
        "dropped",
        long.loc[ids.isna(), "sample"].dropna().unique(),
        f"in {origin}, not in {matrix}",
    )
    return usable_responses(long.assign(sample=ids)[ids.notna()], origin, account)


def usable_responses(long: pd.DataFrame, origin: str, account: ProcessingLog) -> pd.DataFrame:
    """Select the rows that have a treatment and an outcome, in order of sample and treatment."""
    long = long.assign(treatment=as_classes(long["treatment"]))
    outcomes = long.columns.drop(KEYS)
    usable = long["treatment"].notna() & long[outcomes].notna().any(axis=1)
    if not usable.any():
        raise InputError(f"{origin} has no response for any sample of the matrix; check its outcome columns")
    account.note("responses", "dropped", int((~usable).sum()), f"no treatment or no outcome in {origin}")
    return long[usable].sort_values(KEYS, ignore_index=True)


def _treatment_column(table: pd.DataFrame, file: ResponsesConfig, origin: str) -> str | None:
    if file.treatment_column:
        return find_column(table, file.treatment_column, origin).name
    # In a wide table, "Drug" could only head numbers; an ID serves where there is no name.
    named = [name for name in table if has_role(name, "treatment")]
    words = [name for name in named if not is_numeric(table[name])]
    named = [name for name in words if not name.casefold().endswith("id")] or words or named
    if len(named) > 1:
        raise InputError(
            f"{origin} has several columns of treatments; set `treatment_column` to one of {listing(named)}"
        )
    return named[0] if named else None


def _may_be_long(table: pd.DataFrame, sample: str) -> bool:
    """Test whether a column of words tells the rows of one sample apart, as treatments would."""
    words = [name for name in table.columns.drop(sample) if not is_numeric(table[name])]
    return any(
        table[name].groupby(table[sample]).nunique().max() > 1
        for name in words
        if not has_role(name, *BOOKKEEPING)
    )


def _refuse_annotations(long: pd.DataFrame, origin: str) -> None:
    """Refuse a column of whole numbers among fractions, which is likely an age, a passage or an ID."""
    measured = long.dropna(subset=WIDE_OUTCOME)
    values, columns = measured[WIDE_OUTCOME], measured["treatment"]
    whole = (values % 1 == 0).groupby(columns).mean()
    counted = whole.index[(whole == 1) & (values.groupby(columns).nunique() > MAX_CODED_LEVELS)]
    if 0 < len(counted) <= (whole < 0.5).sum():
        raise InputError(
            f"{origin} has only whole numbers under {listing(counted)}, unlike its other responses; move columns "
            "that describe the samples to a sample sheet, or set `layout: wide` if each column is a treatment"
        )


def _long(
    table: pd.DataFrame, sample: str, treatment: str, origin: str, account: ProcessingLog
) -> pd.DataFrame:
    # A spreadsheet's merged cells name a sample or drug in their first row only.
    if len(blank := table.index[table[[sample, treatment]].isna().any(axis=1)]) > len(table) / 3:
        raise InputError(
            f'{origin}, line {blank[0]} and {len(blank) - 1:,} more: "{sample}" or "{treatment}" is empty; '
            "fill them in on every row"
        )
    long = pd.DataFrame({"sample": table[sample], "treatment": table[treatment]})
    others = table.drop(columns=[sample, treatment])
    doses = [name for name in others if has_role(name, "dose")]
    for name in doses:
        if table[name].groupby([table[sample], table[treatment]]).nunique().max() > 1:
            raise InputError(
                f'{origin}: "{name}" varies for one sample and treatment, and responses to different doses are '
                "not replicates; give one summary of each curve, such as its AUC, or put the dose in the "
                "treatment's name"
            )
    outcomes = _outcomes(others.drop(columns=doses), origin, account)
    return pd.concat(
        [long, *(_coded(cells, account) for cells in outcomes if cells.name not in KEYS)], axis=1
    )


def _melted(table: pd.DataFrame, key: str, origin: str, account: ProcessingLog) -> pd.DataFrame:
    """Reshape a wide table to `key`, `column` and the outcome. Columns of one name are replicates."""
    keys = table.loc[:, table.columns == key].iloc[:, 0]
    outcomes = _outcomes(table.loc[:, table.columns != key], origin, account)
    blocks = [pd.DataFrame({"key": keys, "column": cells.name, WIDE_OUTCOME: cells}) for cells in outcomes]
    long = pd.concat(blocks, ignore_index=True)
    return long.assign(**{WIDE_OUTCOME: _coded(long[WIDE_OUTCOME], account)})


def _coded(outcome: pd.Series, account: ProcessingLog) -> pd.Series:
    """Replace calls such as "sensitive" with 1 or 0, and log the key for `call_names`."""
    if pd.api.types.is_numeric_dtype(outcome):
        return outcome
    words = outcome[outcome.map(lambda cell: isinstance(cell, str))]
    names = words.value_counts().sort_index().sort_values(ascending=False, kind="stable").index.to_series()
    key = [f"{name} = {code:g}" for name, code in call_codes(names).items()]
    account.note("responses", "mapped", key, CALL_KEY.format(outcome.name))
    return pd.to_numeric(outcome, errors="coerce").fillna(call_codes(words)).astype(float)


def _outcomes(table: pd.DataFrame, origin: str, account: ProcessingLog) -> list[pd.Series]:
    outcomes, unused = [], []
    for name, written in table.items():
        column = without_missing(without_null(written))
        words = column.dropna().astype(str)
        if has_role(name, "patient", *BOOKKEEPING) or words.empty:
            unused.append(name)
        elif is_numeric(column) or words.str.lstrip("<>=~ ").map(is_number).mean() >= 0.5:
            outcomes.append(as_numbers(column, origin))
        elif call_codes(column).count() == len(words):
            outcomes.append(as_classes(column))
        else:
            unused.append(name)
    if not outcomes:
        raise InputError(
            f"{origin} has no column of responses; they must be numbers, yes and no, or sensitive and resistant"
        )
    account.note("columns", "dropped", unused, f"not outcomes in {origin}")
    return outcomes
