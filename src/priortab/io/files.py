"""A cohort's matrices, sample sheets and response table, from files or from memory, with their IDs matched."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.datasets import FilesDataset, TableConfig, as_sheets
from priortab.io.account import ProcessingLog
from priortab.io.formats.characteristics import by_key
from priortab.io.formats.geo import is_geo, read_geo_samples
from priortab.io.frames import InMemory, frame_table
from priortab.io.layout import find_table
from priortab.io.matching import match_ids
from priortab.io.matrices import read_matrix
from priortab.io.matrix import Matrix
from priortab.io.orientation import Genes
from priortab.io.responses import read_responses
from priortab.io.sheets import Sheet, all_annotations, ids_in_index, join_sheets
from priortab.io.tables import as_table, read_cells, tidy, without_repeated_columns
from priortab.paths import locate


@dataclass(frozen=True, eq=False)
class Contents:
    """`annotations` has a line for each sample of the first matrix; `listed` are those that a sheet has."""

    matrices: dict[str, Matrix]
    annotations: pd.DataFrame
    listed: pd.Index
    responses: pd.DataFrame | None


def read_contents(
    config: FilesDataset, genes: Genes | None, account: ProcessingLog, in_memory: InMemory | None = None
) -> Contents:
    """Read a dataset's files, and spell the tables' sample IDs as the first matrix does.

    A `path` that is a key of `in_memory` is taken from there, and what it holds is left unchanged.
    """
    sheets, screen, known = read_tables(config, in_memory, account)
    matrices: dict[str, Matrix] = {}
    for name, file in config.matrices.items():
        matrices[name] = read_matrix(file, genes, known, in_memory)
        known.update(matrices[name].samples)
    first = next(iter(matrices.values()))
    wild_type = [
        matrices[name]
        for name, file in config.matrices.items()
        if matrices[name].layout == "MAF" and file.absent_samples == "wild_type"
    ]

    def on_ids(ids: list[str]) -> None:
        if first in wild_type:
            _add_wild_type(first, ids)

    listed = join_sheets(sheets, first, account, on_ids) if sheets else pd.DataFrame(index=first.samples)
    # A sheet may have given the samples other names than the file's.
    excluded = pd.Index(first.samples).isin(next(iter(config.matrices.values())).exclude)
    first.drop_samples(excluded, f"excluded from {first.origin}")
    listed = listed[listed.index.isin(first.samples)]
    for matrix in wild_type:
        _add_wild_type(matrix, first.samples)

    responses = None
    if screen is not None and config.responses:
        origin = Path(config.responses.path).name
        screen, layout = ids_in_index(screen, config.responses, first.samples)
        responses = read_responses(screen, layout, first.samples, origin, first.origin, account)
    return Contents(matrices, all_annotations(listed, first), listed.index, responses)


def read_tables(
    config: FilesDataset, in_memory: InMemory | None = None, account: ProcessingLog | None = None
) -> tuple[list[Sheet], pd.DataFrame | None, set[str]]:
    """Return the sample sheets, the response table, and every text in them that could be a sample's ID."""
    sheets = [Sheet(_sheet(file, in_memory, account), file) for file in as_sheets(config.samples)]
    screen = _table(config.responses, in_memory, account) if config.responses else None
    known = {cell for sheet in sheets for cell in pd.unique(sheet.table.to_numpy().ravel())}
    if screen is not None:
        known.update(screen.columns, pd.unique(screen.to_numpy().ravel()))
    return sheets, screen, {cell for cell in known if pd.notna(cell)}


def _sheet(file: TableConfig, in_memory: InMemory | None, account: ProcessingLog | None) -> pd.DataFrame:
    path = Path(locate(file.path))
    if file.path not in (in_memory or ()) and is_geo(path, file.encoding):
        return read_geo_samples(path, file, account)
    table = _table(file, in_memory, account)
    if (keyed := by_key(table)) is not table:
        table = tidy(keyed.fillna(""), path.name, file)
    return without_repeated_columns(table, path.name)


def _table(file: TableConfig, in_memory: InMemory | None, account: ProcessingLog | None) -> pd.DataFrame:
    if in_memory and file.path in in_memory:
        return frame_table(in_memory[file.path], file, Path(file.path).name, account)
    grid = find_table(read_cells(locate(file.path), file.sheet, file.encoding), file.header_row)
    return as_table(grid, file, account)


def _add_wild_type(matrix: Matrix, samples: list[str]) -> None:
    present = match_ids(samples, matrix.samples)
    absent = [sample for sample in samples if sample not in present]
    matrix.account.note("samples", "kept", absent, f"not in {matrix.origin}, and declared wild type")
    matrix.values = np.pad(matrix.values, ((0, len(absent)), (0, 0)))
    matrix.samples += absent
