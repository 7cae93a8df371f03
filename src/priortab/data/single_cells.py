"""Raw single cells, filtered and normalised by scanpy.

scanpy copies what it is given, so it is given a block of cells at a time. It takes seconds to import.
"""

import warnings
from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse

COUNTS_PER_CELL = 10_000
BLOCK_VALUES = 1_000_000


def cells_with(matrix: Any, min_genes: int) -> np.ndarray:
    """Mark the cells (rows) that have at least so many genes detected."""
    from scanpy.preprocessing import filter_cells

    return np.concatenate([filter_cells(matrix[rows], min_genes=min_genes)[0] for rows in _blocks(matrix)])


def genes_in(matrix: Any, min_cells: int) -> np.ndarray:
    """Mark the genes (columns) that are detected in at least so many cells."""
    from scanpy.preprocessing import filter_genes

    cells = sum(filter_genes(matrix[rows], min_cells=0)[1] for rows in _blocks(matrix))
    return np.asarray(cells) >= min_cells


def normalise_cells(matrix: Any) -> None:
    """Overwrite a float32 array or CSR matrix with ln(counts per 10,000 + 1). Missing values stay missing."""
    from anndata import AnnData
    from scanpy.preprocessing import log1p, normalize_total

    for rows in _blocks(matrix):
        is_sparse = sparse.issparse(matrix)
        values = (
            matrix.data[matrix.indptr[rows.start] : matrix.indptr[rows.stop]] if is_sparse else matrix[rows]
        )
        missing = np.isnan(values)
        values[missing] = 0
        cells = AnnData(matrix[rows])
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Some cells have zero counts")  # they lack this modality
            normalize_total(cells, target_sum=COUNTS_PER_CELL)
        values[:] = np.where(missing, np.nan, log1p(cells.X.data if is_sparse else cells.X))


def _blocks(matrix: Any) -> Iterator[slice]:
    cells = matrix.shape[0]
    step = max(1, BLOCK_VALUES * cells // max(1, matrix.size))  # a sparse matrix's size is what it stores
    return (slice(start, min(start + step, cells)) for start in range(0, cells, step))
