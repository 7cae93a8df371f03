"""Writing live formulas. They only ever refer to users' text by its cell, so no name can become code."""

from dataclasses import dataclass
from typing import Any

from xlsxwriter.utility import quote_sheetname, xl_col_to_name

from priortab.data.profiles import CLIP
from priortab.data.workbooks import Workbook

# In a formula for any sample, this stands for the letter of the sample's column.
SAMPLE = "§"
# Excel takes 16,384 columns, but a reference to all of them slows LibreOffice.
MAX_SAMPLES = 1000


def place(sheet: Any, column: int | str, first: int, last: int | None = None) -> str:
    """Refer to a cell, or to rows `first` to `last` of a column. Rows and numbered columns count from 0."""
    letter = column if isinstance(column, str) else f"${xl_col_to_name(column)}"
    cells = f"{letter}${first + 1}" + ("" if last is None else f":{letter}${last + 1}")
    return f"{quote_sheetname(sheet.name)}!{cells}"


def whole(sheet: Any, cells: str) -> str:
    return f"{quote_sheetname(sheet.name)}!{cells}"


def for_sample(formula: str, slot: int) -> str:
    return formula.replace(SAMPLE, xl_col_to_name(slot + 1))


def clipped(expression: str) -> str:
    return f"MAX(-{CLIP:g},MIN({CLIP:g},{expression}))"


def write_formula(
    sheet: Any, row: int, column: int, formula: str, style: Any = None, is_array: bool = False
) -> None:
    """Write a formula with no stored result, which makes LibreOffice compute it on opening, as Excel does."""
    if is_array:
        sheet.write_array_formula(row, column, row, column, f"{{={formula}}}", style, "")
    else:
        sheet.write_formula(row, column, f"={formula}", style, "")


@dataclass
class Steps:
    """A sheet with a column for each sample, and a row for each step from its values to its scores."""

    workbook: Workbook
    sheet: Any
    slots: int
    rows: int = 1  # the first holds the samples' names

    @property
    def sample(self) -> str:
        return place(self.sheet, SAMPLE, 0)

    def add(self, label: str, formula: str, is_array: bool = False) -> str:
        """Add a step, and return a reference to it. A step that cannot be computed is left empty."""
        self.workbook.write(self.sheet, self.rows, 0, label)
        guarded = f'IF({self.sample}="","",IFERROR({formula},""))'
        for slot in range(self.slots):
            write_formula(self.sheet, self.rows, slot + 1, for_sample(guarded, slot), is_array=is_array)
        self.rows += 1
        return place(self.sheet, SAMPLE, self.rows - 1)

    def since(self, first: int) -> str:
        """Refer to one sample's steps from the row `first` to the latest."""
        return place(self.sheet, SAMPLE, first, self.rows - 1)

    def across(self, step: str) -> str:
        """Refer to a step of all samples."""
        row = step.rpartition("$")[2]
        return whole(self.sheet, f"$B${row}:${xl_col_to_name(self.slots)}${row}")

    def write_names(self, sheet: Any, heading: str) -> None:
        """Head another sheet's columns with the samples' names."""
        self.workbook.write(sheet, 0, 0, heading, "header")
        for slot in range(self.slots):
            write_formula(
                sheet, 0, slot + 1, for_sample(self.sample, slot), self.workbook.styles["formula_header"]
            )
        sheet.set_column(0, 0, 20)
        sheet.set_column(1, self.slots, 12)
        sheet.freeze_panes(1, 1)
