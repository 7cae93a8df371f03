"""Parquet files, whose footer gives their shape before anything is loaded."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa

from priortab.errors import InputError
from priortab.io.cells import Cells
from priortab.io.limits import COLUMNS, check_count
from priortab.io.notation import as_text, as_texts

PARQUET = (".parquet", ".pq")


@contextmanager
def open_parquet(path: Path, most: int, what: str) -> Iterator[Any]:
    """Open the file, unless it has more than `most` cells."""
    from pyarrow.parquet import ParquetFile

    try:
        with ParquetFile(path) as file:
            check_count(file.metadata.num_columns, COLUMNS, "columns", path.name)
            check_count(file.metadata.num_rows * file.metadata.num_columns, most, what, path.name)
            yield file
    except (OSError, pa.ArrowException) as error:
        raise InputError(f"{path.name} is not a readable Parquet file ({error}); export it again") from error


def is_positional(index: pd.Index) -> bool:
    """Test whether an index may be pandas' own numbering of rows."""
    return index.name is None and pd.api.types.is_integer_dtype(index)


def frame_cells(table: pd.DataFrame, origin: str) -> Cells:
    """Convert a DataFrame to the cells that a text file would hold."""
    if not is_positional(table.index):
        table = table.reset_index(names=[name or "" for name in table.index.names], allow_duplicates=True)
    rows = [list(map(as_text, table.columns)), *as_texts(table).to_numpy().tolist()]
    return Cells(origin, enumerate(rows, 1))
