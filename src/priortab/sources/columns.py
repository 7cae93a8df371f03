"""Named or numbered columns of the delimited files that databases publish."""

import csv
import io
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import IO, Any

import pandas as pd

from priortab.errors import InputError, suggestion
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
