"""One modality as a file holds it: numbers, sample IDs, and labels that name the features."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from priortab.io.account import ProcessingLog

BLOCK = 1_000_000


@dataclass(eq=False)
class Matrix:
    """`values` is samples x features, float32, an array or CSR.

    `labels` has a row of text for each feature, "" where empty; `annotations`, if any, a row for each sample.
    `scale` is what the format says that the values are. Each of `spellings` gives the samples other names
    that the file offers, such as a column's whole heading, for a sample sheet that uses those.
    """

    values: Any
    samples: list[str]
    labels: pd.DataFrame
    origin: str
    layout: str = "table"
    samples_in: str = "rows"
    annotations: pd.DataFrame | None = None
    account: ProcessingLog = field(default_factory=ProcessingLog)
    scale: str | None = None
    spellings: list[dict[str, str]] = field(default_factory=list)
    has_gene_map: bool = False  # so that several features of one gene are expected

    def keep_samples(self, kept: np.ndarray) -> None:
        """Keep the samples where `kept` is true. A sparse matrix is not copied."""
        if kept.all():
            return
        if sparse.issparse(self.values):
            self.values = _compact_rows(self.values, kept)
        else:
            self.values = self.values[kept]
        self.samples = [sample for sample, keep in zip(self.samples, kept, strict=True) if keep]
        if self.annotations is not None:
            self.annotations = self.annotations[kept]

    def keep_features(self, kept: np.ndarray) -> None:
        self.values = merge_columns(self.values, np.where(kept, np.cumsum(kept) - 1, -1), "sum")
        self.labels = self.labels[kept].reset_index(drop=True)

    def drop_samples(self, unwanted: np.ndarray, reason: str) -> None:
        """Leave out the samples where `unwanted` is true, and log their names."""
        self.account.note("samples", "dropped", pd.Index(self.samples)[unwanted], reason)
        self.keep_samples(~unwanted)

    def drop_features(self, unwanted: np.ndarray, reason: str) -> None:
        """Leave out the features where `unwanted` is true, and log their names, or a group's first."""
        names = [next(filter(None, row), "").partition(";")[0] for row in self.labels[unwanted].to_numpy()]
        self.account.note("features", "dropped", names, reason)
        self.keep_features(~unwanted)


def merge_columns(values: Any, targets: np.ndarray, rule: str) -> Any:
    """Move column j to column targets[j], or drop it for -1. Columns that meet take their sum, mean or max.

    Missing values are skipped. A sparse matrix is changed in place.
    """
    if np.array_equal(targets, np.arange(len(targets))):
        return values
    sizes = np.bincount(targets[targets >= 0])
    if sparse.issparse(values):
        return _merge_sparse(values, targets, sizes, rule)
    columns, first = np.unique(targets, return_index=True)
    merged = np.take(values, first[columns >= 0], axis=1)
    for target in np.flatnonzero(sizes > 1):
        group = values[:, targets == target]
        present = (~np.isnan(group)).sum(axis=1)
        total = np.fmax.reduce(group, axis=1) if rule == "max" else np.nansum(group, axis=1)
        merged[:, target] = np.where(
            present, total / (np.maximum(present, 1) if rule == "mean" else 1), np.nan
        )
    return merged


def _merge_sparse(values: Any, targets: np.ndarray, sizes: np.ndarray, rule: str) -> Any:
    weights = np.where(targets < 0, 0, 1 / sizes[targets] if rule == "mean" else 1).astype(np.float32)
    for start in range(0, values.nnz, BLOCK):
        data, indices = values.data[start : start + BLOCK], values.indices[start : start + BLOCK]
        weight = weights[indices]
        data[:] = np.where(weight > 0, data * weight, 0)
        indices[:] = np.maximum(targets, 0)[indices]
    merged = sparse.csr_matrix((values.data, values.indices, values.indptr), (values.shape[0], len(sizes)))
    merged.eliminate_zeros()
    merged.sum_duplicates()
    if rule == "max":  # only mutations, which are 0 or 1
        np.minimum(merged.data, 1, out=merged.data)
    return merged


def _compact_rows(values: Any, kept: np.ndarray) -> Any:
    for row in np.flatnonzero(~kept):
        values.data[values.indptr[row] : values.indptr[row + 1]] = 0
    values.eliminate_zeros()
    starts = values.indptr[np.append(kept, True)]
    return sparse.csr_matrix((values.data, values.indices, starts), (int(kept.sum()), values.shape[1]))
