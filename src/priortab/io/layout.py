"""Where a table starts and ends among a file's titles, comments, empty rows and footnotes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, pairwise

import numpy as np
import pandas as pd
import pyarrow.compute as pc

from priortab.errors import InputError
from priortab.io.blocks import Block, Cells, Row
from priortab.io.limits import TABLE_CELLS, check_count
from priortab.io.notation import is_number


@dataclass
class Grid(Cells):
    """The rows below a header, which is on `line`."""

    line: int = 0
    names: list[str] = field(default_factory=list)

    def without_header(self, names: list[str]) -> "Grid":
        """This table, where what was taken for its header is a row like the others."""
        blocks = chain([Block.of_rows([(self.line, self.names)])], self.blocks)
        return replace(self, blocks=blocks, names=names, _head=None)

    def select(self, columns: Sequence[int]) -> "Grid":
        """This table with only these columns, and without the rows that are then empty."""
        blocks = (block.select(columns) for block in self.blocks)
        return replace(self, blocks=blocks, names=[self.names[i] for i in columns], _head=None)

    def sized_blocks(self, width: int, most: int, what: str) -> Iterator[Block]:
        """The blocks, unless `width` cells of each row come to more than `most`."""
        rows = self.count_rows(most // width + self.line) - self.line
        check_count(rows * width, most, what, self.origin)
        rows = 0
        for block in self.blocks:
            rows += len(block)
            check_count(rows * width, most, what, self.origin)
            yield block

    def texts(self, columns: Sequence[int]) -> pd.DataFrame:
        """These columns as they are written, indexed by line."""
        blocks = self.sized_blocks(len(columns), TABLE_CELLS, "cells")
        parts = [pd.DataFrame(each.texts(columns), each.lines) for each in blocks if len(each)]
        if not parts:
            raise InputError(f"{self.origin} has a header and no rows; check that the file is complete")
        return pd.concat(parts).set_axis([self.names[i] for i in columns], axis=1).rename_axis("line")


def find_table(cells: Cells, header_row: int | None = None, pad: bool = True) -> Grid:
    """The table in a file. Rows that end early are filled with empty cells, or refused without `pad`."""
    if header_row is not None:
        cells.skip_to(header_row)
    if not (head := cells.head()):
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

    body = _body(cells, line, names, margin, pad)
    return Grid(cells.origin, body, cells.delimiter, cells.counts, line=line, names=names)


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
        value, *later = (each[-1] for _, each in below)
        return len(below[0][1]) == 2 and (is_number(value) or value in later)
    return 2 * (_filled(row) + (not row[0])) > widest and not _is_title(rows[:3])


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


def _body(cells: Cells, line: int, names: list[str], margin: int, pad: bool) -> Iterator[Block]:
    """The blocks below the header, without comments, repeats of the header, footnotes and the left margin."""
    width = len(names)
    blocks = filter(len, (_without_asides(each[each.lines > line], names, margin) for each in cells.blocks))
    for block, following in pairwise(chain(blocks, [None])):
        assert block is not None
        while following is None and width > 1 and len(block) and _is_sentence(block[-1:], margin):
            block = block[:-1]
        outside = block.filled() > block.filled(margin + width) - block.filled(margin)
        for number, row in block[outside | ((block.widths < margin + width) & (not pad))].rows():
            raise InputError(
                f"{cells.origin}, line {number}: {len(row) - margin} cells under a header of {width}; mend that "
                "line, or set `header_row` to the line that holds the column names"
            )
        yield replace(block, starts=block.starts + margin, widths=block.widths - margin)


def _without_asides(block: Block, names: list[str], margin: int) -> Block:
    first = block.pick([0])
    doubtful = pc.or_(pc.starts_with(first, "#"), pc.starts_with(first, "!"))
    dropped = pc.or_(doubtful, pc.equal(block.pick([margin]), names[0])).to_numpy(False, writable=True)
    for i, (_, row) in zip(np.flatnonzero(dropped), block[dropped].rows(), strict=True):
        # "#12" is an ID, and so is "#a" beside a value.
        is_id = " " not in row[0] and (_filled(row) > 1 or re.fullmatch(r"#[\w.-]*\d", row[0]))
        is_aside = _is_comment(row) and _filled(row) < len(names) and not is_id
        dropped[i] = is_aside or row[margin : margin + len(names)] == names
    return block[~dropped]


def _is_sentence(row: Block, margin: int) -> bool:
    return row.filled()[0] == 1 and " " in row.pick([margin])[0].as_py()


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
