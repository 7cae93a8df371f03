"""A user's own matrices, sample sheet and response table."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.datasets import FilesDataset, TableConfig
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.io.account import Account
from priortab.io.cells import Form, read_cells
from priortab.io.formats import read_matrix
from priortab.io.header import find_table
from priortab.io.matching import id_column, match_ids, matched, refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.responses import read_responses
from priortab.io.tables import as_table, without_repeated_columns
from priortab.paths import locate


@dataclass(frozen=True, eq=False)
class Contents:
    """`annotations` has a line for each sample of the first matrix; `listed` are those that the sheet has."""

    matrices: dict[str, Matrix]
    annotations: pd.DataFrame
    listed: pd.Index
    responses: pd.DataFrame | None


def read(config: FilesDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    account = Account()
    found = read_contents(config, genes, account)
    modalities = {
        name: Modality(found.matrices[name], file.scale, file.min_genes, file.min_cells)
        for name, file in config.matrices.items()
    }
    return assemble(modalities, found.annotations.loc[found.listed], found.responses, config, genes, account)


def read_contents(config: FilesDataset, genes: GeneTable | None, account: Account) -> Contents:
    """The files, with the tables' sample IDs spelt as in the first matrix."""
    sheet, screen, known = read_tables(config)
    matrices: dict[str, Matrix] = {}
    for name, file in config.matrices.items():
        matrices[name] = read_matrix(file, genes, known)
        known.update(matrices[name].samples)
    first = next(iter(matrices.values()))
    wild_type = [
        matrices[name]
        for name, file in config.matrices.items()
        if matrices[name].layout == "MAF" and file.absent_samples == "wild_type"
    ]

    listed = pd.DataFrame(index=pd.Index(first.samples, dtype=object))
    if sheet is not None and config.samples:
        place = config.samples.id_column, config.origin, first.origin
        if first in wild_type:
            _add_wild_type(first, sheet[id_column(sheet, first.samples, *place)].dropna().unique().tolist())
        listed = annotate(sheet, first.samples, *place, account)
    for matrix in wild_type:
        _add_wild_type(matrix, first.samples)
    annotations = listed.reindex(first.samples)
    if first.annotations is not None:
        own = first.annotations.set_axis(first.samples)
        annotations = annotations.join(own.drop(columns=annotations.columns, errors="ignore"))

    responses = None
    if screen is not None and config.responses:
        origin = Path(config.responses.path).name
        responses = read_responses(screen, config.responses, first.samples, origin, first.origin, account)
    return Contents(matrices, annotations, listed.index, responses)


def read_tables(config: FilesDataset) -> tuple[pd.DataFrame | None, pd.DataFrame | None, set[str]]:
    """The sample sheet, the response table, and every text in them that could be a sample's ID."""
    sheet = without_repeated_columns(_table(config.samples), config.origin) if config.samples else None
    screen = _table(config.responses) if config.responses else None
    known = {*_possible_ids(sheet), *_possible_ids(screen), *(() if screen is None else screen.columns)}
    return sheet, screen, known


def annotate(
    sheet: pd.DataFrame, samples: list[str], column: str | None, origin: str, matrix: str, account: Account
) -> pd.DataFrame:
    """A sample sheet's rows for the matrix's samples, indexed by their IDs. The ID column stays, as written."""
    name = id_column(sheet, samples, column, origin, matrix)
    rows = sheet.drop_duplicates()
    account.note("rows", "merged", len(sheet) - len(rows), f"exact copies in {origin}")
    ids = matched(rows[name], samples, origin, account)
    refuse_repeats(ids.dropna(), origin, "; a table of treatments belongs under `responses`")
    account.note("samples", "dropped", rows.loc[ids.isna(), name].dropna(), f"in {origin}, not in {matrix}")
    return rows[ids.notna()].set_axis(pd.Index(ids.dropna().tolist(), dtype=object))


def _table(file: TableConfig) -> pd.DataFrame:
    grid = find_table(read_cells(locate(file.path), Form.of(file)), file.header_row)
    return as_table(grid, decimal=file.decimal)


def _possible_ids(table: pd.DataFrame | None) -> set[str]:
    return (
        set() if table is None else {cell for _, column in table.items() for cell in column.dropna().unique()}
    )


def _add_wild_type(matrix: Matrix, samples: list[str]) -> None:
    present = match_ids(samples, matrix.samples)
    absent = [sample for sample in samples if sample not in present]
    matrix.account.note("samples", "kept", absent, f"not in {matrix.origin}, and declared wild type")
    matrix.values = np.pad(matrix.values, ((0, len(absent)), (0, 0)))
    matrix.samples += absent
