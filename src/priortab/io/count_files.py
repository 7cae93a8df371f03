"""Counts of one sample a file, as HTSeq, STAR and featureCounts write them."""

from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import pandas as pd

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.cells import Form, read_cells
from priortab.io.header import Grid, find_table
from priortab.io.matching import sample_of_file
from priortab.io.matrix import Matrix
from priortab.io.numbers import read_numbers
from priortab.io.orientation import FEATURE_HEADING, GENE_PROPERTY
from priortab.progress import Progress

STAR_COLUMNS = {"unstranded": "unstranded", "forward": "stranded_first", "reverse": "stranded_second"}


def is_count_file(grid: Grid) -> bool:
    """Whether this is the output of STAR or HTSeq, which does not name its sample."""
    return "stranded_first" in grid.header[1] or _is_headless(grid)


def read_count_files(paths: list[Path], file: MatrixFile, origin: str) -> Matrix:
    """One sample from each file, named after it. All must list the same genes."""
    if not paths:
        raise InputError(f"{origin} is an empty folder; put one count file for each sample in it")
    labels, first = _counts(paths[0], file)
    values, progress = [first], Progress()
    for path in paths[1:]:
        own, counts = _counts(path, file)
        if not own.iloc[:, 0].equals(labels.iloc[:, 0]):
            raise InputError(
                f"{path.name} and {paths[0].name} in {origin} list different genes; "
                "keep only count files there, all made with one annotation"
            )
        values.append(counts)
        progress(f"{origin}: read {len(values):,} of {len(paths):,} files")
    samples = [sample_of_file(path.resolve().parent.name + "/" + path.name) for path in paths]
    return Matrix(np.vstack(values), samples, labels, origin, "count files", "files")


def _counts(path: Path, file: MatrixFile) -> tuple[pd.DataFrame, np.ndarray]:
    grid = find_table(read_cells(path, Form.of(file)), file.header_row, pad=False)
    if _is_headless(grid):
        names = ["gene", *STAR_COLUMNS.values()] if len(grid.header[1]) == 4 else ["gene", "count"]
        first = grid.header
        grid = replace(grid, header=(0, names), head=[first, *grid.head], rows=chain([first], grid.rows))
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
    labels = numbers.labels.sort_values(numbers.labels.columns[0], kind="stable")
    return labels.reset_index(drop=True), numbers.values[labels.index, columns[0]]


def _is_headless(grid: Grid) -> bool:
    name, *counts = grid.header[1]
    if len(counts) == 3:
        return name == "N_unmapped"
    return len(counts) == 1 and counts[0].isdigit() and bool(name) and not FEATURE_HEADING.fullmatch(name)
