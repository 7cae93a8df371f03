"""Big upstream workbooks, converted to text once for all the datasets that read them."""

import csv
from collections.abc import Iterable, Sequence
from pathlib import Path

import pandas as pd

from priortab.errors import InputError, suggestion
from priortab.io.cells import Cells
from priortab.io.layout import find_table
from priortab.io.tables import read_cells


def convert_workbook(path: str, sheets: Iterable[str | int], folder: str) -> None:
    """Write each sheet to `folder` as tab-separated text."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for sheet in sheets:
        with (Path(folder) / f"{sheet}.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t").writerows(row for _, row in sheet_cells(path, sheet).rows())


def sheet_cells(path: str, sheet: str | int) -> Cells:
    """Read a sheet of a workbook, or of the folder that `convert_workbook` made of it."""
    if not Path(path).is_dir():
        return read_cells(path, sheet)
    cells = read_cells(Path(path) / f"{sheet}.tsv")
    cells.origin = Path(path).name + (f" ({sheet})" if sheet else "")
    return cells


def named_columns(cells: Cells, names: Sequence[str]) -> pd.DataFrame:
    """Read these columns of an upstream table, as text, with NA for empty cells."""
    grid = find_table(cells)
    header = grid.names
    for name in names:
        if name not in header:
            raise InputError(f'{grid.origin} has no column "{name}"; {suggestion(name, header)}')
    table = grid.texts([header.index(name) for name in names])
    return table.where(table != "", None)
