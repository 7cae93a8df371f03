"""A matrix of any accepted form."""

import re
from collections.abc import Callable, Collection
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.cells import Cells
from priortab.io.formats.count_files import read_count_file, read_count_folder
from priortab.io.formats.folders import merged_table
from priortab.io.formats.gct import read_gct
from priortab.io.formats.gene_maps import with_genes
from priortab.io.formats.geo import is_geo, read_geo
from priortab.io.formats.h5ad import anndata_matrix, read_h5ad
from priortab.io.formats.mutations import is_maf, read_maf_file
from priortab.io.formats.parquet import PARQUET, frame_cells, is_positional, open_parquet
from priortab.io.formats.proteins import is_protein_table, read_proteins
from priortab.io.formats.rds import RDS, read_rds
from priortab.io.frames import InMemory, frame_numbers
from priortab.io.layout import Grid, find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, check_count, check_file_size
from priortab.io.matching import match_ids, refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.missing import is_missing
from priortab.io.orientation import Genes, check_rows, drop_summaries, oriented, table_matrix
from priortab.io.tables import read_cells
from priortab.paths import files_in, locate

# Formats that a table's headings give away. Each reader returns None for a table that is not its own.
FORMATS: list[Callable[[Grid, MatrixFile], Matrix | None]] = [
    read_maf_file,
    read_count_file,
    read_proteins,
]
# What nf-core/rnaseq's merged tables hold, by their names.
MERGED_SCALES = {"counts": "counts", "tpm": "linear"}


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
    else:
        matrix = _from_path(path, file, genes, known)
    matrix = cleaned(matrix, file.exclude)
    if file.gene_map:
        with_genes(matrix, file.gene_map, genes)
    spellings = ([each.get(sample, sample) for sample in matrix.samples] for each in matrix.spellings)
    distinct = [samples for samples in spellings if len(set(samples)) == len(samples)]
    if distinct:
        matrix.samples = max([matrix.samples, *distinct], key=lambda samples: len(match_ids(samples, known)))
    return matrix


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
    refuse_repeats(matrix.samples, matrix.origin, "; pivot a table that has a row for each sample and gene")
    if not matrix.samples or matrix.labels.empty:
        raise InputError(
            f"{matrix.origin} has no named samples or no features; check its header and `exclude`"
        )
    if all(is_missing(label) for label in matrix.labels.to_numpy().flat):
        raise InputError(
            f'{matrix.origin} names no feature: "{matrix.labels.columns[0]}" is empty throughout; '
            "export it again with the features' names"
        )
    return matrix


def _from_path(path: Path, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> Matrix:
    if path.is_dir():
        files = files_in(path)
        if not (table := merged_table(files, path, file.layer)):
            return read_count_folder(path, files, file)
        path = table
    if path.suffix.lower() == ".h5ad":
        return read_h5ad(path, file)
    if path.suffix.lower() in PARQUET and path.is_file():
        return _from_frame(_read_parquet(path, file, genes, known), file, genes, known)
    if path.suffix.lower() == RDS and path.is_file():
        return _from_frame(read_rds(path, file.layer), file, genes, known, "columns")
    if is_geo(path, file.encoding):
        return read_geo(path, file)
    matrix = _from_cells(read_cells(path, file.sheet, file.encoding), file, genes, known)
    if merged := re.search(r"merged\.(?:gene|transcript)_(counts|tpm|lengths)", path.name):
        if merged[1] not in MERGED_SCALES:
            raise InputError(f"{path.name} holds lengths; give the table of gene_counts beside it")
        matrix.scale = MERGED_SCALES[merged[1]]
    return matrix


def _from_cells(cells: Cells, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> Matrix:
    if matrix := read_gct(cells, file):
        return matrix
    grid = find_table(cells, file.header_row)
    for read in FORMATS:
        if matrix := read(grid, file):
            return matrix
    # In a table of numbers, a short row is a damaged one.
    return table_matrix(replace(grid, pad=False), file, genes, known)


def _from_frame(
    frame: Any, file: MatrixFile, genes: Genes | None, known: Collection[str], usual: str = ""
) -> Matrix:
    origin = Path(file.path).name
    if isinstance(frame, pd.DataFrame) and (is_maf(frame.columns) or is_protein_table(frame, file, origin)):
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
