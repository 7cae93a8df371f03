"""Where a table starts and ends among a file's titles, comments, empty rows and footnotes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow.compute as pc

from priortab.errors import InputError
from priortab.io.cells import Cells, Chunk, Row, usual_length
from priortab.io.limits import TABLE_CELLS, check_count
from priortab.io.notation import is_number


@dataclass
class Grid:
    """The rows below a header, without comments, repeats of the header and footnotes.

    `header` is on `line`, after `margin` empty cells. `columns` are the positions in it of those that are read, and
    `names` their headings. Rows that end early are filled with empty cells, or refused without `pad`.
    """

    cells: Cells
    line: int
    margin: int
    header: list[str]
    columns: list[int]
    names: list[str]
    pad: bool = True

    @property
    def origin(self) -> str:
        return self.cells.origin

    def head(self) -> list[Row]:
        """Return the first rows, which are not used up."""
        rows = (self._fitted(row) for row in self.cells.head() if not self._is_aside(row[1]))
        return [(line, [row[i] for i in self.columns]) for line, row in rows]

    def without_header(self, names: list[str]) -> "Grid":
        """Return this table with these names, and its former header as its first row."""
        self.cells.put_back((self.line, [""] * self.margin + self.header))
        # No row can repeat a header of line ends.
        return replace(self, header=["\n"] * len(self.header), names=names)

    def select(self, columns: Sequence[int]) -> "Grid":
        """Return this table with only these columns."""
        return replace(
            self, columns=[self.columns[i] for i in columns], names=[self.names[i] for i in columns]
        )

    def chunks(self, most: int, what: str) -> Iterator[Chunk]:
        """Yield the rows, unless they have more than `most` cells."""
        check_count((self.cells.count_rows() - self.line) * len(self.columns), most, what, self.origin)
        count = 0
        for chunk in self._body():
            count += len(chunk.lines) * len(self.columns)
            check_count(count, most, what, self.origin)
            yield chunk.select(self.columns)

    def texts(self, columns: Sequence[int]) -> pd.DataFrame:
        """Return these columns as they are written, indexed by line."""
        table = self.select(columns)
        parts = [pd.DataFrame(chunk.texts(), chunk.lines) for chunk in table.chunks(TABLE_CELLS, "cells")]
        if not parts:
            raise InputError(f"{self.origin} has a header and no rows; check that the file is complete")
        return pd.concat(parts).set_axis(table.names, axis=1).rename_axis("line")

    def _body(self) -> Iterator[Chunk]:
        sentences: list[Row] = []  # which are footnotes, unless a row of the table follows them
        for part in self.cells.parts():
            if isinstance(part, Chunk) and not sentences and self._has_only_data(part):
                yield part.select(range(self.margin, self.margin + len(self.header)))
                continue
            rows = part.rows() if isinstance(part, Chunk) else part
            rows, sentences = sentences + [row for row in rows if not self._is_aside(row[1])], []
            while rows and self._is_sentence(rows[-1][1]):
                sentences.insert(0, rows.pop())
            for row in rows:
                self._check_length(row)
            if rows:
                yield Chunk.of_rows(list(map(self._fitted, rows)))

    def _has_only_data(self, chunk: Chunk) -> bool:
        """Test whether no row could be an aside, a sentence or of the wrong length, so that none needs a look."""
        end = self.margin + len(self.header)
        if chunk.positions.shape[1] < end:
            return False
        filled = (pc.binary_length(chunk.cells).to_numpy() > 0)[chunk.positions]
        if filled[:, : self.margin].any() or filled[:, end:].any() or filled.sum(axis=1).min() < 2:
            return False
        first = chunk.select([self.margin]).flat()
        doubts = (pc.starts_with(first, "#"), pc.starts_with(first, "!"), pc.equal(first, self.header[0]))
        return not any(doubt.true_count for doubt in doubts)

    def _is_aside(self, row: list[str]) -> bool:
        """Test whether a row is empty, a comment or a repeat of the header."""
        if not any(row) or row[self.margin : self.margin + len(self.header)] == self.header:
            return True
        if not _is_comment(row) or _filled(row) >= len(self.header):
            return False
        # "#12" is an ID, and so is "#a" beside a value.
        return " " in row[0] or not (_filled(row) > 1 or re.fullmatch(r"#[\w.-]*\d", row[0]))

    def _is_sentence(self, row: list[str]) -> bool:
        return len(self.header) > 1 and _filled(row) == 1 and " " in "".join(row[: self.margin + 1])

    def _check_length(self, row: Row) -> None:
        line, cells = row
        end = self.margin + len(self.header)
        if any(cells[: self.margin]) or any(cells[end:]) or (len(cells) < end and not self.pad):
            raise InputError(
                f"{self.origin}, line {line}: {len(cells) - self.margin} cells under a header of "
                f"{len(self.header)}; mend that line, or set `header_row` to the line that holds the column names"
            )

    def _fitted(self, row: Row) -> Row:
        """Cut or pad a row to the header's columns."""
        cells = row[1][self.margin : self.margin + len(self.header)]
        return row[0], cells + [""] * (len(self.header) - len(cells))


def find_table(cells: Cells, header_row: int | None = None, pad: bool = True) -> Grid:
    """Find the header and the columns of the table in a file."""
    if header_row is not None:
        cells.skip_to(header_row)
    if not (head := cells.head()):
        raise InputError(f"{cells.origin} is empty; check that it is the right file, and complete")
    (line, names), *below = head[_header_position(head) if header_row is None else 0 :]

    # R leaves the row names without a heading.
    is_short = below and names[0] and names[-1] and usual_length(below) == len(names) + 1
    if is_short and any(row[-1] for _, row in below if len(row) > len(names)):
        names = ["", *names]
    margin = min(_margin(row) for row in (names, *(row for _, row in below)))
    width = max(_extent(row) for row in (names, *(row for _, row in below if len(row) <= len(names))))
    names = names[margin:width]
    names[0] = names[0].removeprefix("#").strip() or names[0]
    cells.skip_to(line + 1)
    return Grid(cells, line, margin, names, list(range(len(names))), names.copy(), pad)


def _header_position(head: list[Row]) -> int:
    rows = [row for _, row in head]
    first = next((i for i, row in enumerate(rows) if not _is_comment(row)), 0)
    widest = max(map(_filled, rows[first:]))
    position = next((i for i in range(first, len(rows)) if _is_header(head[i:], widest)), first)
    # "#sample" can be a header, unlike the last of cBioPortal's four rows of that width.
    commented = [i for i in range(position) if _is_comment(rows[i]) and _filled(rows[i]) >= max(widest, 2)]
    if commented == [position - 1] and (_has_number(rows[position]) or rows[position - 1][0][1:2] != " "):
        return position - 1
    return position


def _is_header(rows: list[Row], widest: int) -> bool:
    (line, row), *below = rows
    if _is_comment(row):
        return False
    if len(row) == 1 and widest == 2 and below and below[0][0] == line + 1:
        # R heads a single column with one name. Below a title, the next row would hold headings, not values.
        value, *later = (cells[-1] for _, cells in below)
        return len(below[0][1]) == 2 and (is_number(value) or value in later)
    return 2 * (_filled(row) + (not row[0])) > widest and not _is_title(rows[:3])


def _is_title(rows: list[Row]) -> bool:
    """Test whether the first of three rows is narrower than a header that follows it."""
    if len(rows) < 3:
        return False
    (line, row), (next_line, below), (_, data) = rows
    if _filled(row) >= _filled(below) or _has_number(below[1:]):
        return False
    if not row[0] and len(set(row)) == len(row) == len(below) > 3:  # IDs beside an empty corner
        return False
    return (
        next_line > line + 1
        or _has_number(data[1:])
        or (_filled(row) == 1 and _margin(row) == _margin(below))
    )


def _is_comment(row: list[str]) -> bool:
    return row[0].startswith(("#", "!")) and row[0] != "#"


def _has_number(row: list[str]) -> bool:
    return any(map(is_number, row))


def _filled(row: list[str]) -> int:
    return len(row) - row.count("")


def _margin(row: list[str]) -> int:
    return next(i for i, cell in enumerate(row) if cell)


def _extent(row: list[str]) -> int:
    return len(row) - _margin(row[::-1])
