"""A sheet of an Excel or OpenDocument workbook, which calamine parses."""

import re
import zipfile
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from functools import partial, reduce
from pathlib import Path
from typing import Any

from priortab.errors import InputError, listing, suggestion
from priortab.io.cells import Cells, Row
from priortab.io.limits import TABLE_CELLS, UNPACKED_WORKBOOK_MEGABYTES, check_count
from priortab.io.notation import as_text

STRAY_CELLS = "delete any cells far outside the table, or save it as text"
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
DIMENSION = re.compile(rb'<(?:\w+:)?dimension ref="(?:\w+:)?([A-Z]+)(\d+)"')
FILLED_CELL = re.compile(rb'<(?:\w+:)?c r="([A-Z]+)(\d+)"[^>/]*>(?!</)')


def read_workbook(path: Path, sheet: str | int | None) -> Cells:
    _check_extent(path)
    return Cells(path.name, _workbook_rows(path, sheet))


def _check_extent(path: Path) -> None:
    """Refuse a sheet with a cell in a far corner, since calamine would fill the whole rectangle."""
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as book:  # calamine names any damage
        megabytes = sum(part.file_size for part in book.infolist()) // 10**6
        check_count(megabytes, UNPACKED_WORKBOOK_MEGABYTES, "MB when unpacked", path.name)
        for name in filter(re.compile(r"xl/worksheets/[^/]+\.xml").fullmatch, book.namelist()):
            with book.open(name) as sheet:
                chunk, rows, columns = sheet.read(10**6), 0, 0
                # The stated extent includes cells that are only formatted, so it can only clear a sheet.
                if (stated := DIMENSION.search(chunk)) and int(stated[2]) * _column(stated[1]) <= TABLE_CELLS:
                    continue
                while chunk:
                    if found := FILLED_CELL.findall(chunk):
                        rows = max(rows, int(found[-1][1]))
                        columns = max(columns, *map(_column, {letters for letters, _ in found}))
                    check_count(rows * columns, TABLE_CELLS, "cells", path.name, STRAY_CELLS)
                    chunk = sheet.read(10**6)


def _column(letters: bytes) -> int:
    return reduce(lambda number, letter: 26 * number + letter - ord("A") + 1, letters, 0)


def _workbook_rows(path: Path, sheet: str | int | None) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_path(path)
        load = partial(book.get_sheet_by_name, load_merged_cells=path.suffix.lower() != ".ods")
        if sheet is None:
            shown = [tab.name for tab in book.sheets_metadata if tab.visible == SheetVisibleEnum.Visible]
            tables = {name: table for name in shown if (table := load(name)).width > 1}
            if len(tables) > 1:
                raise InputError(
                    f"{path.name} has tables on several sheets; set `sheet` to one of {listing(tables, 20)}"
                )
            chosen = next(iter(tables.values()), None) or load(book.sheet_names[0])
        elif isinstance(sheet, int):
            chosen = load(book.sheet_names[sheet])
        elif sheet in book.sheet_names:
            chosen = load(sheet)
        else:
            raise InputError(f'{path.name} has no sheet "{sheet}"; {suggestion(sheet, book.sheet_names)}')
        yield from _sheet_rows(chosen)
    except CalamineError as error:
        raise InputError(
            f"{path.name} is not a readable workbook ({error}); save it again as .xlsx, "
            "or name it .csv or .tsv if it is text"
        ) from error


def _sheet_rows(sheet: Any) -> Iterator[Row]:
    """Yield rows of text. A cell that is merged down a column, as a patient's, counts for each of its rows."""
    if not sheet.height:
        return
    continued = defaultdict(list)
    for (top, left), (bottom, right) in sheet.merged_cell_ranges or ():
        if left == right and 0 <= left - sheet.start[1] < sheet.width:
            for row in range(top + 1, min(bottom, sheet.end[0]) + 1):
                continued[row].append(left - sheet.start[1])
    above: list[str] = []
    for row, typed in enumerate(sheet.iter_rows()):
        cells = list(map(as_text, typed))
        for column in continued.get(row, ()):
            cells[column] = above[column]
        yield row + 1, (above := cells)
