"""GEO's series matrices and DataSets, which hold both values and samples, and the SOFT layout that they share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from io import TextIOWrapper
from itertools import chain, compress
from pathlib import Path
from typing import IO, cast

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile, TableConfig
from priortab.errors import InputError, listing
from priortab.io.account import ProcessingLog
from priortab.io.formats.characteristics import SAMPLE_CHANNEL, by_key
from priortab.io.layout import Grid, find_table
from priortab.io.matrix import Matrix
from priortab.io.orientation import table_matrix
from priortab.io.tables import is_text, tidy
from priortab.io.text import TextCells, chunks, open_text

FIRST_LINE = re.compile(r'\s*"?(!(Series|Sample|Platform)_|\^(DATABASE|DATASET|PLATFORM|SERIES|Annotation))')
TABLE_END = re.compile(r'^"?!\w+_table_end', re.MULTILINE)
ESCAPE = re.compile(r"\\x[89a-f][\da-f]")
MIRRORED = -0.5  # a correlation of mean log ratios
NUMBERED_PROBES = "GEO table of numbered probes"
# What a series says of its samples besides their characteristics. The rest is protocols and addresses.
FIELDS = ["geo_accession", "title", "source_name_ch1", "source_name_ch2", "description", "organism_ch1"]
FIELDS += ["platform_id", "submission_date", "instrument_model", "library_strategy"]


def is_geo(path: Path, encoding: str | None = None) -> bool:
    """Test whether a file starts as GEO's do."""
    if not is_text(path):
        return False
    with _open_as_served(path, encoding) as file:
        return bool(FIRST_LINE.match(file.read(100)))


@contextmanager
def open_soft(path: Path, encoding: str | None = None) -> Iterator[tuple[list[str], Grid]]:
    """Yield the lines above a file's first table, and that table."""
    with _open_as_served(path, encoding) as file:
        start = file.read(100_000)
    # GEO ends its lines with LF, and leaves submitters' CRs inside cells. An old Mac saves with CR alone.
    with _open_as_served(path, encoding, "\n" if "\n" in start or "\r" not in start else None) as file:
        lines = []
        while (line := file.readline()) and not re.match(r'"?!\w+_table_begin', line):
            lines.append(_without_returns(line).rstrip("\n"))
        if not line:
            raise InputError(f"{path.name} has no table of GEO's, so it may be cut off; download it again")
        texts = _until_end(file, path.name)
        # Empty lines keep the line numbers.
        first = "\n" * (len(lines) + 1) + next(texts)
        cells = TextCells(chain([first], texts), path.name, "\t", quoted=False)
        yield lines, find_table(cells, len(lines) + 2)


@contextmanager
def _open_as_served(path: Path, encoding: str | None, newline: str | None = "\n") -> Iterator[IO[str]]:
    """Open text in which stray bytes, which GEO passes on from submitters, stand as escapes such as \\xb0."""
    with open_text(path, encoding) as file:
        cast(TextIOWrapper, file).reconfigure(errors="backslashreplace", newline=newline)
        yield file


def _without_returns(text: str) -> str:
    return re.sub(r"\r+\n", "\n", text).replace("\r", " ") if "\r" in text else text


def read_geo(path: Path, file: MatrixFile) -> Matrix:
    """Read the values of a series matrix or a DataSet, with its samples' descriptions."""
    with open_soft(path, file.encoding) as (lines, grid):
        account = ProcessingLog()
        samples = _samples(lines, file, path.name, account)
        if not grid.head():
            supplements = (url.rpartition("/")[2] for url in field(lines, "Series_supplementary_file"))
            raise InputError(
                f"{path.name} has no values, as is usual for sequencing; `priortab init --geo` fetches NCBI's "
                f"counts. Or give this file as --samples, and as --matrix the authors' own table "
                f"({listing(supplements) or 'the series lists none'})"
            )
        if "IDENTIFIER" in grid.names:  # a DataSet, whose full form ends with the probes' descriptions
            grid = grid.select([i for i, name in enumerate(grid.names) if i < 2 or name.startswith("GSM")])
        columns = file.model_copy(update={"samples_in": "columns", "decimal": file.decimal or "."})
        matrix = replace(table_matrix(grid, columns, None, ()), layout="GEO table")
    if not file.gene_map and matrix.labels.iloc[:, 0].str.isdigit().all():
        matrix.layout = NUMBERED_PROBES
        warning = f"the numbers that name the features of {path.name} may be probes', and not Entrez IDs"
        account.note("warning", "kept", 1, f"{warning}; give the platform's table as `gene_map`")
    matrix.annotations = samples.reindex(matrix.samples)
    if SAMPLE_CHANNEL in samples:
        _undo_dye_swaps(matrix, (matrix.annotations[SAMPLE_CHANNEL] == "ch2").to_numpy())
    matrix.account.entries += account.entries
    if "title" in samples:
        matrix.spellings.append(samples["title"].dropna().to_dict())
    return matrix


def _undo_dye_swaps(matrix: Matrix, is_swapped: np.ndarray) -> None:
    """Negate the log ratios of swapped arrays, unless the submitter has.

    Every array shows how the reference differs from the samples, so swapped ones mirror the rest until then.
    """
    swapped, others = (pd.DataFrame(matrix.values[rows]).mean() for rows in (is_swapped, ~is_swapped))
    if (matrix.values < 0).any() and swapped.corr(others) < MIRRORED:
        matrix.values[is_swapped] *= -1
        warning = (
            f"the dye swaps of {matrix.origin} mirror its other arrays, so their log ratios were negated"
        )
        matrix.account.note("warning", "mapped", list(compress(matrix.samples, is_swapped)), warning)


def read_geo_samples(path: Path, file: TableConfig, account: ProcessingLog | None = None) -> pd.DataFrame:
    """Return a row for each sample, indexed by its accession."""
    with open_soft(path, file.encoding) as (lines, _):
        samples = _samples(lines, file, path.name, account)
    if samples.empty:
        raise InputError(f"{path.name} describes no samples; give the series matrix as GEO serves it")
    return samples


def field(lines: list[str], name: str) -> list[str]:
    """Return the values of a line such as `!Series_type`, in a series matrix or in SOFT."""
    return [value for key, values in _fields(lines) if key.casefold() == name.casefold() for value in values]


def _fields(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    for line in lines:
        if found := re.match(r'"?!(\w+)"?( = |\t)', line):
            cells = line[found.end() :].split("\t")
            yield found[1], [re.sub(r'^"|"$', "", cell).replace('""', '"').strip() for cell in cells]


def _samples(lines: list[str], file: TableConfig, origin: str, account: ProcessingLog | None) -> pd.DataFrame:
    table = _of_series(lines, origin) if field(lines, "Sample_geo_accession") else _of_dataset(lines)
    if any(line.startswith(("^PLATFORM", "^Annotation")) for line in lines):
        raise InputError(
            f"{origin} describes a platform; give GSE..._series_matrix.txt.gz, with this file as its `gene_map`"
        )
    if account and (escaped := [name for name in table if ESCAPE.search(" ".join([name, *table[name]]))]):
        warning = f"{origin} has bytes that are not text, shown as \\xNN; give its `encoding`, such as cp1252"
        account.note("warning", "kept", escaped, warning)
    return tidy(table, origin, file, account)


def _of_series(lines: list[str], origin: str) -> pd.DataFrame:
    ids = field(lines, "Sample_geo_accession")
    rows = [
        (key.removeprefix("Sample_"), cells) for key, cells in _fields(lines) if key.startswith("Sample_")
    ]
    rows = [(key, cells) for key, cells in rows if key in FIELDS or key.startswith("characteristics")]
    for key, cells in rows:
        if any(cells[len(ids) :]) or len(cells) < len(ids):
            raise InputError(
                f"{origin}: !Sample_{key} has {len(cells)} cells for {len(ids)} samples; download it again"
            )
    # Only the first line of a description is kept.
    rows = [
        (key, cells) for i, (key, cells) in enumerate(rows) if key not in FIELDS or key not in dict(rows[:i])
    ]
    table = pd.DataFrame([cells[: len(ids)] for _, cells in rows], [key for key, _ in rows], ids).T
    return by_key(table, keep_aligned=False).fillna("")


def _of_dataset(lines: list[str]) -> pd.DataFrame:
    """Tabulate a DataSet's subsets, which list the samples that have each value of each variable."""
    samples: dict[str, dict[str, str]] = {}
    parts = (field(lines, f"subset_{key}") for key in ("type", "description", "sample_id"))
    for variable, value, ids in zip(*parts, strict=False):
        for sample in map(str.strip, ids.split(",")):
            samples.setdefault(sample, {"geo_accession": sample})[variable] = value
    return pd.DataFrame.from_dict(samples, orient="index").fillna("")


def _until_end(file: IO[str], origin: str) -> Iterator[str]:
    for chunk in map(_without_returns, chunks(file, origin)):
        if end := TABLE_END.search(chunk):
            yield chunk[: end.start()]
            return
        yield chunk
    raise InputError(f"{origin} is cut off, as its table has no closing line; download it again")
