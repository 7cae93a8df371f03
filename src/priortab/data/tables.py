"""Sample sheets, response tables and edge lists, as tables of text."""

from pathlib import Path

import pandas as pd

from priortab.data.cells import Form, read_cells
from priortab.data.header import Grid, find_table
from priortab.data.spelling import MISSING, MISSING_NUMBER, decimal_mark, is_number, respell
from priortab.errors import InputError


def read_table(path: str | Path, header: bool = True, form: Form | None = None) -> pd.DataFrame:
    """A table of text, with NA for missing values and numbers spelt with a decimal point.

    The index holds line numbers, for messages. Without `header`, the first row is data like the others, and
    the columns are numbered from 0.
    """
    form = form or Form()
    return as_table(find_table(read_cells(path, form), form.header_row), header, form.decimal)


def as_table(grid: Grid, header: bool = True, decimal: str | None = None) -> pd.DataFrame:
    rows = dict(grid.rows if header else (grid.header, *grid.rows))
    if not rows:
        raise InputError(f"{grid.origin} has a header and no rows; check that the file is complete")
    table = pd.DataFrame(list(rows.values()), index=list(rows), dtype=object)
    spellings = {name: _spellings(table[name]) for name in table}
    numeric = {name: texts for name, (texts, numbers) in spellings.items() if numbers}
    marks = {name: decimal_mark(texts) for name, texts in numeric.items()}
    shared = _shared_mark(set(marks.values()) - {None}, grid.delimiter)
    for name, (texts, _) in spellings.items():
        mark = (decimal or marks[name] or shared) if name in numeric else None
        table[name] = table[name].map({text: respell(text, mark) if mark else text for text in texts})
    table = table.astype(object)
    return _named(table, grid) if header else table


def _spellings(column: pd.Series) -> tuple[list[str], bool]:
    """A column's distinct values that are not missing, and whether they are numbers."""
    texts = [text for text in column.unique() if text.casefold() not in MISSING]
    values = [text for text in texts if text.casefold() not in MISSING_NUMBER]
    if values and all(map(is_number, values)):
        return values, True
    if not any(text.startswith("+") for text in texts):
        texts = [text for text in texts if text != "-"]
    return texts, False


def _shared_mark(marks: set[str | None], delimiter: str) -> str | None:
    """The decimal mark for columns that do not show theirs. With none, 1,234 is left for `as_numbers` to refuse."""
    if len(marks) == 1:
        return marks.pop()
    return None


def _named(table: pd.DataFrame, grid: Grid) -> pd.DataFrame:
    line, names = grid.header
    columns: dict[str, pd.Series] = {}
    for position, written in enumerate(names):
        name, column = " ".join(written.split()) or f"column {position + 1}", table[position]
        if name in columns and not column.equals(columns[name]):
            raise InputError(
                f'{grid.origin}, line {line}: two different columns are named "{name}"; rename one of them'
            )
        if written or column.notna().any():
            columns[name] = column
    return pd.DataFrame(columns)
