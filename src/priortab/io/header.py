"""Where a table starts and ends among a file's titles, comments, empty rows and footnotes."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, dropwhile, islice

from priortab.errors import InputError
from priortab.io.cells import Cells, Row
from priortab.io.notation import is_number

SAMPLED_ROWS = 200


@dataclass
class Grid:
    """A header and the rows below it, all of one width. `head` repeats the first rows, for a look ahead."""

    origin: str
    delimiter: str
    header: Row
    head: list[Row]
    rows: Iterator[Row]


def find_table(cells: Cells, header_row: int | None = None, pad: bool = True) -> Grid:
    """The table in a file. Rows that end early are filled with empty cells, or refused without `pad`."""
    rows: Iterator[Row] = (row for row in cells.rows if any(row[1]))
    if header_row is not None:
        rows = dropwhile(lambda row: row[0] < header_row, rows)
    head = list(islice(rows, SAMPLED_ROWS))
    if not head:
        raise InputError(f"{cells.origin} is empty; check that it is the right file, and complete")
    (line, names), *below = head[_header_position(head) if header_row is None else 0 :]

    # R leaves the row names without a heading.
    is_short = below and names[0] and names[-1] and _usual_length(below) == len(names) + 1
    if is_short and any(row[-1] for _, row in below if len(row) > len(names)):
        names = ["", *names]
    margin = min(_margin(row) for row in (names, *(row for _, row in below)))
    width = max(_extent(row) for row in (names, *(row for _, row in below if len(row) <= len(names))))
    names = names[margin:width]
    names[0] = names[0].removeprefix("#").strip() or names[0]

    body = _body(chain(below, rows), names, margin, cells, pad)
    head = list(islice(body, SAMPLED_ROWS))
    return Grid(cells.origin, cells.delimiter, (line, names), head, chain(head, body))


def _header_position(head: list[Row]) -> int:
    rows = [row for _, row in head]
    first = next((i for i, row in enumerate(rows) if not _is_comment(row)), 0)
    widest = max(map(_filled, rows[first:]))
    position = first
    for position in range(first, len(rows)):
        row = rows[position]
        filled = _filled(row) + (not row[0])
        if 2 * filled > widest and not _is_comment(row) and not _is_title(head[position : position + 3]):
            break
    # "#sample" can be a header, unlike the last of cBioPortal's four rows of that width.
    commented = [i for i in range(position) if _is_comment(rows[i]) and _filled(rows[i]) >= max(widest, 2)]
    if commented == [position - 1] and (_has_number(rows[position]) or rows[position - 1][0][1:2] != " "):
        return position - 1
    return position


def _is_title(rows: list[Row]) -> bool:
    """Whether the first of three rows is narrower than a header that follows it."""
    if len(rows) < 3:
        return False
    (line, row), (next_line, below), (_, data) = rows
    if _filled(row) >= _filled(below) or _has_number(below[1:]):
        return False
    return (
        next_line > line + 1
        or _has_number(data[1:])
        or (_filled(row) == 1 and _margin(row) == _margin(below))
    )


def _body(rows: Iterator[Row], names: list[str], margin: int, cells: Cells, pad: bool) -> Iterator[Row]:
    width = len(names)
    notes: list[Row] = []  # lone sentences: footnotes, unless the table goes on below them
    for line, whole in rows:
        row = whole[margin:]
        if row[:width] == names or (_is_comment(whole) and _filled(whole) < width):
            continue
        if width > 1 and row and " " in row[0] and not any(row[1:]):
            notes.append((line, row))
            continue
        for number, each in (*notes, (line, row)):
            if any(each[width:]) or any(whole[:margin]) or (len(each) < width and not pad):
                raise InputError(
                    f"{cells.origin}, line {number}: {len(each)} cells under a header of {width}; mend that "
                    "line, or set `header_row` to the line that holds the column names"
                )
            yield number, each[:width] + [""] * (width - len(each))
        notes = []


def _usual_length(rows: list[Row]) -> int:
    return Counter(len(row) for _, row in rows).most_common(1)[0][0]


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
