"""Named dense and sparse arrays in one safetensors file. Nothing is pickled."""

import json
import math
import mmap
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from safetensors.numpy import load_file, save_file
from scipy import sparse

FloatMatrix: TypeAlias = np.ndarray | sparse.csr_array
SPARSE_PARTS = ("data", "indices", "indptr", "shape")


def save_arrays(path: str | Path, arrays: Mapping[str, FloatMatrix | None]) -> None:
    """Write dense and sparse arrays to a safetensors file, leaving out those that are None."""
    flat: dict[str, Any] = {}
    for name, array in arrays.items():
        if sparse.issparse(array):
            compressed = sparse.csr_array(array)
            flat |= {f"{name}/{part}": getattr(compressed, part) for part in SPARSE_PARTS}
        elif array is not None:
            flat[name] = array
    save_file({name: np.asarray(array, order="C") for name, array in flat.items()}, path)
    # safetensors makes its files private, but results are shared as their folder is.
    Path(path).chmod(Path(path).parent.stat().st_mode & 0o666)


def load_arrays(path: str | Path, mapped: bool = False) -> dict[str, Any]:
    """Read a file of arrays. If `mapped`, they are read as they are used, and processes share their memory."""
    arrays: dict[str, Any] = _map_file(path) if mapped else load_file(path)
    for name in [key.removesuffix("/indptr") for key in arrays if key.endswith("/indptr")]:
        data, indices, indptr, shape = (arrays.pop(f"{name}/{part}") for part in SPARSE_PARTS)
        arrays[name] = sparse.csr_array((data, indices, indptr), shape=tuple(shape))
    return arrays


def _map_file(path: str | Path) -> dict[str, np.ndarray]:
    """Map a safetensors file, which that library would copy. It holds a length, a JSON header, and the bytes."""
    with Path(path).open("rb") as file:
        content = mmap.mmap(
            file.fileno(), 0, access=mmap.ACCESS_COPY
        )  # a write changes only this process's copy
    start, arrays = 8 + int.from_bytes(content[:8], "little"), {}
    for name, about in json.loads(content[8:start]).items():
        kind, shape = f"<{about['dtype'][0].lower()}{int(about['dtype'][1:]) // 8}", about["shape"]
        arrays[name] = np.frombuffer(
            content, kind, math.prod(shape), start + about["data_offsets"][0]
        ).reshape(shape)
    return arrays


def indicator(index: np.ndarray, size: int) -> sparse.csr_array:
    """Return one-hot rows, (len(index), size). A row is empty where the index is -1."""
    rows = np.flatnonzero(index >= 0)
    return sparse.csr_array((np.ones(len(rows), np.float32), (rows, index[rows])), shape=(len(index), size))
