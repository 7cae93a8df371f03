"""Standardised feature values, made dense one batch at a time."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import sparse

from priortab.data.arrays import FloatMatrix

CLIP = 5.0  # standard deviations; one outlier would otherwise take all of sTabNet's attention
BLOCK_VALUES = 2**23
CACHED_VALUES = 2**17  # so few stay in the processor's cache between passes


@dataclass(frozen=True)
class Profiles:
    matrix: FloatMatrix  # (samples, all features)
    columns: np.ndarray  # the features in use, ascending
    mean: np.ndarray  # (columns,)
    std: np.ndarray  # (columns,); 0 for a feature that did not vary in training

    @property
    def width(self) -> int:
        return len(self.columns)

    def raw(self, samples: np.ndarray) -> FloatMatrix:
        """Return the values as stored: sparse stays sparse, and missing stays missing."""
        values = self.matrix[samples]
        return values if self.width == self.matrix.shape[1] else values[:, self.columns]

    def __getitem__(self, samples: np.ndarray) -> np.ndarray:
        """Return (samples, columns) z-scores, clipped. A missing value gets the training mean."""
        values = dense(self.raw(samples))
        inverse = np.divide(1, self.std, out=np.zeros_like(self.std), where=self.std > 0)
        for block in blocks(len(values), self.width, CACHED_VALUES):
            part = values[block]
            part -= self.mean
            part *= inverse
            part[np.isnan(part)] = 0
            np.clip(part, -CLIP, CLIP, out=part)
        return values


def dense(values: FloatMatrix) -> np.ndarray:
    return np.ascontiguousarray(values.toarray() if sparse.issparse(values) else values, dtype=np.float32)  # type: ignore[union-attr]


def blocks(count: int, width: int, most: int = BLOCK_VALUES) -> Iterator[slice]:
    """Cut `count` rows into slices of about `most` values; by default, as many as can be held densely."""
    step = max(1, most // max(width, 1))
    return (slice(start, start + step) for start in range(0, count, step))


def moments(matrix: FloatMatrix, samples: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Compute each feature's mean and standard deviation over `samples`, leaving out missing values."""
    seen, total, squares = np.zeros((3, matrix.shape[1]))
    is_sparse = sparse.issparse(matrix)
    for block in blocks(len(samples), matrix.shape[1], BLOCK_VALUES if is_sparse else CACHED_VALUES):
        values = matrix[samples[block]].astype(np.float64)
        seen += values.shape[0]
        if is_sparse:
            missing = np.isnan(values.data)
            seen -= np.bincount(values.indices[missing], minlength=matrix.shape[1])
            values.data[missing] = 0
            total += values.sum(axis=0)
            squares += (values * values).sum(axis=0)
            continue
        if (missing := ~np.isfinite(values)).any():
            seen -= missing.sum(axis=0)
            values[missing] = 0
        total += np.ones(len(values)) @ values
        squares += np.einsum("ij,ij->j", values, values)
    mean = total / np.maximum(seen, 1)
    std = np.sqrt(np.maximum(squares / np.maximum(seen, 1) - mean**2, 0))
    std[std <= 1e-6 * np.abs(mean)] = 0  # rounding, not variation
    return mean.astype(np.float32), std.astype(np.float32)
