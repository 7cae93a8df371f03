"""Penalised linear fits for any task, on a design that is never expanded to rows x features."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

MAX_STEPS = 5000
Loss = Callable[[np.ndarray], tuple[float, np.ndarray]]


@dataclass(frozen=True)
class SharedColumns:
    """Columns that many rows share: row i of the design holds values[index[i]]."""

    values: np.ndarray  # (distinct rows, columns)
    index: np.ndarray  # (rows,)

    def times(self, weights: np.ndarray) -> np.ndarray:
        return (self.values @ weights.astype(self.values.dtype))[self.index]

    def transposed_times(self, by_row: np.ndarray) -> np.ndarray:
        pooled = np.column_stack([np.bincount(self.index, column, len(self.values)) for column in by_row.T])
        return self.values.T @ pooled.astype(self.values.dtype)

    @cached_property
    def mean_squares(self) -> np.ndarray:
        return np.bincount(self.index, minlength=len(self.values)) @ self.values**2 / len(self.index)


def principal_axes(values: np.ndarray) -> np.ndarray:
    """Return the rows' orthonormal axes, (columns, rank), largest first. A ridge fit on them is exact."""
    wide = values.shape[1] > len(values)
    variances, vectors = np.linalg.eigh((values @ values.T if wide else values.T @ values).astype(np.float64))
    keep = np.flatnonzero(variances > 1e-6 * variances.max(initial=0))[::-1]
    return (
        values.T @ (vectors[:, keep] / np.sqrt(variances[keep])).astype(values.dtype)
        if wide
        else vectors[:, keep]
    )


def solve(
    loss: Loss, blocks: list[SharedColumns], l1: np.ndarray, l2: np.ndarray, start: np.ndarray
) -> np.ndarray:
    """Minimise loss(design @ w) + sum(l1 |w| + l2 w^2 / 2) by accelerated proximal gradient with restarts.

    `l1` and `l2` have one value a column, and `start` is (columns, outputs).
    """
    edges = np.cumsum([len(block.mean_squares) for block in blocks])[:-1]
    metric = np.maximum(np.concatenate([block.mean_squares for block in blocks]), 1e-12)[:, None]
    l1, l2 = l1[:, None], l2[:, None]

    def scores(weights: np.ndarray) -> np.ndarray:
        parts = [block.times(part) for block, part in zip(blocks, np.split(weights, edges), strict=True)]
        return np.asarray(parts, np.float64).sum(axis=0)

    weights, ahead, momentum, rate = start, start, 1.0, 1.0
    for _ in range(MAX_STEPS):
        value, by_row = loss(scores(ahead))
        gradient = np.vstack([block.transposed_times(by_row) for block in blocks])
        rate *= 1.25
        while True:
            size = rate / metric
            moved = ahead - size * gradient
            moved = np.sign(moved) * np.maximum(np.abs(moved) - size * l1, 0) / (1 + size * l2)
            change = moved - ahead
            length = np.sum(metric * change**2)
            if (
                loss(scores(moved))[0] <= value + np.sum(gradient * change) + length / (2 * rate) + 1e-12
                or rate < 1e-9
            ):
                break
            rate /= 2
        if np.sqrt(length) < 1e-5 * rate:
            return moved
        if np.sum(metric * change * (moved - weights)) < 0:
            momentum = 1.0
        following = (1 + np.sqrt(1 + 4 * momentum**2)) / 2
        weights, ahead, momentum = moved, moved + (momentum - 1) / following * (moved - weights), following
    warnings.warn(
        f"a linear fit had not converged after {MAX_STEPS:,} steps, so its weights are inexact; raise its penalty",
        RuntimeWarning,
        stacklevel=2,
    )
    return weights
