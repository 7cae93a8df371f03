"""From a matrix's scale to model inputs, in a way that later samples can repeat one at a time."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

TMM_SCALES = ("counts", "linear")
COUNTS_PER_CELL = 10_000
# edgeR's defaults: the share trimmed from each end of the log ratios, and of the abundances.
RATIO_TRIM, ABUNDANCE_TRIM = 0.3, 0.05


@dataclass(frozen=True, eq=False)
class Normalisation:
    """How one modality is normalised.

    `reference` is the TMM reference sample, a value for each of the modality's features in the dataset's
    order. `centre` is the geometric mean of the training samples' factors.
    """

    scale: str
    reference: np.ndarray | None = None
    centre: float = 1.0

    @classmethod
    def fit(cls, matrix: Any, scale: str) -> "Normalisation":
        if scale not in TMM_SCALES:
            return cls(scale)
        # A sample can lack a whole modality.
        measured = [i for i in range(matrix.shape[0]) if np.nansum(_row(matrix, i)) > 0]
        matrix = matrix if len(measured) == matrix.shape[0] else matrix[measured]
        reference = _row(matrix, _reference_sample(matrix))
        factors = cls(scale, reference).factors(matrix)
        return cls(scale, reference, float(np.exp(np.log(factors).mean())))

    def factors(self, matrix: Any) -> np.ndarray:
        """Each sample's TMM factor, as edgeR's calcNormFactors gives it."""
        return np.array([self._library(_row(matrix, i))[1] for i in range(matrix.shape[0])])

    def apply(self, matrix: Any, copy: bool = True) -> Any:
        """Normalise float32 samples x features, in the training order, with NaN for absent features.

        A sample's result does not depend on the others. A sparse matrix stays sparse.
        """
        if self.scale not in (*TMM_SCALES, "cell_counts"):
            return matrix
        matrix = matrix.astype(np.float32, copy=copy)
        for i in range(matrix.shape[0]):
            is_sparse = sparse.issparse(matrix)
            values = matrix.data[matrix.indptr[i] : matrix.indptr[i + 1]] if is_sparse else matrix[i]
            if self.scale == "cell_counts":
                size = np.nansum(values, dtype=np.float64) / COUNTS_PER_CELL
            else:
                size = np.prod(self._library(_row(matrix, i))) / 1e6
            values[:] = np.log1p(values / (size or 1.0)) / (1 if self.scale == "cell_counts" else np.log(2))
        return matrix

    def to_plain(self) -> dict[str, Any]:
        """Values that JSON can hold."""
        values = None if self.reference is None else [None if v != v else v for v in self.reference.tolist()]
        return {"scale": self.scale, "reference": values, "centre": self.centre}

    @classmethod
    def from_plain(cls, plain: dict[str, Any]) -> "Normalisation":
        reference = None if plain["reference"] is None else np.array(plain["reference"], dtype=np.float64)
        return cls(plain["scale"], reference, plain["centre"])

    def _library(self, sample: np.ndarray) -> tuple[float, float]:
        """A sample's library size and factor. Features that it lacks count for their share of the reference."""
        assert self.reference is not None, "TMM needs Normalisation.fit"
        shared = ~np.isnan(sample) & ~np.isnan(self.reference)
        sample, reference = sample[shared], self.reference[shared]
        share = reference.sum() / np.nansum(self.reference)
        return sample.sum() / (share or 1.0), _tmm_factor(sample, reference) / self.centre


def _row(matrix: Any, i: int) -> np.ndarray:
    return (matrix[[i]].toarray()[0] if sparse.issparse(matrix) else matrix[i]).astype(np.float64)


def _reference_sample(matrix: Any) -> int:
    """edgeR's choice: the sample whose upper quartile, over its library size, is nearest the mean."""
    expressed = np.asarray((matrix > 0).sum(axis=0)).ravel() > 0
    quartiles, roots = np.empty((2, matrix.shape[0]))
    for i in range(matrix.shape[0]):
        values = _row(matrix, i)[expressed]
        quartiles[i], roots[i] = np.nanquantile(values, 0.75) / np.nansum(values), np.nansum(np.sqrt(values))
    return int(
        np.argmax(roots) if np.median(quartiles) < 1e-20 else np.argmin(abs(quartiles - quartiles.mean()))
    )


def _tmm_factor(sample: np.ndarray, reference: np.ndarray) -> float:
    """The trimmed mean of M-values (Robinson and Oshlack 2010), weighted by their inverse variances."""
    from scipy.stats import rankdata

    both = (sample > 0) & (reference > 0)
    if not both.any():
        return 1.0
    share, reference_share = sample[both] / sample.sum(), reference[both] / reference.sum()
    ratio = np.log2(share / reference_share)
    abundance = (np.log2(share) + np.log2(reference_share)) / 2
    variance = (1 - share) / sample[both] + (1 - reference_share) / reference[both]
    kept = variance > 0
    for values, trim in ((ratio, RATIO_TRIM), (abundance, ABUNDANCE_TRIM)):
        cut, ranks = np.floor(len(values) * trim), rankdata(values)
        kept &= (ranks >= cut + 1) & (ranks <= len(values) - cut)
    return float(2 ** np.average(ratio[kept], weights=1 / variance[kept])) if kept.any() else 1.0
