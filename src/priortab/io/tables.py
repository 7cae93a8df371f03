"""Sample sheets, response tables and edge lists, as tables of text."""

from pathlib import Path

import pandas as pd

from priortab.config.datasets import TableConfig
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.cells import Cells
from priortab.io.columns import is_numeric
from priortab.io.formats.parquet import PARQUET, frame_cells, open_parquet
from priortab.io.formats.rds import RDS, load_rds, rds_frame
from priortab.io.formats.workbooks import WORKBOOKS, read_workbook
from priortab.io.layout import Grid, find_table
from priortab.io.limits import TABLE_CELLS, check_file_size
from priortab.io.missing import is_missing, is_missing_number, missing_cells, spellings_in_use
from priortab.io.notation import decimal_mark, is_number, likely_mark, respell
from priortab.io.text import read_text

ARCHIVES, R_WORKSPACES = (".tar", ".tar.gz", ".tgz", ".zip"), (".rdata", ".rda")


def read_table(
    path: str | Path, header: bool = True, sheet: str | None = None, encoding: str | None = None
) -> pd.DataFrame:
    """Read a table of text, with NA for missing values and numbers spelt with a decimal point.

    The index holds line numbers, for messages. Without `header`, the first row is data like the others, and
    the columns are numbered from 0.
    """
    grid = find_table(read_cells(path, sheet, encoding))
    if header:
        return without_repeated_columns(as_table(grid), grid.origin)
    columns = range(len(grid.names))
    table = grid.without_header(grid.names).texts(columns).set_axis(columns, axis=1)
    return tidy(table, grid.origin, delimiter=grid.cells.delimiter)


def read_cells(path: str | Path, sheet: str | int | None = None, encoding: str | None = None) -> Cells:
    """Open delimited text, a workbook, Parquet or .rds, by the file's ending."""
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file; correct its path in the config")
    check_file_size(path)
    if path.suffix.lower() in WORKBOOKS:
        return read_workbook(path, sheet)
    if path.suffix.lower() in PARQUET:
        with open_parquet(path, TABLE_CELLS, "cells") as file:
            return frame_cells(file.read().to_pandas(), path.name)
    if path.suffix.lower() == RDS:
        element = None if sheet is None else str(sheet)
        return frame_cells(rds_frame(load_rds(path), element, path.name), path.name)
    if path.name.lower().endswith(ARCHIVES):
        raise InputError(
            f"{path.name} is an archive; unpack it, and give the folder or the file that it holds"
        )
    if path.suffix.lower() in R_WORKSPACES:
        raise InputError(f"{path.name} is an R workspace; load it, and write each table with saveRDS()")
    return read_text(path, encoding)


def is_text(path: Path) -> bool:
    """Test whether this is a file that `read_cells` takes as text."""
    others = (*WORKBOOKS, *PARQUET, RDS, *ARCHIVES, *R_WORKSPACES, ".h5ad")
    return path.is_file() and not path.name.lower().endswith(others)


def as_table(
    grid: Grid, file: TableConfig | None = None, account: ProcessingLog | None = None
) -> pd.DataFrame:
    """Read a table whose layout is known, as `read_table` does. Its column names may repeat."""
    table = grid.texts(range(len(grid.names)))
    names = [" ".join(name.split()) for name in grid.names]
    used = [i for i, name in enumerate(names) if name or not missing_cells(table.iloc[:, i]).all()]
    table = table.iloc[:, used].set_axis([names[i] or f"column {i + 1}" for i in used], axis=1)
    return tidy(table, grid.origin, file, account, grid.cells.delimiter)


def tidy(
    table: pd.DataFrame,
    origin: str,
    file: TableConfig | None = None,
    account: ProcessingLog | None = None,
    delimiter: str = ",",
) -> pd.DataFrame:
    """Replace each spelling of a missing value with NA, and write numbers with a decimal point.

    The texts in `not_missing` are values. So are "-", "none" and "null", until the column's use shows otherwise.
    """
    decimal, not_missing = (file.decimal, file.not_missing) if file else (None, [])
    spellings = [
        [text for text in column.unique() if not is_missing(text) or text in not_missing or text in in_use]
        for (_, column), in_use in zip(table.items(), spellings_in_use(table), strict=True)
    ]
    numeric = [all(is_number(t) or is_missing_number(t) for t in texts) for texts in spellings]
    marks = [decimal_mark(texts) if numeric[i] else None for i, texts in enumerate(spellings)]
    shown = set(marks) - {None}
    columns = {}
    for i, texts in enumerate(spellings):
        mark = None
        if numeric[i]:
            mark = decimal or marks[i] or (next(iter(shown)) if len(shown) == 1 else None)
            mark = mark or _unshown_mark(texts, delimiter, origin)
        columns[i] = table.iloc[:, i].map({text: respell(text, mark) if mark else text for text in texts})
    tidied = pd.DataFrame(columns, index=table.index, dtype=object).set_axis(table.columns, axis=1)
    note_missing(table, tidied, origin, account)
    return tidied


def note_missing(
    written: pd.DataFrame, tidied: pd.DataFrame, origin: str, account: ProcessingLog | None
) -> None:
    """Name the texts that were taken as missing among words, where one such as NA could be a class."""
    if account is None:
        return
    found = []
    for (name, column), (_, values) in zip(written.items(), tidied.items(), strict=True):
        lost = column[values.isna().to_numpy() & (column != "").to_numpy()]
        if len(lost) and not is_numeric(values):
            found.append(f"{name} ({len(lost):,} x {' or '.join(lost.unique())})")
    reason = f"texts taken as missing in {origin}; list any that is a real value under `not_missing`"
    account.note("columns", "mapped", found, reason)


def without_repeated_columns(table: pd.DataFrame, origin: str) -> pd.DataFrame:
    for name in table.columns[table.columns.duplicated()]:
        if len(table[name].T.drop_duplicates()) > 1:
            raise InputError(
                f'{origin} has different columns named "{name}"; rename all but one, or transpose the table if '
                "each column is a sample"
            )
    return table.loc[:, ~table.columns.duplicated()]


def _unshown_mark(texts: list[str], delimiter: str, origin: str) -> str | None:
    if any("," in text for text in texts):
        # Left as it is, an ambiguous "1,234" is refused by `as_numbers`, and only if the column is used.
        return "," if delimiter == ";" else None
    return likely_mark(texts, delimiter, origin) or "."
