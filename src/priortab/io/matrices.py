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
from priortab.io.formats.bioconductor import experiment_matrix
from priortab.io.formats.count_files import merged_table, read_count_file, read_count_files, read_count_folder
from priortab.io.formats.gct import read_gct
from priortab.io.formats.gene_maps import with_genes
from priortab.io.formats.geo import is_geo, read_geo
from priortab.io.formats.h5ad import anndata_matrix, read_h5ad
from priortab.io.formats.mutations import is_maf, read_maf_file
from priortab.io.formats.panels import drop_controls, is_rcc
from priortab.io.formats.parquet import PARQUET, frame_cells, is_positional, open_parquet
from priortab.io.formats.proteins import is_protein_table, read_proteins
from priortab.io.formats.rds import RDS, is_experiment, load_rds, rds_frame
from priortab.io.frames import InMemory, frame_numbers, has_row_of_words
from priortab.io.layout import Grid, find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, check_count, check_file_size
from priortab.io.matching import match_ids, refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.missing import is_missing
from priortab.io.notation import as_texts
from priortab.io.orientation import Genes, check_rows, oriented, table_matrix
from priortab.io.roles import is_summary
from priortab.io.tables import read_cells
from priortab.io.values import distinct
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
    file: MatrixFile,
    genes: Genes | None = None,
    known: Collection[str] = (),
    in_memory: InMemory | None = None,
) -> Matrix:
    """Read a matrix with distinct sample IDs. `genes` and `known` IDs help to tell which way it lies."""
    path = Path(locate(file.path))
    if in_memory and file.path in in_memory:
        data = in_memory[file.path]
        if hasattr(data, "obs_names"):
            matrix = anndata_matrix(data, file, path.name)
        else:
            matrix = _from_frame(data, file, genes, known, "rows")
    else:
        matrix = _from_path(path, file, genes, known)
    matrix = cleaned(matrix, file.exclude, known)
    if file.gene_map:
        with_genes(matrix, file.gene_map, genes)
        matrix.has_gene_map = True
    spellings = ([spelling.get(sample, sample) for sample in matrix.samples] for spelling in matrix.spellings)
    if usable := [samples for samples in spellings if len(set(samples)) == len(samples)]:
        matrix.samples = max([matrix.samples, *usable], key=lambda samples: len(match_ids(samples, known)))
    return matrix


def cleaned(matrix: Matrix, exclude: Collection[str] = (), known: Collection[str] = ()) -> Matrix:
    """Leave out summaries, controls, nameless samples and repeats, and refuse a matrix that is then unusable."""
    check_count(len(matrix.labels), FEATURES, "features", matrix.origin)
    _drop_excluded(matrix, exclude)
    drop_controls(matrix)
    nameless = np.array(pd.Index(matrix.samples) == "")
    matrix.account.note("samples", "dropped", int(nameless.sum()), f"no ID in {matrix.origin}")
    matrix.keep_samples(~nameless)
    if len(set(matrix.samples)) < len(matrix.samples):
        _drop_repeats(matrix, known)
        refuse_repeats(matrix.samples, matrix.origin)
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


def _drop_excluded(matrix: Matrix, exclude: Collection[str]) -> None:
    """Leave out totals, counters of unassigned reads and what the config excludes, which stays as an annotation."""
    reason = f"excluded, or a summary in {matrix.origin}"
    excluded = matrix.labels.isin(list(exclude)).any(axis=1).to_numpy()
    if excluded.any() and not sparse.issparse(matrix.values):
        names = distinct(matrix.labels.iloc[excluded, 0].tolist())
        numbers = pd.DataFrame(matrix.values[:, excluded], columns=names)
        earlier = [] if matrix.annotations is None else [matrix.annotations.reset_index(drop=True)]
        both = pd.concat([*earlier, as_texts(numbers).where(numbers.notna())], axis=1)
        matrix.annotations = both.loc[:, ~both.columns.duplicated()]
    matrix.drop_features(excluded | matrix.labels.iloc[:, 0].map(is_summary).to_numpy(bool), reason)
    matrix.drop_samples(
        np.array([name in exclude or is_summary(name) for name in matrix.samples], bool), reason
    )


def _drop_repeats(matrix: Matrix, known: Collection[str]) -> None:
    """Leave out the repeats of an ID that are exact copies, are not marked as its default, or are in no sheet."""
    samples = pd.Index(matrix.samples)
    if not sparse.issparse(matrix.values):
        is_copy = samples.duplicated()
        for i in np.flatnonzero(is_copy):
            first = matrix.samples.index(samples[i])
            is_copy[i] = np.array_equal(matrix.values[i], matrix.values[first], equal_nan=True)
        matrix.account.note("samples", "merged", samples[is_copy], f"exact copies in {matrix.origin}")
        matrix.keep_samples(~is_copy)
    # DepMap has several profiles of some lines, and marks one as the default.
    for name, column in () if matrix.annotations is None else matrix.annotations.items():
        is_default = column.astype(str).str.casefold().isin(["yes", "true", "1"]).to_numpy()
        samples = pd.Index(matrix.samples)
        if "default" in str(name).casefold() and is_default.any() and samples[is_default].is_unique:
            is_further = ~is_default & samples.isin(samples[is_default])
            matrix.drop_samples(is_further, f'a further profile, by "{name}" in {matrix.origin}')
            break
    samples = pd.Index(matrix.samples)
    if listed := match_ids(samples, known):
        is_unlisted = samples.duplicated(keep=False) & ~samples.isin(listed)
        matrix.drop_samples(is_unlisted, f"repeated in {matrix.origin}, and in no other table")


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
        stored = load_rds(path)
        if is_experiment(stored):
            return experiment_matrix(stored, file, path.name)
        return _from_frame(rds_frame(stored, file.layer, path.name), file, genes, known, "columns")
    if is_rcc(path) and path.is_file():
        return read_count_files([path], file, path.name)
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
    if isinstance(frame, pd.DataFrame) and (
        is_maf(frame.columns) or is_protein_table(frame, file, origin) or has_row_of_words(frame)
    ):
        return _from_cells(frame_cells(frame, origin), file, genes, known)
    return oriented(frame_numbers(frame, file, origin, known), file, genes, known, origin, usual)


def _read_parquet(path: Path, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> pd.DataFrame:
    def named(frame: pd.DataFrame) -> pd.DataFrame:
        """Index by the first column where no other can name the rows, as in a text file."""
        nameless = is_positional(frame.index) and all(map(pd.api.types.is_numeric_dtype, frame.dtypes))
        return frame.set_index(frame.columns[0]) if nameless and frame.shape[1] else frame

    check_file_size(path)
    with open_parquet(path, DENSE_VALUES, "values") as stored:
        if (rows := stored.metadata.num_rows) > FEATURES and not is_maf(stored.schema.names):
            head = frame_numbers(named(next(stored.iter_batches(1000)).to_pandas()), file, path.name)
            check_rows(rows, head, file, genes, known, path.name)
        return named(stored.read().to_pandas(split_blocks=True, self_destruct=True))
