"""A file's cells, read a part at a time so that its whole text is never in memory."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, dropwhile, islice

import numpy as np
import pyarrow as pa

from priortab.io.limits import COLUMNS, check_count

# A line number, counted from 1, and that line's cells without surrounding spaces.
Row = tuple[int, list[str]]
Columns = Sequence[int] | np.ndarray
MIN_BATCH_ROWS, MAX_HEAD_ROWS, BATCH_CELLS = 16, 200, 400_000


@dataclass(frozen=True)
class Chunk:
    """A rectangle of text. Row i is on `lines[i]`, and its cell j is `cells[positions[i, j]]`.

    The cells are one array, so 20,000 columns cost no more to convert than 20,000 rows.
    """

    lines: np.ndarray
    cells: pa.Array
    positions: np.ndarray

    @classmethod
    def of_rows(cls, rows: Sequence[Row]) -> "Chunk":
        """Build a chunk from rows of equal length."""
        cells = pa.array(list(chain.from_iterable(row for _, row in rows)), pa.string())
        return cls(np.array([line for line, _ in rows]), cells, np.arange(len(cells)).reshape(len(rows), -1))

    def select(self, columns: Columns) -> "Chunk":
        return replace(self, positions=self.positions[:, columns])

    def take(self, rows: np.ndarray) -> "Chunk":
        return replace(self, lines=self.lines[rows], positions=self.positions[rows])

    def flat(self) -> pa.Array:
        """Return the cells, row after row."""
        return self.cells.take(self.positions.ravel())

    def texts(self) -> np.ndarray:
        """Return rows x columns of Python strings."""
        # One column names each row anew. Several, as in a long table, repeat their texts, which are then shared.
        texts = self.flat().to_pandas(deduplicate_objects=self.positions.shape[1] > 1)
        return texts.to_numpy(object).reshape(self.positions.shape)

    def rows(self) -> list[Row]:
        return list(zip(self.lines.tolist(), self.texts().tolist(), strict=True))


class Cells:
    """A file's rows, without the empty ones. They can be read once. Only text files have a `delimiter`."""

    def __init__(self, origin: str, rows: Iterable[Row], delimiter: str = "") -> None:
        self.origin, self.delimiter = origin, delimiter
        # Counts the file's rows without splitting them, or gives 0 where that is not possible.
        self.count_rows: Callable[[], int] = lambda: 0
        self._rows: Iterator[Row] = (row for row in rows if any(row[1]))
        self._head: list[Row] = []

    def head(self) -> list[Row]:
        """Return the first rows, from which the layout is judged. They are not used up."""
        widest = max((len(row) for _, row in self._head), default=1)
        while len(self._head) < min(MAX_HEAD_ROWS, _batch_rows(widest)) and (row := next(self._rows, None)):
            widest = max(widest, len(row[1]))
            check_count(widest, COLUMNS, "columns", self.origin)
            self._head.append(row)
        return self._head

    def skip_to(self, line: int) -> None:
        """Leave out the rows above this line."""
        self._head = [row for row in self._head if row[0] >= line]
        self._rows = dropwhile(lambda row: row[0] < line, self._rows)

    def put_back(self, row: Row) -> None:
        self._head.insert(0, row)

    def rows(self) -> Iterator[Row]:
        return chain(self._head, self._rows)

    def parts(self) -> Iterator[list[Row] | Chunk]:
        """Yield all rows, in batches."""
        if head := self.head():
            yield head
            yield from self._parts_below_head(usual_length(head))

    def _parts_below_head(self, width: int) -> Iterator[list[Row] | Chunk]:
        while batch := list(islice(self._rows, _batch_rows(width))):
            yield batch


def usual_length(rows: list[Row]) -> int:
    return Counter(len(row) for _, row in rows).most_common(1)[0][0]


def _batch_rows(width: int) -> int:
    return max(BATCH_CELLS // width, MIN_BATCH_ROWS)
