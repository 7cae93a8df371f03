"""Writing Excel workbooks, in which text is never taken for a formula, a number or a date."""

import math
import re
from collections.abc import Iterator
from contextlib import contextmanager
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from priortab.runtime.files import atomic_write
from priortab.runtime.garbage import collecting_seldom

MAX_ROWS, MAX_COLUMNS, MAX_TITLE = 1_048_576, 16_384, 31  # Excel's limits
STYLES: dict[str, dict[str, str | int | bool]] = {
    "title": {"bold": True, "font_size": 15},
    "header": {"bold": True, "bg_color": "#E8EEF4", "bottom": 1, "num_format": "@"},
    "label": {"bold": True, "valign": "top", "text_wrap": True},
    "prose": {"valign": "top", "text_wrap": True},
    "link": {"valign": "top", "font_color": "#0B5CAD", "underline": 1},
    "text": {"num_format": "@", "valign": "top"},
    "input": {
        "bg_color": "#FFF6D5",
        "border": 1,
        "border_color": "#BBBBBB",
        "align": "left",
        "valign": "top",
    },
    "warning": {"font_color": "#B00020", "bold": True},
    "plain": {"align": "left"},
    "fixed": {"num_format": "0.000", "align": "left"},
    "percent": {"num_format": "0%", "align": "left"},
    "decimal": {"num_format": "[=0]0;[<0.001]0.00E+00;0.000", "align": "left"},
}
STYLES["formula_header"] = STYLES["header"] | {"num_format": "General"}
MAX_WRAPPED = 100  # rows of a table whose long texts are wrapped
PROSE_WIDTH, LINE_HEIGHT = 100, 15  # characters, and points


class Workbook:
    """An XlsxWriter workbook with this project's styles."""

    def __init__(self, book: Any) -> None:
        self.book = book
        self.styles = {name: book.add_format(style) for name, style in STYLES.items()}

    def add_sheet(self, title: str) -> Any:
        """Add a sheet, with the nearest title that Excel allows and that is not taken."""
        title = re.sub(r"[\[\]:*?/\\']", "_", title)[:MAX_TITLE].strip()
        if title.casefold() in (sheet.name.casefold() for sheet in self.book.worksheets()):
            title = f"{title[: MAX_TITLE - 4]} {len(self.book.worksheets())}"
        sheet = self.book.add_worksheet(title)
        sheet.set_landscape()
        sheet.fit_to_pages(1, 0)
        sheet.set_header("&C&A")
        return sheet

    def write(self, sheet: Any, row: int, column: int, value: object, style: str | None = None) -> None:
        """Write a value as its own type. A missing one leaves the cell empty."""
        cell_format = self.styles[style] if style else None
        if isinstance(value, bool | np.bool_):
            sheet.write_boolean(row, column, bool(value), cell_format)
        elif not isinstance(value, str) and isinstance(value, float | Real) and math.isfinite(value):
            sheet.write_number(row, column, value, cell_format)
        elif pd.isna(value) or not (text := str(value)):
            sheet.write_blank(row, column, None, cell_format)
        elif text.startswith("<r>") and text.endswith(
            "</r>"
        ):  # XlsxWriter would take this for its own markup
            sheet.write_rich_string(row, column, text[:1], self.styles["text"], text[1:])
        else:
            sheet.write_string(row, column, text, cell_format)

    def write_table(self, sheet: Any, table: pd.DataFrame, top: int = 0, rounded: bool = False) -> None:
        """Write a table under a frozen header. `rounded` changes how numbers are shown, and not their values."""
        for column, (heading, values) in enumerate(table.items()):
            style, width = "plain", 10
            if not pd.api.types.is_numeric_dtype(values):
                style, width = "text", min(values.astype(str).str.len().max() if len(values) else 0, 50)
            elif rounded and pd.api.types.is_float_dtype(values) and (values.dropna() % 1).any():
                style = "fixed" if values.min() < 0 else "decimal"
            if (
                style == "text"
                and len(table) <= MAX_WRAPPED
                and values.astype(str).str.len().max() > PROSE_WIDTH
            ):
                style, width = "prose", PROSE_WIDTH
            sheet.set_column(column, column, max(width, len(str(heading))) + 4)
            self.write(sheet, top, column, str(heading), "header")
            for row, value in enumerate(values.tolist(), top + 1):
                self.write(sheet, row, column, value, style)
        sheet.freeze_panes(top + 1, 1)
        sheet.repeat_rows(top)

    def write_notes(self, sheet: Any, top: int, notes: list[tuple[str, str]]) -> None:
        """Write a labelled paragraph on each row."""
        sheet.hide_gridlines(2)
        sheet.set_column(0, 0, 30)
        sheet.set_column(1, 1, PROSE_WIDTH)
        for row, (label, text) in enumerate(notes, top):
            lines = max(len(text) // PROSE_WIDTH, len(label) // 30) + 1
            sheet.set_row(row, LINE_HEIGHT * lines + 6)
            self.write(sheet, row, 0, label, "label")
            self.write(sheet, row, 1, text, "prose")


@contextmanager
def new_workbook(path: Path) -> Iterator[Workbook]:
    """Yield an empty workbook, which is then written whole or not at all."""
    import xlsxwriter

    with atomic_write(path) as draft, collecting_seldom():
        book = xlsxwriter.Workbook(draft)
        yield Workbook(book)
        book.close()
