"""Compiled CPU loops for a sparse matrix times a dense one. They store nothing of size edges x columns.

The sparse matrix S is in compressed rows. Dense ones are (rows, blocks) of lanes (see `lanes`).
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from numba import njit

from priortab.models.networks.lanes import get, prefetch, put, total, zero

kernel: Callable[[Any], Any] = njit(cache=True, nogil=True, error_model="numpy")
AHEAD = 16  # edges; their column numbers are padded with as many, so that prefetching needs no test


def for_each(count: int, work: Callable[[int], None]) -> None:
    """Run whole pieces of work on threads, so that results do not depend on the number of threads."""
    threads = min(torch.get_num_threads(), count)
    if threads <= 1:
        for index in range(count):
            work(index)
    else:
        with ThreadPoolExecutor(threads) as pool:
            list(pool.map(work, range(count)))


@kernel
def multiply(
    indptr: np.ndarray,
    column: np.ndarray,
    values: np.ndarray,
    right: np.ndarray,
    keep: float,
    out: np.ndarray,
) -> None:
    """Compute out = (1 - keep) S right + keep right."""
    blocks = right.shape[1]
    for row in range(len(out)):
        for block in range(blocks):
            found = zero(right)
            for edge in range(indptr[row], indptr[row + 1]):
                prefetch(right, column[edge + np.uint32(AHEAD)] * blocks + block)
                found += values[edge] * get(right, column[edge] * blocks + block)
            if keep:
                found = (1 - keep) * found + keep * get(right, row * blocks + block)
            put(out, row * blocks + block, found)


@kernel
def multiply_backward(
    indptr: np.ndarray,
    column: np.ndarray,
    values: np.ndarray,
    right: np.ndarray,
    keep: float,
    gradient: np.ndarray,
    by_values: np.ndarray,
    by_right: np.ndarray,
) -> None:
    """Add to both gradients of `multiply`'s sparse term, in one pass over the edges."""
    blocks = right.shape[1]
    for row in range(len(gradient)):
        for block in range(blocks):
            incoming = (1 - keep) * get(gradient, row * blocks + block)
            for edge in range(indptr[row], indptr[row + 1]):
                later = column[edge + np.uint32(AHEAD)] * blocks + block
                source = column[edge] * blocks + block
                prefetch(right, later)
                prefetch(by_right, later)
                by_values[edge] += total(incoming * get(right, source))
                put(by_right, source, get(by_right, source) + values[edge] * incoming)
