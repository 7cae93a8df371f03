"""Counts of one sample a file, as HTSeq, STAR and featureCounts write them."""

from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.blocks import Cells
from priortab.io.layout import Grid, find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, check_count
from priortab.io.matching import sample_of_file
from priortab.io.matrix import Matrix
from priortab.io.orientation import FEATURE_HEADING, GENE_PROPERTY, SUMMARY
from priortab.io.tables import read_cells
from priortab.io.values import read_numbers
from priortab.paths import locate
from priortab.progress import Progress

STAR_COLUMNS = {"unstranded": "unstranded", "forward": "stranded_first", "reverse": "stranded_second"}


def read_count_file(cells: Cells, file: MatrixFile) -> Matrix | None:
    """The output of STAR or HTSeq, which does not name its sample."""
    grid, path = find_table(cells, file.header_row), Path(locate(file.path))
    if "stranded_first" in grid.names or _is_headless(grid):
        return _read_files([path], file, path.name)
    return None


def read_count_folder(folder: Path, file: MatrixFile) -> Matrix:
    paths = sorted(each for each in folder.iterdir() if each.is_file() and not each.name.startswith("."))
    if not paths:
        raise InputError(f"{folder.name} is an empty folder; put one count file for each sample in it")
    return _read_files(paths, file, folder.name)


def _read_files(paths: list[Path], file: MatrixFile, origin: str) -> Matrix:
    """One sample from each file, named after it. All must list the same genes, in any order."""
    labels, counts = _counts(paths[0], file)
    check_count(len(paths) * len(labels), DENSE_VALUES, "values", origin)
    genes = labels.iloc[:, 0].to_numpy()
    order = np.argsort(genes, kind="stable")
    # Leaving the counters out afterwards would copy the whole matrix.
    kept = np.array([not SUMMARY.fullmatch(gene) for gene in genes[order]])
    values, progress = np.empty((len(paths), kept.sum()), np.float32), Progress()
    values[0] = counts[order[kept]]
    for i, path in enumerate(paths[1:], 1):
        own, counts = _counts(path, file)
        listed = own.iloc[:, 0].to_numpy()
        own_order = order if np.array_equal(listed, genes) else np.argsort(listed, kind="stable")
        if own_order is not order and not np.array_equal(listed[own_order], genes[order]):
            raise InputError(
                f"{path.name} and {paths[0].name} in {origin} list different genes; "
                "keep only count files there, all made with one annotation"
            )
        values[i] = counts[own_order[kept]]
        progress(f"{origin}: read {i + 1:,} of {len(paths):,} files")
    samples = [sample_of_file(path.resolve().parent.name + "/" + path.name) for path in paths]
    matrix = Matrix(
        values, samples, labels.iloc[order[kept]].reset_index(drop=True), origin, "count files", "files"
    )
    matrix.account.note("features", "dropped", genes[order[~kept]], f"a summary in {origin}")
    return matrix


def _counts(path: Path, file: MatrixFile) -> tuple[pd.DataFrame, np.ndarray]:
    grid = find_table(read_cells(path, file.sheet, file.encoding), file.header_row, pad=False)
    if _is_headless(grid):
        grid = grid.without_header(["gene", *(STAR_COLUMNS.values() if len(grid.names) == 4 else ["count"])])
    check_count(grid.count_rows(FEATURES), FEATURES, "features", path.name)
    numbers = read_numbers(grid, file.decimal)
    wanted = [STAR_COLUMNS[file.strand]] if "stranded_first" in numbers.columns else numbers.columns
    columns = [
        i for i, name in enumerate(numbers.columns) if name in wanted and not GENE_PROPERTY.fullmatch(name)
    ]
    if len(columns) != 1:
        raise InputError(
            f"{path.name} has {len(columns)} columns of counts, but a folder must hold one sample a file; "
            "give the path of the table itself"
        )
    return numbers.labels, numbers.values[:, columns[0]]


def _is_headless(grid: Grid) -> bool:
    name, *counts = grid.names
    if len(counts) == 3:
        return name == "N_unmapped"
    return len(counts) == 1 and counts[0].isdigit() and bool(name) and not FEATURE_HEADING.fullmatch(name)
