"""Reading many count files of one layout quickly, once the first has been understood."""

from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.csv

NAMES = "f0"  # what pyarrow calls the first column
BLOCK_BYTES, MAX_BYTES = 2**21, 2**26


@dataclass(frozen=True)
class CountTemplate:
    """A tab-separated file's text above its rows, its rows' names, and the column that holds its counts."""

    head: bytes
    names: pa.ChunkedArray
    column: pa.Field

    @classmethod
    def of(cls, path: Path, names: np.ndarray, counts: np.ndarray) -> Self | None:
        """Describe a file, if its last lines start with the `names` read from it, and one column has the `counts`."""
        data = _content(path)
        lines_above = data.count(b"\n", 0, -1) + 1 - len(counts)
        head = b"".join(line + b"\n" for line in data.split(b"\n", max(lines_above, 0))[:-1])
        table = _parse(data[len(head) :], {NAMES: pa.string()}, [])
        if table is None or not np.array_equal(table[NAMES].to_numpy(), names):
            return None
        found = [
            field
            for field in table.schema
            if field.type in (pa.int64(), pa.float64()) and np.array_equal(_values(table, field), counts)
        ]
        return cls(head, table[NAMES], found[0]) if len(found) == 1 else None

    def read(self, path: Path) -> np.ndarray | None:
        """Return another file's counts, or None unless it has the same head and rows, and a number in each."""
        data, types = _content(path), {NAMES: pa.string(), self.column.name: self.column.type}
        table = _parse(data[len(self.head) :], types, list(types)) if data.startswith(self.head) else None
        if table is None or not table[NAMES].equals(self.names) or table[self.column.name].null_count:
            return None
        return _values(table, self.column)


def _content(path: Path) -> bytes:
    """Return a file's unpacked bytes, or none if it is damaged or large. The full reader then says what is wrong."""
    try:
        with pa.input_stream(path) as stream:
            data = b"".join(islice(iter(partial(stream.read, BLOCK_BYTES), b""), MAX_BYTES // BLOCK_BYTES))
    except (OSError, pa.ArrowInvalid):
        return b""
    return data if len(data) < MAX_BYTES else b""


def _parse(data: bytes, types: dict[str, pa.DataType], columns: list[str]) -> pa.Table | None:
    try:
        return pyarrow.csv.read_csv(
            pa.py_buffer(data),
            pyarrow.csv.ReadOptions(
                autogenerate_column_names=True, use_threads=False, block_size=len(data) + 1
            ),
            pyarrow.csv.ParseOptions(delimiter="\t"),
            pyarrow.csv.ConvertOptions(column_types=types, include_columns=columns),
        )
    except (pa.ArrowInvalid, pa.ArrowKeyError):
        return None


def _values(table: pa.Table, column: pa.Field) -> np.ndarray:
    with np.errstate(over="ignore"):
        return table[column.name].to_numpy().astype(np.float32)
