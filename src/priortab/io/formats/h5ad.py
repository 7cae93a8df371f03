"""AnnData, in memory or in an .h5ad file."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.config.datasets import MatrixFile
from priortab.errors import InputError, suggestion
from priortab.io.columns import find_column
from priortab.io.frames import tidy_typed
from priortab.io.limits import DENSE_VALUES, FEATURES, SPARSE_VALUES, TABLE_CELLS, check_count
from priortab.io.matrix import Matrix
from priortab.io.notation import as_text, as_texts


def read_h5ad(path: Path, file: MatrixFile) -> Matrix:
    import h5py
    from anndata.io import read_elem

    try:
        with h5py.File(path) as stored:
            _check_layer(file, list(stored.get("layers", ())), path.name)
            node = stored["X" if file.layer is None else f"layers/{file.layer}"]
            if isinstance(node, h5py.Dataset):
                check_count(node.size, DENSE_VALUES, "values", path.name)
            else:
                check_count(node["data"].size, SPARSE_VALUES, "stored values", path.name)
            shape = node.shape if isinstance(node, h5py.Dataset) else node.attrs.get("shape", (0, 0))
            n_samples, n_features = shape[:: -1 if file.samples_in == "columns" else 1]
            check_count(n_features, FEATURES, "features", path.name)
            check_count(n_samples, TABLE_CELLS, "samples", path.name)
            values, samples, features = map(read_elem, (node, stored["obs"], stored["var"]))
    except (OSError, KeyError) as error:
        raise InputError(f"{path.name} is not a readable AnnData file ({error}); export it again") from error
    return annotated_matrix(values, samples, features, file, path.name)


def anndata_matrix(data: Any, file: MatrixFile, origin: str) -> Matrix:
    """Copy an AnnData's `X` or layer. Sparse stays sparse."""
    _check_layer(file, [name for name in data.layers if name], origin)
    values = data.X if file.layer is None else data.layers[file.layer]
    if values is None:
        raise InputError(f"{origin} has no `X`; set `layer` to the layer that holds the values")
    if hasattr(values, "to_memory"):  # backed by its file
        values = values.to_memory()
    if sparse.issparse(values):
        check_count(values.nnz, SPARSE_VALUES, "stored values", origin)
        values = sparse.csr_matrix(values, dtype=np.float32, copy=True)
    else:
        check_count(values.size, DENSE_VALUES, "values", origin)
        values = np.array(values, dtype=np.float32)
    return annotated_matrix(values, data.obs, data.var, file, origin)


def annotated_matrix(
    values: Any, samples: pd.DataFrame, features: pd.DataFrame, file: MatrixFile, origin: str
) -> Matrix:
    """Build a matrix from its values and its tables of samples and features, which it may change."""
    if file.samples_in == "columns":
        values, samples, features = values.T, features, samples
    values = (sparse.csr_matrix(values) if sparse.issparse(values) else values).astype(np.float32, copy=False)
    labels = as_texts(features.select_dtypes(exclude=["number", "bool"]).reset_index(names="var_names"))
    if file.id_column:
        labels = find_column(labels, file.id_column, origin).to_frame()
    matrix = Matrix(values, list(map(as_text, samples.index)), labels, origin, "h5ad")
    matrix.annotations = tidy_typed(samples.rename(columns=as_text), file, origin, matrix.account)
    return matrix


def _check_layer(file: MatrixFile, layers: Collection[str], origin: str) -> None:
    if file.layer is not None and file.layer not in layers:
        raise InputError(f'{origin} has no layer "{file.layer}"; {suggestion(file.layer, layers)}')
