"""Named or numbered columns of the text files and workbooks that databases publish."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from priortab.errors import InputError, suggestion
from priortab.io.cells import Cells
from priortab.io.layout import find_table
from priortab.io.tables import read_cells
from priortab.io.text import decoding
from priortab.sources.archives import open_data

CHUNK_ROWS = 500_000


def read_columns(
    path: str | Path, columns: Sequence[str] | Sequence[int], member: str = "*", **layout: Any
) -> pd.DataFrame:
    """Read columns of a plain or gzipped table, or of a zip file's `member`. `layout` is as for `stream_columns`."""
    with open_data(path, member) as stream:
        return pd.concat(stream_columns(stream, path, columns, **layout), ignore_index=True)


def stream_columns(
    stream: IO[bytes],
    origin: str | Path,
    columns: Sequence[str] | Sequence[int],
    separator: str = "\t",
    preamble: bytes | None = None,
    quoted: bool = False,
    encoding: str = "utf-8-sig",
) -> Iterator[pd.DataFrame]:
    """Yield chunks of text, with NA for empty cells. Numbered columns mean that there is no header.

    Leading lines that start with `preamble`, and blank ones among them, are skipped.
    """
    if preamble:
        _skip_preamble(stream, preamble)
    text = io.TextIOWrapper(stream, encoding=encoding)
    names = None
    if isinstance(columns[0], str):
        with decoding(origin):
            names = next(csv.reader([text.readline()], delimiter=separator))
        if absent := [str(column) for column in columns if column not in names]:
            raise InputError(
                f'{origin} has no column "{absent[0]}", so `sources` may point at the wrong file; '
                f"{suggestion(absent[0], names)}"
            )
    try:
        with decoding(origin):
            yield from pd.read_csv(
                text,
                sep=separator,
                header=None,
                names=names,
                usecols=list(columns),
                index_col=False,
                dtype=str,
                keep_default_na=False,
                na_values=[""],
                quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
                chunksize=CHUNK_ROWS,
            )
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{origin} has another layout ({error}); check that `sources` points at the right file"
        ) from error


def _skip_preamble(stream: IO[bytes], prefix: bytes) -> None:
    start = 0
    while (line := stream.readline()) and (line.lstrip(b'"').startswith(prefix) or line.isspace()):
        start += len(line)
    stream.seek(start)


def convert_workbook(path: str, sheets: Iterable[str | int], folder: str) -> None:
    """Write each sheet to `folder` as tab-separated text."""
    Path(folder).mkdir(parents=True, exist_ok=True)
    for sheet in sheets:
        with (Path(folder) / f"{sheet}.tsv").open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="\t").writerows(row for _, row in sheet_cells(path, sheet).rows())


def sheet_cells(path: str, sheet: str | int) -> Cells:
    """Read a sheet of a workbook, or of the folder that `convert_workbook` made of it."""
    if not Path(path).is_dir():
        return read_cells(path, sheet)
    cells = read_cells(Path(path) / f"{sheet}.tsv")
    cells.origin = Path(path).name + (f" ({sheet})" if sheet else "")
    return cells


def named_columns(cells: Cells, names: Sequence[str]) -> pd.DataFrame:
    """Read these columns of an upstream table, as text, with NA for empty cells."""
    grid = find_table(cells)
    header = grid.names
    for name in names:
        if name not in header:
            raise InputError(f'{grid.origin} has no column "{name}"; {suggestion(name, header)}')
    table = grid.texts([header.index(name) for name in names])
    return table.where(table != "", None)
