"""A file's cells as Arrow arrays, a block of rows at a time, so that its text is never in memory at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from priortab.io.limits import COLUMNS, check_count

# A line number, counted from 1, and that line's cells without surrounding spaces.
Row = tuple[int, list[str]]
HEAD_ROWS, HEAD_CELLS = 200, 400_000


@dataclass(frozen=True)
class Block:
    """Row i is on `lines[i]`, and has `widths[i]` cells from `starts[i]` on. No row is empty.

    The cells are one array, whatever the table's shape: 20,000 columns cost no more than 20,000 rows.
    """

    lines: np.ndarray
    starts: np.ndarray
    widths: np.ndarray
    cells: pa.Array
    filled_before: np.ndarray

    @classmethod
    def of(cls, lines: Iterable[int], rows: pa.Array, trim: bool = True) -> "Block":
        cells = pc.utf8_trim_whitespace(rows.values) if trim else rows.values
        offsets = rows.offsets.to_numpy()
        filled = np.append(0, np.cumsum(pc.binary_length(cells).to_numpy() > 0, dtype=np.int32))
        block = cls(np.asarray(lines), offsets[:-1], np.diff(offsets), cells, filled)
        return block[block.filled() > 0]

    @classmethod
    def of_rows(cls, rows: Sequence[Row]) -> "Block":
        return cls.of([line for line, _ in rows], pa.array([row for _, row in rows], pa.list_(pa.string())))

    def __len__(self) -> int:
        return len(self.lines)

    def __getitem__(self, kept: np.ndarray | slice) -> "Block":
        return replace(self, lines=self.lines[kept], starts=self.starts[kept], widths=self.widths[kept])

    def filled(self, stop: int = COLUMNS) -> np.ndarray:
        """How many of each row's first `stop` cells are not empty."""
        ends = self.starts + np.minimum(self.widths, stop)
        return self.filled_before[ends] - self.filled_before[self.starts]

    def pick(self, columns: Sequence[int] | np.ndarray) -> pa.Array:
        """These columns' cells, row after row, and "" where a row has ended."""
        columns = np.asarray(columns, np.int32)
        positions = (self.starts[:, None] + columns).ravel()
        if not len(positions) or columns.max() < self.widths.min():
            return self.cells.take(positions)
        return self.cells.take(pa.array(positions, mask=(columns >= self.widths[:, None]).ravel())).fill_null(
            ""
        )

    def select(self, columns: Sequence[int]) -> "Block":
        offsets = np.arange(len(self) + 1, dtype=np.int32) * len(columns)
        return Block.of(self.lines, pa.ListArray.from_arrays(offsets, self.pick(columns)), trim=False)

    def texts(self, columns: Sequence[int]) -> np.ndarray:
        return self.pick(columns).to_numpy(zero_copy_only=False).reshape(len(self), len(columns))

    def rows(self) -> Iterator[Row]:
        for line, start, width in zip(self.lines.tolist(), self.starts, self.widths, strict=True):
            yield line, self.cells.slice(start, width).to_numpy(zero_copy_only=False).tolist()


@dataclass
class Cells:
    """`blocks` can be gone through once. `counts` adds up to the number of rows, without splitting them."""

    origin: str
    blocks: Iterator[Block]
    delimiter: str = ""  # empty for workbooks and Parquet
    counts: Iterator[int] = field(default_factory=lambda: iter(()))
    _counted: int = 0
    _head: list[Row] | None = None

    @classmethod
    def of_rows(cls, origin: str, rows: Iterable[Row]) -> "Cells":
        rows = iter(rows)
        return cls(origin, map(Block.of_rows, iter(lambda: list(islice(rows, HEAD_ROWS)), [])))

    def head(self) -> list[Row]:
        """The first rows, which stay among the blocks."""
        if self._head is None:
            self._head, seen, room = [], [], HEAD_ROWS
            for block in self.blocks:
                seen.append(block)
                widest = int(block.widths.max(initial=1))
                check_count(widest, COLUMNS, "columns", self.origin)
                room = min(room, max(HEAD_CELLS // widest, 8))
                self._head += block[: max(room - len(self._head), 0)].rows()
                if len(self._head) >= room:
                    break
            self.blocks = chain(seen, self.blocks)
        return self._head

    def skip_to(self, line: int) -> None:
        self.blocks, self._head = (block[block.lines >= line] for block in self.blocks), None

    def count_rows(self, most: int) -> int:
        """The number of rows, or one more than `most`; 0 for a stream that can be read only once."""
        while self._counted <= most and (count := next(self.counts, None)) is not None:
            self._counted += count
        return min(self._counted, most + 1)
