"""DataFrames and AnnData, in memory or stored, as the tables and matrices that text files give."""

from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import MatrixFile, TableConfig
from priortab.errors import InputError, suggestion
from priortab.io.account import Account
from priortab.io.cells import as_text
from priortab.io.columns import as_numbers, find_column, is_numeric
from priortab.io.limits import DENSE_VALUES, SPARSE_VALUES, TABLE_CELLS, check_count
from priortab.io.matrix import Matrix
from priortab.io.numbers import NAMING, POSITION, Numbers, distinct
from priortab.io.tables import as_texts, tidy

# DataFrames, Series and AnnData, by the `path` that stands for each in a config.
InMemory = Mapping[str, Any]
# The heading that an index without a name gets.
INDEX = "the index"


def frame_table(frame: Any, file: TableConfig, origin: str, account: Account | None = None) -> pd.DataFrame:
    """A DataFrame or Series as `read_table` would read it, with its index as the first column."""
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
    table: pd.DataFrame, file: TableConfig, origin: str, account: Account | None = None
) -> pd.DataFrame:
    """As `tidy`, for typed cells. Where a column marks what is missing with NaN, its text "NA" is a value."""
    texts, columns = as_texts(table), []
    for i, has_gaps in enumerate(table.isna().any()):
        column, kept = texts.iloc[:, [i]], list(file.not_missing)
        if has_gaps and not is_numeric(column.iloc[:, 0].mask(column.iloc[:, 0].isin(["", "NA"]))):
            kept.append("NA")
        # A typed number has no other decimal mark.
        mark = "." if pd.api.types.is_numeric_dtype(table.dtypes.iloc[i]) else file.decimal
        columns.append(tidy(column, origin, ",", mark, kept, account))
    return pd.concat(columns, axis=1) if columns else texts


def frame_numbers(frame: Any, file: MatrixFile, origin: str) -> Numbers:
    """A DataFrame's numbers, copied. Its labels are its index and its columns of words."""
    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            f"{origin} is a {type(frame).__name__}; give a DataFrame with samples in rows and named features "
            "in columns, an AnnData or a path"
        )
    check_count(frame.size, DENSE_VALUES, "values", origin)
    names, kinds = list(map(as_text, frame.columns)), frame.dtypes.tolist()
    text = {*file.exclude, *filter(None, [file.id_column])}
    numeric = np.array([not (n in text or NAMING.fullmatch(n) or POSITION.fullmatch(n)) for n in names], bool)
    written = {}
    for i in np.flatnonzero(numeric):
        if not pd.api.types.is_numeric_dtype(kinds[i]):
            column = tidy(as_texts(frame.iloc[:, [i]]), origin, ",", file.decimal).iloc[:, 0]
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
    return Numbers(values, [name for name, keep in zip(names, numeric, strict=True) if keep], labels, [])


def anndata_matrix(data: Any, file: MatrixFile, origin: str) -> Matrix:
    """An AnnData's `X` or layer, copied. Sparse stays sparse."""
    check_layer(file, [name for name in data.layers if name], origin)
    values = data.X if file.layer is None else data.layers[file.layer]
    if values is None:
        raise InputError(f"{origin} has no `X`; set `layer` to the layer that holds the values")
    if hasattr(values, "to_memory"):  # backed by its file
        values = values.to_memory()
    if sparse.issparse(values):
        check_count(values.nnz, SPARSE_VALUES, "stored values", origin)
        values = sparse.csr_matrix(values, dtype=np.float32, copy=True)
    else:
        check_count(values.size, DENSE_VALUES, "values", origin)
        values = np.array(values, dtype=np.float32)
    return annotated_matrix(values, data.obs, data.var, file, origin)


def annotated_matrix(
    values: Any, samples: pd.DataFrame, features: pd.DataFrame, file: MatrixFile, origin: str
) -> Matrix:
    """AnnData's three parts, which the matrix may change."""
    if file.samples_in == "columns":
        values, samples, features = values.T, features, samples
    values = (sparse.csr_matrix(values) if sparse.issparse(values) else values).astype(np.float32, copy=False)
    labels = as_texts(features.select_dtypes(exclude=["number", "bool"]).reset_index(names="var_names"))
    if file.id_column:
        labels = find_column(labels, file.id_column, origin).to_frame()
    matrix = Matrix(values, list(map(as_text, samples.index)), labels, origin, "h5ad")
    matrix.annotations = tidy_typed(samples.rename(columns=as_text), file, origin, matrix.account)
    return matrix


def check_layer(file: MatrixFile, layers: Collection[str], origin: str) -> None:
    if file.layer is not None and file.layer not in layers:
        raise InputError(f'{origin} has no layer "{file.layer}"; {suggestion(file.layer, layers)}')


def is_positional(index: pd.Index) -> bool:
    """Whether this may be pandas' own numbering of rows."""
    return index.name is None and pd.api.types.is_integer_dtype(index)


def _with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """With the index as columns, unless a column already repeats it."""
    frame = frame.set_axis(list(map(as_text, frame.columns)), axis=1)
    names = [INDEX if name is None else as_text(name) for name in frame.index.names]
    if names[0] in frame and np.array_equal(frame[names[0]], frame.index):
        return frame.reset_index(drop=True)
    names = [INDEX if name in frame else name for name in names]
    return frame.reset_index(names=distinct(names), allow_duplicates=True)
