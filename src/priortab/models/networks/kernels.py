"""Compiled CPU loops for a sparse matrix times a dense one. They store nothing of size edges x columns."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch
from numba import njit

# These flags let sums be vectorised, and leave out those that assume away NaN and infinity.
kernel = njit(cache=True, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz", "arcp"})


def for_each(count: int, work: Callable[[int], None]) -> None:
    """Samples are spread over threads whole, so results do not depend on the number of threads."""
    threads = min(torch.get_num_threads(), count)
    if threads <= 1:
        for index in range(count):
            work(index)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(count)))


@kernel
def multiply(
    indptr: np.ndarray, indices: np.ndarray, values: np.ndarray, right: np.ndarray, out: np.ndarray
) -> None:
    """out = S right, for S in compressed rows."""
    width = right.shape[1]
    for row in range(len(indptr) - 1):
        for column in range(width):
            out[row, column] = 0
        for edge in range(indptr[row], indptr[row + 1]):
            source, value = indices[edge], values[edge]
            for column in range(width):
                out[row, column] += value * right[source, column]


@kernel
def multiply_backward(
    indptr: np.ndarray,
    indices: np.ndarray,
    values: np.ndarray,
    right: np.ndarray,
    gradient: np.ndarray,
    value_gradient: np.ndarray,
    right_gradient: np.ndarray,
) -> None:
    """Both gradients of `multiply` in one pass over the edges."""
    width = right.shape[1]
    right_gradient[:] = 0
    for row in range(len(indptr) - 1):
        for edge in range(indptr[row], indptr[row + 1]):
            source, value = indices[edge], values[edge]
            total = values.dtype.type(0)
            for column in range(width):
                total += gradient[row, column] * right[source, column]
                right_gradient[source, column] += value * gradient[row, column]
            value_gradient[edge] = total
