"""A matrix of any accepted form."""

from collections.abc import Callable, Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.blocks import Cells
from priortab.io.count_files import read_count_file, read_count_folder
from priortab.io.frames import InMemory, frame_numbers
from priortab.io.gct import read_gct
from priortab.io.h5ad import anndata_matrix, read_h5ad
from priortab.io.layout import find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, check_count, check_file_size
from priortab.io.matching import refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.mutations import is_maf, read_maf_file
from priortab.io.notation import MISSING
from priortab.io.orientation import Genes, check_rows, drop_summaries, oriented, table_matrix
from priortab.io.parquet import PARQUET, frame_cells, is_positional, open_parquet
from priortab.io.tables import read_cells
from priortab.paths import locate

# Formats that a table's first rows give away. Each reader returns None for a table that is not its own.
FORMATS: list[Callable[[Cells, MatrixFile], Matrix | None]] = [read_gct, read_maf_file, read_count_file]


def read_matrix(
    file: MatrixFile, genes: Genes | None = None, known: Collection[str] = (), given: InMemory | None = None
) -> Matrix:
    """A matrix with distinct sample IDs. `genes` and `known` sample IDs help to tell which way a table lies."""
    path = Path(locate(file.path))
    if given and file.path in given:
        data = given[file.path]
        if hasattr(data, "obs_names"):
            matrix = anndata_matrix(data, file, path.name)
        else:
            matrix = _from_frame(data, file, genes, known, "rows")
    elif path.is_dir():
        matrix = read_count_folder(path, file)
    elif path.suffix.lower() == ".h5ad":
        matrix = read_h5ad(path, file)
    elif path.suffix.lower() in PARQUET and path.is_file():
        matrix = _from_frame(_read_parquet(path, file, genes, known), file, genes, known)
    else:
        matrix = _from_cells(read_cells(path, file.sheet, file.encoding), file, genes, known)
    return cleaned(matrix, file.exclude)


def cleaned(matrix: Matrix, exclude: Collection[str] = ()) -> Matrix:
    """Without summaries, nameless samples and samples that were pasted twice."""
    check_count(len(matrix.labels), FEATURES, "features", matrix.origin)
    drop_summaries(matrix, exclude)
    samples = pd.Index(matrix.samples)
    unwanted = np.array(samples == "")
    matrix.account.note("samples", "dropped", int(unwanted.sum()), f"no ID in {matrix.origin}")
    if not sparse.issparse(matrix.values):
        for i in np.flatnonzero(samples.duplicated() & ~unwanted):
            first = matrix.samples.index(samples[i])
            unwanted[i] = np.array_equal(matrix.values[i], matrix.values[first], equal_nan=True)
    matrix.account.note(
        "samples", "merged", samples[unwanted & (samples != "")], f"exact copies in {matrix.origin}"
    )
    matrix.keep_samples(~unwanted)
    refuse_repeats(matrix.samples, matrix.origin)
    if not matrix.samples or matrix.labels.empty:
        raise InputError(
            f"{matrix.origin} has no named samples or no features; check its header and `exclude`"
        )
    if all(label.casefold() in MISSING for label in matrix.labels.to_numpy().flat):
        raise InputError(
            f'{matrix.origin} names no feature: "{matrix.labels.columns[0]}" is empty throughout; '
            "export it again with the features' names"
        )
    return matrix


def _from_cells(cells: Cells, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> Matrix:
    for read in FORMATS:
        if matrix := read(cells, file):
            return matrix
    # In a table of numbers, a short row is a damaged one.
    return table_matrix(find_table(cells, file.header_row, pad=False), file, genes, known)


def _from_frame(
    frame: Any, file: MatrixFile, genes: Genes | None, known: Collection[str], usual: str = ""
) -> Matrix:
    origin = Path(file.path).name
    if isinstance(frame, pd.DataFrame) and is_maf(frame.columns):
        return _from_cells(frame_cells(frame, origin), file, genes, known)
    return oriented(frame_numbers(frame, file, origin, known), file, genes, known, origin, usual)


def _read_parquet(path: Path, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> pd.DataFrame:
    def named(frame: pd.DataFrame) -> pd.DataFrame:
        """As in a text file, the first column names the rows where no other can."""
        nameless = is_positional(frame.index) and all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
        return frame.set_index(frame.columns[0]) if nameless and frame.shape[1] else frame

    check_file_size(path)
    with open_parquet(path, DENSE_VALUES, "values") as stored:
        if (rows := stored.metadata.num_rows) > FEATURES and not is_maf(stored.schema.names):
            head = frame_numbers(named(next(stored.iter_batches(1000)).to_pandas()), file, path.name)
            check_rows(rows, head, file, genes, known, path.name)
        return named(stored.read().to_pandas(split_blocks=True, self_destruct=True))
