"""A delimited text file, a workbook or a Parquet file, as a stream of rows of text."""

import bz2
import csv
import datetime
import gzip
import lzma
import re
import unicodedata
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from priortab.config.datasets import TableConfig
from priortab.errors import InputError, listing, suggestion
from priortab.io.limits import check_file_size

OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
WORKBOOKS = (".xlsx", ".xlsm", ".xls", ".xlsb", ".ods")
PARQUET = (".parquet", ".pq")
SAMPLED_LINES = 60
INVISIBLE = dict.fromkeys(map(ord, "\0\N{ZERO WIDTH SPACE}\N{ZERO WIDTH NO-BREAK SPACE}\N{SOFT HYPHEN}"))

# A line number, counted from 1, and that line's cells without surrounding spaces.
Row = tuple[int, list[str]]


@dataclass(frozen=True)
class Form:
    """What the config may say about a file that does not speak for itself."""

    sheet: str | int | None = None
    encoding: str | None = None
    header_row: int | None = None
    decimal: str | None = None

    @classmethod
    def of(cls, table: TableConfig) -> "Form":
        return cls(table.sheet, table.encoding, table.header_row, table.decimal)


@dataclass
class Cells:
    origin: str
    rows: Iterator[Row]
    delimiter: str = ""  # empty for workbooks and Parquet


def read_cells(path: str | Path, form: Form) -> Cells:
    path = Path(path)
    if not path.is_file():
        raise InputError(f"{path} is not a file; correct its path in the config")
    check_file_size(path)
    if path.suffix.lower() in WORKBOOKS:
        return Cells(path.name, _workbook_rows(path, form.sheet))
    if path.suffix.lower() in PARQUET:
        return Cells(path.name, _parquet_rows(path))
    return split_lines(_lines(path, form.encoding), path.name)


def split_lines(lines: Iterable[str], origin: str) -> Cells:
    """Lines of text, split at the tab, semicolon, comma, bar or space that makes a table of them."""
    lines = map(_as_seen, lines)
    head = list(islice(lines, SAMPLED_LINES))
    if head and (declared := re.fullmatch(r'"?sep=(.)"?\s*', head[0])):
        delimiter, head[0] = declared[1], "\n"
    else:
        delimiter = _delimiter(head)
    return Cells(origin, _text_rows(chain(head, lines), delimiter, origin), delimiter)


def _lines(path: Path, encoding: str | None) -> Iterator[str]:
    opener = OPENERS.get(path.suffix.lower(), open)
    try:
        with opener(path, "rt", encoding=encoding or "utf-8-sig") as file:
            yield from file
    except UnicodeError as error:
        raise InputError(
            f"{path.name} is not {encoding or 'UTF-8'} text; save it as CSV UTF-8, or give its `encoding` "
            "(cp1252 for Excel's plain CSV, utf-16 for its Unicode text)"
        ) from error
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path.name} cannot be read ({error}); copy or export it again") from error


def _delimiter(head: list[str]) -> str:
    lines = [line[:100_000] for line in head if line.strip() and not line.startswith("#")]
    scores = {}
    for delimiter in "\t;,|":
        widths = [len(cells) for cells in csv.reader(lines, delimiter=delimiter, skipinitialspace=True)]
        split = [width for width in widths if width > 1]
        if split and 2 * len(split) >= len(widths):
            usual = Counter(split).most_common(1)[0][0]
            scores[delimiter] = sum(width >= usual - 1 for width in split)
    if not scores:
        return " " if 2 * sum(" " in line.strip() for line in lines) > len(lines) else "\t"
    return "\t" if "\t" in scores else max(scores, key=scores.__getitem__)


def _text_rows(lines: Iterable[str], delimiter: str, origin: str) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.strip() + "\n" for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    start = 1
    try:
        for cells in reader:
            # An unclosed quote swallows the rows below it, and with them their delimiters.
            if reader.line_num > start and any(
                "\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 2) for cell in cells
            ):
                raise csv.Error("a quotation mark is not closed")
            yield start, list(map(str.strip, cells))
            start = reader.line_num + 1
    except csv.Error as error:
        raise InputError(f"{origin}, line {start}: {error}; check the quotation marks there") from error


def _workbook_rows(path: Path, sheet: str | int | None) -> Iterator[Row]:
    from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

    try:
        book = CalamineWorkbook.from_path(path)
        load = partial(book.get_sheet_by_name, load_merged_cells=path.suffix.lower() != ".ods")
        if sheet is None:
            shown = [each.name for each in book.sheets_metadata if each.visible == SheetVisibleEnum.Visible]
            tables = {name: each for name in shown if (each := load(name)).width > 1}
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
    """A cell that is merged down a column, as a patient's over their samples, counts for each of its rows."""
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


def _parquet_rows(path: Path) -> Iterator[Row]:
    import pandas as pd

    try:
        table = pd.read_parquet(path)
    except (OSError, ValueError) as error:
        raise InputError(f"{path.name} is not a readable Parquet file ({error}); export it again") from error
    if table.index.name is not None or not pd.api.types.is_integer_dtype(table.index):
        table = table.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)
    yield 1, list(map(as_text, table.columns))
    for start in range(0, len(table), 256):
        block = table.iloc[start : start + 256].to_numpy(object)
        block[pd.isna(block)] = None
        for number, cells in enumerate(block, start + 2):
            yield number, list(map(as_text, cells))


def as_text(cell: Any) -> str:
    """A typed cell as it would be written: a workbook stores the ID 5637 as the number 5637.0."""
    if isinstance(cell, float):
        return str(cell).removesuffix(".0")
    if isinstance(cell, datetime.datetime):
        return str(cell).removesuffix(" 00:00:00")
    return "" if cell is None else _as_seen(str(cell)).strip()


def _as_seen(text: str) -> str:
    """Texts that look the same become the same: accents are composed, and invisible characters go."""
    if text.isascii() and "\0" not in text:
        return text
    return unicodedata.normalize("NFC", text.translate(INVISIBLE))
