"""A matrix file of any accepted form."""

from collections.abc import Collection
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError
from priortab.io.cells import Cells, Form, read_cells
from priortab.io.count_files import is_count_file, read_count_files
from priortab.io.frames import InMemory, anndata_matrix, annotated_matrix, check_layer, frame_numbers
from priortab.io.header import find_table
from priortab.io.limits import DENSE_VALUES, FEATURES, SPARSE_VALUES, check_count
from priortab.io.matching import refuse_repeats
from priortab.io.matrix import Matrix
from priortab.io.mutations import is_maf, read_maf
from priortab.io.orientation import Genes, drop_summaries, oriented, table_matrix
from priortab.paths import locate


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
            matrix = oriented(frame_numbers(data, file, path.name), file, genes, known, path.name, "rows")
    elif path.is_dir():
        files = sorted(each for each in path.iterdir() if each.is_file() and not each.name.startswith("."))
        matrix = read_count_files(files, file, path.name)
    elif path.suffix.lower() == ".h5ad":
        matrix = _read_h5ad(path, file)
    else:
        matrix = _read_table(path, file, genes, known)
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
    return matrix


def _read_table(path: Path, file: MatrixFile, genes: Genes | None, known: Collection[str]) -> Matrix:
    cells = read_cells(path, Form.of(file))
    head = list(islice(cells.rows, 100))
    cells.rows = chain(head, cells.rows)
    if len(head) > 2 and head[0][1][:1] in (["#1.2"], ["#1.3"]):
        grid = find_table(_gct(cells), pad=False)
        return replace(
            table_matrix(grid, file.model_copy(update={"samples_in": "columns"}), genes, known), layout="GCT"
        )
    # A MAF may leave out its last, empty cells. In a table of numbers, a short row is a damaged one.
    maf = any(cell.casefold() == "tumor_sample_barcode" for _, row in head for cell in row[:200])
    grid = find_table(cells, file.header_row, pad=maf)
    if is_maf(grid):
        return read_maf(grid)
    if is_count_file(grid):
        return read_count_files([path], file, path.name)
    return table_matrix(grid, file, genes, known)


def _gct(cells: Cells) -> Cells:
    """Without the version, the sizes, and version 1.3's descriptions of rows and columns."""
    (_, version), (_, sizes), header = islice(cells.rows, 3)
    if version[0] == "#1.2":
        return replace(cells, rows=chain([header], cells.rows))
    if len(sizes) < 4 or not all(size.isdigit() for size in sizes[:4]):
        raise InputError(f"{cells.origin}, line 2: GCT 1.3 gives four sizes here; export the file again")
    described, skipped = int(sizes[2]), int(sizes[3])
    rows = chain([header], islice(cells.rows, skipped, None))
    kept = [i for i, name in enumerate(header[1]) if i == 0 or i > described or "symbol" in name.casefold()]
    return replace(cells, rows=((line, [row[i] for i in kept if i < len(row)]) for line, row in rows))


def _read_h5ad(path: Path, file: MatrixFile) -> Matrix:
    import h5py
    from anndata.io import read_elem

    try:
        with h5py.File(path) as stored:
            check_layer(file, list(stored.get("layers", ())), path.name)
            node = stored["X" if file.layer is None else f"layers/{file.layer}"]
            if isinstance(node, h5py.Dataset):
                check_count(node.size, DENSE_VALUES, "values", path.name)
            else:
                check_count(node["data"].size, SPARSE_VALUES, "stored values", path.name)
            values, samples, features = (read_elem(each) for each in (node, stored["obs"], stored["var"]))
    except (OSError, KeyError) as error:
        raise InputError(f"{path.name} is not a readable AnnData file ({error}); export it again") from error
    return annotated_matrix(values, samples, features, file, path.name)
