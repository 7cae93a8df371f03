"""DataFrames, as the tables and matrices that text files give."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile, TableConfig
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.columns import as_numbers, is_numeric
from priortab.io.formats.parquet import is_positional
from priortab.io.limits import DENSE_VALUES, TABLE_CELLS, check_count
from priortab.io.missing import is_missing_number
from priortab.io.notation import as_text, as_texts, is_number
from priortab.io.roles import has_role
from priortab.io.tables import note_missing, tidy
from priortab.io.values import MAX_HEADER_ROWS, MIN_WORDS, Numbers, distinct, is_id_heading

# DataFrames, Series and AnnData, by the `path` that stands for each in a config.
InMemory = Mapping[str, Any]
# The heading that an index without a name gets.
INDEX = "the index"
# A first column of distinct numbers names the rows if this many of them are IDs in the other tables.
MIN_KNOWN_SHARE = 0.9
SAMPLED_COLUMNS = 200


def frame_table(
    frame: Any, file: TableConfig, origin: str, account: ProcessingLog | None = None
) -> pd.DataFrame:
    """Convert a DataFrame or Series to a table like `read_table`'s, with its index as the first column."""
    if isinstance(frame, pd.Series):
        frame = frame.to_frame("value" if frame.name is None else frame.name)
    if not isinstance(frame, pd.DataFrame):
        raise InputError(f"{origin} is a {type(frame).__name__}; give a DataFrame, a Series or a path")
    check_count(frame.size, TABLE_CELLS, "cells", origin)
    if not len(frame):
        raise InputError(f"{origin} has no rows; check that it is the right table")
    table = _with_index(frame).rename_axis("row").rename(columns=lambda name: " ".join(name.split()))
    return tidy_typed(table, file, origin, account)


def tidy_typed(
    table: pd.DataFrame, file: TableConfig, origin: str, account: ProcessingLog | None = None
) -> pd.DataFrame:
    """Apply `tidy` to typed cells. Where a column marks what is missing with NaN, its text "NA" is a value."""
    written = as_texts(table)
    tidied = written.where(table.notna().to_numpy())
    words = [i for i, kind in enumerate(table.dtypes) if not pd.api.types.is_numeric_dtype(kind)]
    spelt = tidy(written.iloc[:, words], origin, file)
    for i, (_, column) in zip(words, spelt.items(), strict=True):
        if table.iloc[:, i].isna().any() and not is_numeric(column):
            column = column.mask((written.iloc[:, i] == "NA").to_numpy(), "NA")
        tidied.isetitem(i, column.to_numpy())
    note_missing(written, tidied, origin, account)
    return tidied


def frame_numbers(frame: Any, file: MatrixFile, origin: str, known: Collection[str] = ()) -> Numbers:
    """Copy a DataFrame's numbers. Its labels are its index and its columns of words or of `known` IDs."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"{origin} is a {type(frame).__name__}; give a DataFrame with samples in rows and named features "
            "in columns, an AnnData or a path"
        )
    check_count(frame.size, DENSE_VALUES, "values", origin)
    names, kinds = list(map(as_text, frame.columns)), frame.dtypes.tolist()
    text = {*file.exclude, *filter(None, [file.id_column])}
    is_label = (
        name in text or is_id_heading(name, len(names)) or has_role(name, "position") for name in names
    )
    numeric = ~np.fromiter(is_label, bool)
    if is_positional(frame.index) and names and frame.iloc[:, 0].is_unique:
        numeric[0] &= frame.iloc[:, 0].map(as_text).isin(known).mean() < MIN_KNOWN_SHARE
    written = {}
    for i in np.flatnonzero(numeric):
        if not pd.api.types.is_numeric_dtype(kinds[i]):
            column = tidy(as_texts(frame.iloc[:, [i]]), origin, file).iloc[:, 0]
            numeric[i] = is_numeric(column) and not isinstance(kinds[i], pd.CategoricalDtype)
            if numeric[i]:
                written[i] = as_numbers(column, origin).to_numpy()
    if not numeric.any() or not len(frame):
        raise InputError(f"{origin} holds no columns of numbers; check that it is the matrix, and complete")
    numbers = frame if numeric.all() and not written else frame.copy(deep=False)
    for i, column in written.items():
        numbers.isetitem(i, column)
    numbers = numbers if numeric.all() else numbers.iloc[:, numeric]
    values = numbers.to_numpy(np.float32, copy=True, na_value=np.nan)

    labels = as_texts(_with_index(frame.iloc[:, ~numeric]))
    labels.columns = distinct(list(labels))
    if is_positional(frame.index) and (2 * labels.iloc[:, 1:].nunique() > len(labels)).any():
        labels = labels.drop(columns=INDEX, errors="ignore")
    return Numbers(values, _headers(frame.columns[numeric]), labels)


def has_row_of_words(frame: pd.DataFrame) -> bool:
    """Test whether a first or last row, such as one of classes, has words in most columns, and others have numbers."""
    is_text = np.array([not pd.api.types.is_numeric_dtype(kind) for kind in frame.dtypes], bool)
    least = max(MIN_WORDS, frame.shape[1] / 2)
    if is_text.sum() < least:
        return False
    ends = frame.iloc[:, is_text].iloc[:, :SAMPLED_COLUMNS]
    cells = as_texts(pd.concat([ends.head(MAX_HEADER_ROWS), ends.tail(MAX_HEADER_ROWS)]))
    numbers, blanks = (cells.map(test).to_numpy(bool) for test in (is_number, is_missing_number))
    is_words = ~numbers.any(axis=1) & ((~blanks).mean(axis=1) >= 0.5)
    return bool(is_words.any() and (numbers.mean(axis=1) >= 0.5).any())


def _headers(columns: pd.Index) -> pd.DataFrame:
    """Return a column of text for each level of a DataFrame's header."""
    names = [f"level {i}" if name is None else as_text(name) for i, name in enumerate(columns.names)]
    levels = {name: columns.get_level_values(i) for i, name in enumerate(distinct(names))}
    return as_texts(pd.DataFrame(levels))


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """Move the index into the columns, unless a column already repeats it."""
    frame = frame.set_axis(list(map(as_text, frame.columns)), axis=1)
    names = [INDEX if name is None else as_text(name) for name in frame.index.names]
    if names[0] in frame and np.array_equal(frame[names[0]], frame.index):
        return frame.reset_index(drop=True)
    names = [INDEX if name in frame else name for name in names]
    return frame.reset_index(names=distinct(names), allow_duplicates=True)
