"""A single-cell data set from TISCH2. Its values are already ln(1 + counts per 10,000)."""

from collections.abc import Mapping
from pathlib import Path

import h5py
import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import TischDataset
from priortab.data.assembly import Modality, assemble
from priortab.data.dataset import Dataset
from priortab.data.genes import GeneTable
from priortab.errors import InputError
from priortab.io.account import ProcessingLog
from priortab.io.columns import find_column
from priortab.io.limits import SPARSE_VALUES, check_count
from priortab.io.matching import no_samples_in_common, refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.tables import read_table


def read(config: TischDataset, sources: Mapping[str, str], genes: GeneTable | None) -> Dataset:
    path, account = Path(sources[config.expression_source]), ProcessingLog()
    cells = _cells(sources[config.cells_source])
    try:
        with h5py.File(path) as file:
            group = file["matrix"]
            barcodes = pd.Index(group["barcodes"].asstr("utf-8")[:]).str.strip()
            refuse_repeats(barcodes, path.name)
            rows = np.flatnonzero(barcodes.isin(cells.index))
            if not len(rows):
                raise no_samples_in_common(path.name, barcodes, config.origin, cells.index)
            account.note("samples", "dropped", len(barcodes) - len(rows), f"not in {config.origin}")
            if config.max_cells and len(rows) > config.max_cells:
                account.note(
                    "samples", "dropped", len(rows) - config.max_cells, "not drawn, under `max_cells`"
                )
                undrawn = np.random.default_rng(config.seed).permutation(rows)[config.max_cells :]
                rows, cells = np.setdiff1d(rows, undrawn), cells.drop(barcodes[undrawn])
            labels = pd.DataFrame({"gene": group["features/name"].asstr("utf-8")[:]})
            values = _read_rows(group, rows, len(labels), path.name)
    except (OSError, KeyError) as error:
        raise InputError(
            f"{path.name} is not TISCH2's expression.h5 ({error}); get that file again"
        ) from error
    matrix = Matrix(values, barcodes[rows].tolist(), labels, path.name, "10x HDF5")
    return assemble({"expression": Modality(matrix, "log")}, cells, None, config, genes, account)


def _cells(path: str) -> pd.DataFrame:
    """Read the cells' annotations, and add `Donor`, as "patient: 0029-7C" and "0029-9C" are one person."""
    table, origin = read_table(path), Path(path).name
    ids = find_column(table, "Cell", origin)
    refuse_repeats(ids, origin)
    table = table.drop(columns=ids.name).set_axis(ids.tolist())
    if "Patient" in table and "Donor" not in table:
        table["Donor"] = table["Patient"].str.replace(r"^patient: *(\d+)-\w+$", r"\1", regex=True)
    return table


def _read_rows(group: h5py.Group, rows: np.ndarray, n_genes: int, origin: str) -> sparse.csr_matrix:
    """Read the chosen cells only. The file's CSC of genes x cells is a CSR of cells x genes."""
    starts = group["indptr"][:].astype(np.int64)
    indptr = np.append(0, np.cumsum(np.diff(starts)[rows]))
    check_count(int(indptr[-1]), SPARSE_VALUES, "stored values", origin)
    data, indices = np.empty(indptr[-1], np.float32), np.empty(indptr[-1], np.int32)
    breaks = np.flatnonzero(np.diff(rows) > 1) + 1
    stored = [(group["data"], data), (group["indices"], indices)]
    for first, end in zip([0, *breaks], [*breaks, len(rows)], strict=True):
        source, target = (
            np.s_[starts[rows[first]] : starts[rows[end - 1] + 1]],
            np.s_[indptr[first] : indptr[end]],
        )
        if indptr[end] > indptr[first]:
            for dataset, array in stored:
                dataset.read_direct(array, source, target)
    return sparse.csr_matrix((data, indices, indptr.astype(np.int32)), shape=(len(rows), n_genes))
