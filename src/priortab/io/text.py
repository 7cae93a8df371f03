"""Delimited text, plain or compressed. pyarrow parses a table's body, and `csv` the lines around it."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from itertools import chain, islice
from pathlib import Path
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from priortab.errors import InputError
from priortab.io.cells import Cells, Chunk, Row
from priortab.io.limits import LINE_CHARACTERS, UNPACKED_MEGABYTES, check_count
from priortab.io.notation import as_seen

OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
CHUNK_CHARACTERS, SAMPLED_LINES, MAX_QUOTED_LINES = 1_000_000, 60, 200
# pyarrow's CSV reader has a cost for each column of each chunk, so `csv` is the faster for wider tables.
MAX_ARROW_COLUMNS = 5000
# The end of a row, with any empty rows below it: a spreadsheet may add a million of them.
ROW_END = re.compile(r'\n[\n\t ,;|"]*')
csv.field_size_limit(LINE_CHARACTERS)


class TextCells(Cells):
    """The cells of `texts`, each of which holds whole lines. Unless `quoted`, every delimiter ends a cell."""

    def __init__(self, texts: Iterable[str], origin: str, delimiter: str = "", quoted: bool = True) -> None:
        texts = (as_seen(text).replace("\r", " ") for text in texts)
        first = next(texts, "")
        if declared := re.match(r'"?sep=(.)"?[^\S\n]*(?=\n)', first):
            delimiter, first = declared[1], first[declared.end() :]
        self._texts, self._quoted = chain([first], texts), quoted
        self._open_text, self._lines_read = io.StringIO(), 0
        super().__init__(origin, self._split(self._lines()), delimiter or find_delimiter(first))

    def _lines(self) -> Iterator[str]:
        for text in self._texts:
            self._open_text = io.StringIO(text)
            yield from self._open_text

    def _parts_below_head(self, width: int) -> Iterator[list[Row] | Chunk]:
        for text in filter(None, chain([self._open_text.read()], self._texts)):
            yield self._parse_rectangle(text, width) or list(self._split(io.StringIO(text)))

    def _parse_rectangle(self, text: str, width: int) -> Chunk | None:
        """Parse text in which every line is one row of `width` cells. Returns None for any other text."""
        is_aligned_with_spaces = self.delimiter == " " or ('"' in text and f'{self.delimiter} "' in text)
        if is_aligned_with_spaces:
            return None
        chunk = _parse_plain(text, self.delimiter, width) or _parse_quoted(text, self.delimiter, width)
        if not chunk:
            return None
        cells, lines = chunk.cells, self._lines_read + chunk.lines
        self._lines_read += len(lines)
        if not text.isascii() or any(space in text for space in {" ", "\t", '"'} - {self.delimiter}):
            cells = pc.utf8_trim_whitespace(cells)
        return Chunk(lines, cells, chunk.positions)

    def _split(self, lines: Iterable[str]) -> Iterator[Row]:
        """Split lines of any length, such as titles, comments and damaged rows."""
        if self.delimiter == " ":
            lines = (line.strip() + "\n" for line in lines)
        quote = '"' if self._quoted else None
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True, quotechar=quote)
        start = self._lines_read
        try:
            for cells in reader:
                line, self._lines_read = self._lines_read + 1, start + reader.line_num
                # An unclosed quote swallows the rows below it, and with them their delimiters.
                if self._lines_read > line and any(
                    "\n" in cell and cell.count(self.delimiter) >= max(len(cells) - 1, 2) for cell in cells
                ):
                    self._lines_read = line - 1
                    raise csv.Error("a quotation mark is not closed")
                yield line, list(map(str.strip if self._quoted else _without_quotes, cells))
        except csv.Error as error:
            raise InputError(
                f"{self.origin}, line {self._lines_read + 1}: {error}; check the quotation marks there"
            ) from error


def _parse_plain(text: str, delimiter: str, width: int) -> Chunk | None:
    """Cut the text at every delimiter, unless quotation marks do more than enclose whole cells, as R's do."""
    rows = pc.split_pattern(pa.array(text.removesuffix("\n").split("\n")), delimiter)
    if (rows.value_lengths().to_numpy() != width).any():
        return None
    cells = rows.values
    if '"' in text:
        quoted = cells.filter(pc.starts_with(cells, '"'))
        if 2 * pc.match_like(quoted, '"%"').true_count != text.count('"'):
            return None
        cells = pc.ascii_trim(cells, '"')
    return Chunk(1 + np.arange(len(rows)), cells, np.arange(len(cells)).reshape(-1, width))


def _parse_quoted(text: str, delimiter: str, width: int) -> Chunk | None:
    if width > MAX_ARROW_COLUMNS:
        return None
    data, names = text.encode(), list(map(str, range(width)))
    try:
        table = pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(column_names=names, block_size=len(data) + 1, use_threads=False),
            pyarrow.csv.ParseOptions(delimiter=delimiter, newlines_in_values=True, ignore_empty_lines=False),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string())),
        )
    except pa.ArrowInvalid:
        return None
    if len(table) != text.count("\n", 0, -1) + 1:
        return None
    cells = pa.concat_arrays([array for column in table.columns for array in column.chunks])
    return Chunk(1 + np.arange(len(table)), cells, np.arange(len(cells)).reshape(width, -1).T)


def read_text(path: Path, encoding: str | None) -> Cells:
    def texts() -> Iterator[str]:
        with open_text(path, encoding) as file:
            yield from chunks(file, path.name)

    cells = TextCells(texts(), path.name)
    cells.count_rows = cache(lambda: sum(len(ROW_END.findall(text)) for text in texts()))
    return cells


def chunks(file: IO[str], origin: str) -> Iterator[str]:
    """Yield the text in pieces that end where a row does."""
    total = 0
    while text := file.read(CHUNK_CHARACTERS):
        parts, quotes = [text], '"' in text and text.count('"')  # the search is far quicker than the count
        while line := file.readline(LINE_CHARACTERS + 1):
            check_count(len(line), LINE_CHARACTERS, "characters on one line", origin)
            parts.append(line)
            quotes += line.count('"')
            if quotes % 2 == 0 or len(parts) > MAX_QUOTED_LINES:
                break
        total += sum(map(len, parts))
        check_count(total // 10**6, UNPACKED_MEGABYTES, "MB of text", origin)
        yield "".join(parts)


def find_delimiter(text: str) -> str:
    """Return the tab, semicolon, comma, bar or space that makes a table of the first lines."""
    sample = [line for line in islice(io.StringIO(text), 10 * SAMPLED_LINES) if line.strip()]
    sample = [line for line in sample if not line.startswith(("# ", "##"))][:SAMPLED_LINES]
    lines = re.sub(r'"(?<![^\s,;|]")[^"]*"', "x", "".join(sample)).splitlines()
    scores = {}
    for delimiter in "\t;,|":
        split = [count for line in lines if (count := line.count(delimiter))]
        if split and 2 * len(split) >= sum(delimiter in line or not line.startswith("#") for line in lines):
            usual = Counter(split).most_common(1)[0][0]
            scores[delimiter] = sum(count >= usual - 1 for count in split)
    if not scores:
        return " " if 2 * sum(" " in line.strip() for line in lines) > len(lines) else "\t"
    return "\t" if "\t" in scores else max(scores, key=scores.__getitem__)


@contextmanager
def open_text(path: Path, encoding: str | None) -> Iterator[IO[str]]:
    opener = OPENERS.get(path.suffix.lower(), open)
    remedy = "save it as CSV UTF-8, or give its `encoding` (cp1252 for Excel's plain CSV, utf-16 for its Unicode text)"
    try:
        with (
            decoding(path.name, encoding, remedy),
            opener(path, "rt", encoding=encoding or "utf-8-sig") as file,
        ):
            yield file
    except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
        raise InputError(f"{path.name} cannot be read ({error}); copy or export it again") from error


@contextmanager
def decoding(
    origin: str | Path, encoding: str | None = None, remedy: str = "save it as UTF-8"
) -> Iterator[None]:
    """Turn an error in decoding into one that names the file."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{origin} is not {encoding or 'UTF-8'} text; {remedy}") from error


def _without_quotes(cell: str) -> str:
    cell = cell.strip()
    return cell[1:-1].strip() if len(cell) > 1 and cell[0] == cell[-1] == '"' else cell
