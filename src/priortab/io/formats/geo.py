"""GEO's series matrices and DataSets, which hold both values and samples, and the SOFT layout that they share."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import IO

import pandas as pd

from priortab.config.datasets import MatrixFile, TableConfig
from priortab.errors import InputError, listing
from priortab.io.account import Account
from priortab.io.formats.characteristics import by_key
from priortab.io.layout import Grid, find_table
from priortab.io.matrix import Matrix
from priortab.io.orientation import table_matrix
from priortab.io.tables import is_text, note_missing, tidy
from priortab.io.text import chunks, open_text, split_text

FIRST_LINE = re.compile(r'\s*"?(!(Series|Sample|Platform)_|\^(DATABASE|DATASET|PLATFORM|SERIES|Annotation))')
TABLE_END = re.compile(r'^"?!\w+_table_end', re.MULTILINE)
NUMBERED_PROBES = "GEO table of numbered probes"
# What a series says of its samples besides their characteristics. The rest is protocols and addresses.
FIELDS = ["geo_accession", "title", "source_name_ch1", "source_name_ch2", "description", "organism_ch1"]
FIELDS += ["platform_id", "submission_date", "instrument_model", "library_strategy"]


def is_geo(path: Path, encoding: str | None = None) -> bool:
    if not is_text(path):
        return False
    with open_text(path, encoding) as file:
        return bool(FIRST_LINE.match(file.read(100)))


@contextmanager
def open_soft(path: Path, encoding: str | None = None) -> Iterator[tuple[list[str], Grid]]:
    """The lines above a file's first table, and that table."""
    with open_text(path, encoding) as file:
        lines = []
        while (line := file.readline()) and not re.match(r'"?!\w+_table_begin', line):
            lines.append(line.rstrip("\n"))
        if not line:
            raise InputError(f"{path.name} has no table of GEO's, so it may be cut off; download it again")
        texts = _until_end(file, path.name)
        # Empty lines keep the line numbers.
        first = "\n" * (len(lines) + 1) + next(texts)
        cells = split_text(chain([first], texts), path.name, "\t", quoted=False)
        yield lines, find_table(cells, len(lines) + 2)


def read_geo(path: Path, file: MatrixFile) -> Matrix:
    with open_soft(path, file.encoding) as (lines, grid):
        account = Account()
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
    matrix.account.entries += account.entries
    if "title" in samples:
        matrix.spellings.append(samples["title"].dropna().to_dict())
    return matrix


def read_geo_samples(path: Path, file: TableConfig, account: Account | None = None) -> pd.DataFrame:
    """A line for each sample, indexed by its accession."""
    with open_soft(path, file.encoding) as (lines, _):
        samples = _samples(lines, file, path.name, account)
    if samples.empty:
        raise InputError(f"{path.name} describes no samples; give the series matrix as GEO serves it")
    return samples


def field(lines: list[str], name: str) -> list[str]:
    """The values of a line such as `!Series_type`, in a series matrix or in SOFT."""
    return [value for key, values in _fields(lines) if key.casefold() == name.casefold() for value in values]


def _fields(lines: list[str]) -> Iterator[tuple[str, list[str]]]:
    for line in lines:
        if found := re.match(r'"?!(\w+)"?( = |\t)', line):
            cells = line[found.end() :].split("\t")
            yield found[1], [re.sub(r'^"|"$', "", cell).replace('""', '"').strip() for cell in cells]


def _samples(lines: list[str], file: TableConfig, origin: str, account: Account | None) -> pd.DataFrame:
    table = _of_series(lines, origin) if field(lines, "Sample_geo_accession") else _of_dataset(lines)
    if any(line.startswith(("^PLATFORM", "^Annotation")) for line in lines):
        raise InputError(
            f"{origin} describes a platform; give GSE..._series_matrix.txt.gz, with this file as its `gene_map`"
        )
    tidied = tidy(table, origin, ",", file.decimal, file.not_missing)
    note_missing(table, tidied, origin, account)
    return tidied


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
    """A DataSet lists, for each value of each variable, the samples that have it."""
    samples: dict[str, dict[str, str]] = {}
    parts = (field(lines, f"subset_{key}") for key in ("type", "description", "sample_id"))
    for variable, value, ids in zip(*parts, strict=False):
        for sample in map(str.strip, ids.split(",")):
            samples.setdefault(sample, {"geo_accession": sample})[variable] = value
    return pd.DataFrame.from_dict(samples, orient="index").fillna("")


def _until_end(file: IO[str], origin: str) -> Iterator[str]:
    for chunk in chunks(file, origin):
        if end := TABLE_END.search(chunk):
            yield chunk[: end.start()]
            return
        yield chunk
    raise InputError(f"{origin} is cut off, as its table has no closing line; download it again")
