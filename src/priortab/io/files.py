"""A cohort's matrices, sample sheet and response table, from files or from memory, with their IDs matched."""

from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

import numpy as np
import pandas as pd

from priortab.config.datasets import FilesDataset, TableConfig
from priortab.errors import InputError
from priortab.io.account import Account
from priortab.io.formats import read_matrix
from priortab.io.frames import INDEX, InMemory, frame_table
from priortab.io.layout import find_table
from priortab.io.matching import SAMPLE_HEADING, check_overlap, id_column, match_ids, matched, refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.orientation import Genes
from priortab.io.responses import read_responses
from priortab.io.tables import as_table, read_cells, without_repeated_columns
from priortab.paths import locate

File = TypeVar("File", bound=TableConfig)


@dataclass(frozen=True, eq=False)
class Contents:
    """`annotations` has a line for each sample of the first matrix; `listed` are those that the sheet has."""

    matrices: dict[str, Matrix]
    annotations: pd.DataFrame
    listed: pd.Index
    responses: pd.DataFrame | None


def read_contents(
    config: FilesDataset, genes: Genes | None, account: Account, given: InMemory | None = None
) -> Contents:
    """The files, with the tables' sample IDs spelt as in the first matrix.

    A `path` that is a key of `given` is taken from there, and what it holds is left unchanged.
    """
    sheet, screen, known = read_tables(config, given, account)
    matrices: dict[str, Matrix] = {}
    for name, file in config.matrices.items():
        matrices[name] = read_matrix(file, genes, known, given)
        known.update(matrices[name].samples)
    first = next(iter(matrices.values()))
    wild_type = [
        matrices[name]
        for name, file in config.matrices.items()
        if matrices[name].layout == "MAF" and file.absent_samples == "wild_type"
    ]

    listed = pd.DataFrame(index=pd.Index(first.samples, dtype=object))
    if sheet is not None and config.samples:
        sheet, keys = _ids_in_index(sheet, config.samples, first.samples)
        ids = id_column(sheet, first.samples, keys.id_column, config.origin, first.origin)
        if first in wild_type:
            _add_wild_type(first, sheet[ids].dropna().unique().tolist())
        if ids == INDEX:
            _check_same_order(sheet, first, config.origin)
        check_overlap(sheet[ids], first.samples, config.origin, first.origin, account, keys.allow_unmatched)
        listed = _annotate(sheet, ids, first, config.origin, account).drop(columns=INDEX, errors="ignore")
    for matrix in wild_type:
        _add_wild_type(matrix, first.samples)
    annotations = listed.reindex(first.samples)
    if first.annotations is not None:
        own = first.annotations.set_axis(first.samples)
        annotations = annotations.join(own.drop(columns=annotations.columns, errors="ignore"))

    responses = None
    if screen is not None and config.responses:
        origin = Path(config.responses.path).name
        screen, layout = _ids_in_index(screen, config.responses, first.samples)
        responses = read_responses(screen, layout, first.samples, origin, first.origin, account)
    return Contents(matrices, annotations, listed.index, responses)


def read_tables(
    config: FilesDataset, given: InMemory | None = None, account: Account | None = None
) -> tuple[pd.DataFrame | None, pd.DataFrame | None, set[str]]:
    """The sample sheet, the response table, and every text in them that could be a sample's ID."""
    sheet = (
        without_repeated_columns(_table(config.samples, given, account), config.origin)
        if config.samples
        else None
    )
    screen = _table(config.responses, given, account) if config.responses else None
    known = {*_possible_ids(sheet), *_possible_ids(screen), *(() if screen is None else screen.columns)}
    return sheet, screen, known


def _annotate(sheet: pd.DataFrame, name: str, matrix: Matrix, origin: str, account: Account) -> pd.DataFrame:
    """A sample sheet's rows for the matrix's samples, indexed by their IDs. The ID column stays, as written."""
    rows = sheet.drop_duplicates()
    account.note("rows", "merged", len(sheet) - len(rows), f"exact copies in {origin}")
    ids = matched(rows[name], matrix.samples, origin, account)
    refuse_repeats(ids.dropna(), origin, "; a table of treatments belongs under `responses`")
    account.note(
        "samples", "dropped", rows.loc[ids.isna(), name].dropna(), f"in {origin}, not in {matrix.origin}"
    )
    return rows[ids.notna()].set_axis(pd.Index(ids.dropna().tolist(), dtype=object))


def _ids_in_index(table: pd.DataFrame, file: File, samples: list[str]) -> tuple[pd.DataFrame, File]:
    """Make a DataFrame's unnamed index its `id_column` if it holds the IDs, or drop it if it only numbers rows."""
    if INDEX not in table or file.id_column == INDEX:
        return table, file
    ids, others = table[INDEX].dropna(), table.drop(columns=INDEX)
    found = len(match_ids(ids, samples))
    rivals = [
        (str(name), column, len(match_ids(column.dropna(), samples))) for name, column in others.items()
    ]
    if numbered := bool(ids.str.isdigit().all()):
        # Row numbers match numeric IDs by chance, so they must fit wholly, and no column may fit instead.
        holds_ids = found == min(ids.nunique(), len(samples)) and not any(
            count and (SAMPLE_HEADING.fullmatch(name) or (2 * count > found and column.is_unique))
            for name, column, count in rivals
        )
    else:
        holds_ids = found >= max([1, *(count for _, _, count in rivals)])
    if holds_ids and not file.id_column:
        return table, file.model_copy(update={"id_column": INDEX})
    return (others if numbered and not others.empty else table), file


def _check_same_order(sheet: pd.DataFrame, matrix: Matrix, origin: str) -> None:
    """Refuse to join by row numbers where a column that both tables have, such as numeric IDs, contradicts them."""
    rows, features = pd.Index(matrix.samples).get_indexer(sheet[INDEX]), matrix.labels.iloc[:, 0]
    if not isinstance(matrix.values, np.ndarray) or not sheet[INDEX].str.isdigit().all():
        return
    for column, name in features[features.isin(sheet.columns)].items():
        listed = pd.to_numeric(sheet[name], errors="coerce")[rows >= 0]
        if listed.is_unique and not np.allclose(
            listed, matrix.values[rows[rows >= 0], column], equal_nan=True
        ):
            raise InputError(
                f'{matrix.origin} and {origin} differ in "{name}" on rows of the same number; put the sample '
                "IDs in the index of both, or set `id_column` for both"
            )


def _table(file: TableConfig, given: InMemory | None, account: Account | None) -> pd.DataFrame:
    if given and file.path in given:
        return frame_table(given[file.path], file, Path(file.path).name, account)
    grid = find_table(read_cells(locate(file.path), file.sheet, file.encoding), file.header_row)
    return as_table(grid, file.decimal, file.not_missing, account)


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
