"""Delimited text, plain or compressed. pyarrow splits it, and `csv` does where a quoted cell needs it."""

import bz2
import csv
import gzip
import io
import lzma
import re
import zlib
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc

from priortab.errors import InputError
from priortab.io.blocks import Block, Cells, Row
from priortab.io.limits import LINE_CHARACTERS, UNPACKED_MEGABYTES, check_count
from priortab.io.notation import as_seen

OPENERS: dict[str, Callable[..., IO[str]]] = {".gz": gzip.open, ".bz2": bz2.open, ".xz": lzma.open}
CHUNK_CHARACTERS, SAMPLED_LINES = 1_000_000, 60
# The end of a row, with any empty rows below it: a spreadsheet may add a million of them.
ROW_END = re.compile(r'\n[\n\t ,;|"]*')


@contextmanager
def decoding(
    origin: str | Path, encoding: str | None = None, remedy: str = "save it as UTF-8"
) -> Iterator[None]:
    """Name the file in which bytes are not text."""
    try:
        yield
    except UnicodeError as error:
        raise InputError(f"{origin} is not {encoding or 'UTF-8'} text; {remedy}") from error


def read_text(path: Path, encoding: str | None) -> Cells:
    cells = split_text(_file_chunks(path, encoding), path.name)
    cells.counts = (len(ROW_END.findall(chunk)) for chunk in _file_chunks(path, encoding))
    return cells


def split_text(texts: Iterator[str], origin: str, delimiter: str = "", quoted: bool = True) -> Cells:
    """Chunks of whole lines as cells. Unless they may be `quoted`, quotation marks around cells are dropped."""
    texts = map(as_seen, texts)
    first = next(texts, "")
    if declared := re.match(r'"?sep=(.)"?[^\S\n]*(?=\n)', first):
        delimiter, first = declared[1], first[declared.end() :]
    delimiter = delimiter or find_delimiter(first)
    return Cells(origin, _blocks(chain([first], texts), delimiter, origin, quoted), delimiter)


def chunks(file: IO[str], origin: str) -> Iterator[str]:
    total = 0
    while chunk := file.read(CHUNK_CHARACTERS):
        parts = [chunk, file.readline(LINE_CHARACTERS + 1)]
        if '"' in chunk or '"' in parts[1]:  # a quoted cell may go on over some lines
            quotes = sum(part.count('"') for part in parts)
            while quotes % 2 and len(parts) < 200 and (line := file.readline(LINE_CHARACTERS + 1)):
                parts.append(line)
                quotes += line.count('"')
                check_count(len(line), LINE_CHARACTERS, "characters on one line", origin)
        check_count(len(parts[1]), LINE_CHARACTERS, "characters on one line", origin)
        total += sum(map(len, parts))
        check_count(total // 10**6, UNPACKED_MEGABYTES, "MB of text", origin)
        yield "".join(parts)


def find_delimiter(text: str) -> str:
    """The tab, semicolon, comma, bar or space that makes a table of the first lines."""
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


def _file_chunks(path: Path, encoding: str | None) -> Iterator[str]:
    with open_text(path, encoding) as file:
        yield from chunks(file, path.name)


def _blocks(texts: Iterator[str], delimiter: str, origin: str, quoted: bool) -> Iterator[Block]:
    # R quotes every name. Such quotes protect nothing, so the text need not take the slower way.
    ends, repeat = re.escape(delimiter) + "\n", "+" if delimiter == " " else "*"
    inside = f'"{ends}' if quoted else ends
    needless = re.compile(f'"(?<![^{ends}]")([^{inside}]{repeat})"(?![^{ends}])')
    start = 1
    for text in texts:
        plain = needless.sub(r"\1", text) if '"' in text else text
        if quoted and '"' in plain:
            yield Block.of_rows(list(_quoted_rows(text, start, delimiter, origin)))
            start += text.count("\n")
            continue
        lines = pc.split_pattern(pa.array([plain]), "\n").values
        if delimiter == " ":
            rows = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(lines))
        else:
            rows = pc.split_pattern(lines, delimiter)
        spaced = not plain.isascii() or any(space in plain for space in {" ", "\t"} - {delimiter})
        yield Block.of(range(start, start + len(lines)), rows, trim=spaced)
        start += len(lines) - 1


def _quoted_rows(text: str, first: int, delimiter: str, origin: str) -> Iterator[Row]:
    lines = (line.strip() + "\n" if delimiter == " " else line for line in io.StringIO(text))
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True)
    done = 0
    try:
        for cells in reader:
            # An unclosed quote swallows the rows below it, and with them their delimiters.
            if reader.line_num > done + 1 and any(
                "\n" in cell and cell.count(delimiter) >= max(len(cells) - 1, 2) for cell in cells
            ):
                raise csv.Error("a quotation mark is not closed")
            yield first + done, cells
            done = reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{origin}, line {first + done}: {error}; check the quotation marks there"
        ) from error
