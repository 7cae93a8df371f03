"""Normalisation by a few steady genes, as targeted assays do, where a panel is too small to show a library's size."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np

from priortab.data.normalisation import Normalisation
from priortab.data.profiles import blocks, dense

MAX_GENES = 10


@dataclass(frozen=True, eq=False)
class ReferenceGenes(Normalisation):
    """A value is log(1 + count / size), where size is the mean of count / level over the reference genes.

    `reference` holds their levels, the training means in counts per million (or per 10,000 for cells), and NaN for
    all other features. Sequencing depth cancels, so normalised values, once unlogged, give what the counts would.
    """

    reference: np.ndarray = field(default_factory=lambda: np.zeros(0))

    @classmethod
    def choose(cls, matrix: Any, columns: np.ndarray, whole: Normalisation) -> "ReferenceGenes":
        """Choose the `columns` with no gaps and the least coefficient of variation, once normalised by `whole`."""
        base, (total, squares, seen) = _log_base(whole.scale), np.zeros((3, len(columns)))
        for block in blocks(*matrix.shape):
            values = np.expm1(dense(matrix[block][:, columns]) * np.float32(base))
            seen += np.isfinite(values).sum(axis=0)
            values = np.nan_to_num(values, copy=False)
            total += values.sum(axis=0, dtype=float)
            squares += np.einsum("ij,ij->j", values, values, dtype=float)
        variation = np.divide(seen * squares, total**2, out=np.full(len(columns), np.inf), where=total > 0)
        steadiest = np.lexsort((variation, -seen, total == 0))[: np.clip(len(columns) // 10, 1, MAX_GENES)]
        levels = np.full(len(columns), np.nan)
        levels[steadiest] = total[steadiest] / seen[steadiest]
        return cls(whole.scale, levels, looks_like=whole.looks_like or whole.scale)

    def apply(self, matrix: Any, copy: bool = True) -> np.ndarray:
        """Normalise to dense (samples, features). A sample with no reads in the reference genes gets NaN."""
        values, genes = dense(matrix), np.isfinite(self.reference)
        ratios = values[:, genes] / self.reference[genes]
        total = np.nansum(ratios, axis=1)
        inverse = np.isfinite(ratios).sum(axis=1) / np.where(total > 0, total, np.nan)
        return np.log1p(values * inverse[:, None].astype(np.float32)) / np.float32(_log_base(self.scale))

    def renormalise(self, normalised: Any) -> np.ndarray:
        """Normalise as `apply` does, starting from values that were normalised by the whole library."""
        return self.apply(np.expm1(dense(normalised) * np.float32(_log_base(self.scale))))


def _log_base(scale: str) -> float:
    """Return the natural logarithm of the base that this scale is logged to."""
    return 1.0 if scale == "cell_counts" else float(np.log(2))
